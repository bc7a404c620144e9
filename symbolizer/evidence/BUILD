load("//tools/build:defs.bzl", "profix_library")

profix_library(
    name = "evidence",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = [
            "*_fuzz.c",
            "*_test.c",
            "evidence.h",
        ],
    ),
    hdrs = ["evidence.h"],
    visibility = ["//symbolizer:__subpackages__"],
    deps = [
        "//base",
        "//objfile",
        "//proto:profile",
        "//symbolizer/pclntab",
        "//symbolizer/search",
        "//symbolizer/symbols",
    ],
)
