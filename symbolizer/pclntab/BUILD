load("//tools/build:defs.bzl", "profix_library")

profix_library(
    name = "pclntab",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = [
            "*_fuzz.c",
            "*_test.c",
            "pclntab.h",
        ],
    ),
    hdrs = ["pclntab.h"],
    visibility = ["//symbolizer:__subpackages__"],
    deps = [
        "//base",
        "//objfile",
        "//symbolizer:source",
    ],
)
