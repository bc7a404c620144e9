load("//tools/build:defs.bzl", "profix_library")

profix_library(
    name = "cache",
    srcs = glob(
        ["*.c"],
        exclude = ["*_test.c", "*_fuzz.c"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//symbolizer:__subpackages__"],
    deps = [
        "//base",
        "//symbolizer:source",
        "@system//:deflate",
    ],
)
