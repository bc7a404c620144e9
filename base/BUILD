load("//tools/build:defs.bzl", "profix_library", "profix_test")

profix_library(
    name = "base",
    srcs = glob(
        ["*.c"],
        exclude = ["*_test.c"],
    ),
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//:__subpackages__"],
)

[profix_test(
    name = source[:-len(".c")],
    srcs = [source],
    deps = [":base"],
) for source in glob(
    ["*_test.c"],
    allow_empty = True,
)]
