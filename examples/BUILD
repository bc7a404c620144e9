load("@profix//tools/rules:defs.bzl", "profix_symbolize")

cc_binary(
    name = "symbolize",
    srcs = ["symbolize.c"],
    deps = ["@profix//symbolizer:profix"],
)

profix_symbolize(
    name = "demo",
    srcs = ["@profix//testdata:demo/cpu.pb.gz"],
    binaries = ["@profix//testdata:demo/server"],
    options = ["--strict=95"],
)
