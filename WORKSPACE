workspace(name = "profix")

load("//tools/build:repositories.bzl", "offline_rules", "system_libraries")

offline_rules()

system_libraries()
