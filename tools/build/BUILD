load(":defs.bzl", "profix_library")

config_setting(
    name = "sanitizer",
    define_values = {"profix_sanitizer": "true"},
)

# The sanitizers bring allocators of their own.
profix_library(
    name = "malloc",
    visibility = ["//:__subpackages__"],
    deps = select({
        ":sanitizer": [],
        "//conditions:default": ["@system//:malloc"],
    }),
)
