load("//tools/build:defs.bzl", "profix_library")

PUBLIC = [
    "binary.h",
    "catalog.h",
]

profix_library(
    name = "search",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = PUBLIC + [
            "*_fuzz.c",
            "*_test.c",
        ],
    ),
    hdrs = PUBLIC,
    visibility = [
        "//symbolizer:__subpackages__",
        "//tools/trial:__pkg__",
    ],
    deps = [
        "//base",
        "//objfile",
        "//symbolizer:source",
        "//symbolizer/dwarf",
        "//symbolizer/pclntab",
        "//symbolizer/remote",
        "//symbolizer/symbols",
        "@system//:deflate",
    ],
)
