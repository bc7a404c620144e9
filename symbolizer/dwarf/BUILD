load("//tools/build:defs.bzl", "profix_library")

profix_library(
    name = "dwarf",
    srcs = glob(
        ["*.c"],
        exclude = ["*_test.c", "*_fuzz.c"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//symbolizer:__subpackages__"],
    deps = [
        "//base",
        "//objfile",
        "//symbolizer:source",
        "@system//:dwarf",
    ],
)
