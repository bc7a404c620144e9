load("//tools/build:defs.bzl", "profix_library")

profix_library(
    name = "legacy",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = [
            "*_fuzz.c",
            "*_test.c",
            "legacy.h",
        ],
    ),
    hdrs = ["legacy.h"],
    linkopts = ["-lm"],
    visibility = [
        "//proto:__subpackages__",
        "//symbolizer:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//base",
        "//proto:profile",
        "//proto/maps",
    ],
)
