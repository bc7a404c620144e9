# The rule for other workspaces is in defs.bzl. tools/outside/workspace_test.py tests it.
