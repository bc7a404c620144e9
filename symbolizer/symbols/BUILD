load("//tools/build:defs.bzl", "profix_fuzzer", "profix_library", "profix_test")

PUBLIC_HEADERS = [
    "demangle.h",
    "symbol_source.h",
]

profix_library(
    name = "symbols",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = PUBLIC_HEADERS + [
            "*_test.c",
            "*_fuzz.c",
        ],
    ),
    hdrs = PUBLIC_HEADERS,
    visibility = [
        "//symbolizer:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//base",
        "//objfile",
        "//symbolizer:source",
        "@system//:iberty",
    ],
)

[profix_test(
    name = source[:-len(".c")],
    srcs = [source],
    data = ["//testdata"],
    deps = [
        ":symbols",
        "//objfile:testing",
    ],
) for source in glob(["*_test.c"])]

[profix_fuzzer(
    name = name,
    srcs = [name + ".c"],
    seeds = ["testdata/objfile/" + seed for seed in seeds],
    deps = [":symbols"],
) for name, seeds in {
    "demangle_fuzz": ["mangled.txt"],
    "lists_fuzz": [
        "kallsyms.txt",
        "perf.map",
    ],
}.items()]
