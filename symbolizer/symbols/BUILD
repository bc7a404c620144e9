load("//tools/build:defs.bzl", "profix_library")

PUBLIC_HEADERS = [
    "demangle.h",
    "symbol_source.h",
]

profix_library(
    name = "symbols",
    srcs = glob(
        ["*.c", "*.h"],
        exclude = PUBLIC_HEADERS + ["*_test.c", "*_fuzz.c"],
    ),
    hdrs = PUBLIC_HEADERS,
    visibility = [
        "//symbolizer:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//base",
        "//objfile",
        "//symbolizer:source",
        "@system//:iberty",
    ],
)
