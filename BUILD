load("//tools/build:defs.bzl", "profix_binary")

profix_binary(
    name = "profix",
    visibility = ["//visibility:public"],
    deps = [
        "//tools/build:malloc",
        "//tools/cli:main",
        "@system//:dwarf_rpath",
    ],
)
