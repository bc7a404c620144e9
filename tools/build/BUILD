load(":defs.bzl", "profix_python_test")

profix_python_test(
    name = "setup_test",
    srcs = ["setup_test.py"],
    data = [
        "setup.sh",
        "//:tools/bazel",
    ],
)
