#!/usr/bin/env bash
# Under `bazel run`, copies the generated page $1 into the sources.
set -euo pipefail

cat "$1" >"$BUILD_WORKSPACE_DIRECTORY/docs/command-line.md"
