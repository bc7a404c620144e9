load("//tools/build:defs.bzl", "profix_python_test")

exports_files(["run_tests.py"])

filegroup(
    name = "testing",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    visibility = ["//:__subpackages__"],
)

profix_python_test(
    name = "pprof_test",
    srcs = ["pprof_test.py"],
)
