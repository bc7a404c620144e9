load("//tools/build:defs.bzl", "profix_python_test")

TESTS = glob(
    ["*_test.py"],
    allow_empty = True,
)

HELPERS = glob(
    ["*.py"],
    allow_empty = True,
    exclude = TESTS,
)

[profix_python_test(
    name = source[:-len(".py")],
    srcs = [source],
    data = HELPERS + [
        "//:docs/report.md",
        "//:profix",
        "//testdata",
    ],
    # Leaves only loopback in the sandbox: debuginfod cannot be told where to listen.
    tags = ["block-network"],
) for source in TESTS]
