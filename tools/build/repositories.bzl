"""What a WORKSPACE calls in order to build profix."""

load(":system.bzl", "system_repository")

def system_libraries():
    """Declares @system, the libraries that are installed on this machine."""
    system_repository(name = "system")

def _forwarding(*rules):
    return "\n".join(["def %s(**kwargs):\n    native.%s(**kwargs)\n" % (r, r) for r in rules])

# Bazel downloads these even to build C, though its own BUILD files only load thin wrappers.
_STAND_INS = {
    "bazel_skylib": {
        "BUILD": "",
        "bzl_library.bzl": "def bzl_library(**kwargs):\n    pass\n",
    },
    "remote_coverage_tools": {
        "BUILD": "\n".join([
            'filegroup(name = "%s", visibility = ["//visibility:public"])' % name
            for name in ["coverage_report_generator", "lcov_merger"]
        ]),
    },
    "rules_cc": {
        "cc/BUILD": "",
        "cc/defs.bzl": _forwarding(
            "cc_binary",
            "cc_import",
            "cc_library",
            "cc_test",
            "cc_toolchain",
            "cc_toolchain_suite",
        ),
    },
    "rules_java": {
        "java/BUILD": "",
        "java/defs.bzl": _forwarding(
            "java_binary",
            "java_import",
            "java_library",
            "java_runtime",
            "java_toolchain",
        ),
    },
    "rules_python": {
        "python/BUILD": "",
        "python/defs.bzl": _forwarding("py_binary", "py_library", "py_test"),
    },
}

def _stand_in_impl(ctx):
    for path, text in ctx.attr.files.items():
        ctx.file(path, text, executable = False)

_stand_in = repository_rule(_stand_in_impl, attrs = {"files": attr.string_dict()})

def offline_rules():
    """Lets Bazel build C with no network. Leave it out if the workspace has the real rule sets."""
    for name, files in _STAND_INS.items():
        _stand_in(name = name, files = files)
