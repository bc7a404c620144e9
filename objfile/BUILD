load("//tools/build:defs.bzl", "profix_library")

PUBLIC_HEADERS = [
    "bias.h",
    "objfile.h",
]

profix_library(
    name = "objfile",
    srcs = glob(
        ["**/*.c", "**/*.h"],
        exclude = PUBLIC_HEADERS + ["*_test.c", "*_fuzz.c", "testing.*"],
    ),
    hdrs = PUBLIC_HEADERS,
    visibility = [
        "//symbolizer:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//base",
        "@system//:deflate",
        "@system//:elf",
        "@system//:lzma",
        "@system//:zstd",
    ],
)
