# The rule for other workspaces is in defs.bzl. .ci/workspace_test.py tests it from examples/.
