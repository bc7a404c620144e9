load("//tools/build:defs.bzl", "profix_library")

profix_library(
    name = "replay",
    testonly = True,
    srcs = ["replay.c"],
    visibility = ["//:__subpackages__"],
    deps = ["@system//:cmocka"],
)
