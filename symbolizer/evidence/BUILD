load("//tools/build:defs.bzl", "profix_fuzzer", "profix_library", "profix_test")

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

[profix_test(
    name = source[:-len(".c")],
    srcs = [source],
    deps = [":evidence"],
) for source in glob(["*_test.c"])]

profix_fuzzer(
    name = "evidence_fuzz",
    srcs = ["evidence_fuzz.c"],
    data = ["//testdata"],
    seeds = glob(["seeds/*"]),
    deps = [":evidence"],
)
