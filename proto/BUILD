load("//tools/build:defs.bzl", "profix_library")

package(default_visibility = [
    "//proto:__subpackages__",
    "//symbolizer:__subpackages__",
    "//tools:__subpackages__",
])

profix_library(
    name = "profile",
    srcs = ["profile.c"],
    hdrs = ["profile.h"],
    deps = ["//base"],
)
