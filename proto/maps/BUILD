load("//tools/build:defs.bzl", "profix_library")

profix_library(
    name = "maps",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = [
            "*_fuzz.c",
            "*_test.c",
            "memory_map.h",
        ],
    ),
    hdrs = ["memory_map.h"],
    visibility = [
        "//proto:__subpackages__",
        "//symbolizer:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = ["//base"],
)
