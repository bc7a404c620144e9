load("//tools/build:defs.bzl", "profix_fuzzer", "profix_library")

profix_library(
    name = "source",
    hdrs = ["source.h"],
    visibility = ["//symbolizer:__subpackages__"],
    deps = ["//base"],
)

profix_library(
    name = "profix",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = [
            "*_test.c",
            "*_fuzz.c",
            "profix.h",
            "source.h",
        ],
    ),
    hdrs = ["profix.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":source",
        "//base",
        "//objfile",
        "//proto:folded",
        "//proto:io",
        "//proto:profile",
        "//symbolizer/remote",
        "//symbolizer/repair",
        "//symbolizer/search",
        "//symbolizer/symbols",
        "@system//:jansson",
    ],
)

profix_fuzzer(
    name = "profile_fuzz",
    srcs = ["profile_fuzz.c"],
    seeds = ["testdata/repair/*.pb"],
    deps = [
        ":profix",
        "//proto:io",
    ],
)
