load(":defs.bzl", "profix_library", "profix_python_test")

config_setting(
    name = "sanitizer",
    define_values = {"profix_sanitizer": "true"},
)

# The sanitizers bring allocators of their own.
profix_library(
    name = "malloc",
    srcs = ["malloc_conf.c"],
    linkopts = ["-static-libgcc"],  # For jemalloc's one call into it.
    visibility = ["//:__subpackages__"],
    deps = select({
        ":sanitizer": [],
        "//conditions:default": ["@system//:malloc"],
    }),
    alwayslink = True,
)

profix_python_test(
    name = "setup_test",
    srcs = ["setup_test.py"],
    data = [
        "setup.sh",
        "//:tools/bazel",
    ],
)
