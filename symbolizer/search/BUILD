load("//tools/build:defs.bzl", "profix_fuzzer", "profix_library", "profix_test")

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
        "//symbolizer/cache",
        "//symbolizer/dwarf",
        "//symbolizer/pclntab",
        "//symbolizer/remote",
        "//symbolizer/symbols",
        "@system//:deflate",
    ],
)

[profix_test(
    name = source[:-len(".c")],
    srcs = [source],
    data = ["//testdata"],
    deps = [":search"],
) for source in glob(["*_test.c"])]

profix_fuzzer(
    name = "recorded_fuzz",
    srcs = ["recorded_fuzz.c"],
    seeds = glob(["seeds/*"]),
    deps = [":search"],
)
