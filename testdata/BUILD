# Every fixture, with each X.xz unpacked to X. Tests open them as "testdata/FAMILY/FILE".

PACKED = glob(
    ["*/**/*.xz"],
    allow_empty = True,
)

UNPACKED = [path[:-len(".xz")] for path in PACKED]

[genrule(
    name = "unpack/" + path,
    srcs = [path + ".xz"],
    outs = [path],
    cmd = "xz --decompress --stdout <$< >$@",
    visibility = ["//visibility:public"],
) for path in UNPACKED]

PLAIN = glob(
    ["*/**"],
    allow_empty = True,
    exclude = PACKED + ["**/__pycache__/**"],
)

exports_files(PLAIN)

filegroup(
    name = "testdata",
    srcs = PLAIN + UNPACKED,
    visibility = ["//:__subpackages__"],
)
