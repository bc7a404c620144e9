# shellcheck shell=bash
# For each family's build.sh, which begins: source "$(dirname "$0")/../lib.sh"
#
#   $family_dir              the family's folder, where the fixtures go
#   apt_install PACKAGE...   installs the Debian packages that are missing
#   use_go VERSION           puts that Go release, such as 1.26.3, first on PATH
#   enter_scratch            changes to an empty folder, which is removed at exit
#   pack FILE [NAME]         stores FILE in the family's folder as NAME.xz
set -euo pipefail

# shellcheck source=tools/build/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tools/build/setup.sh"

family_dir=$(cd "$(dirname "$0")" && pwd)

use_go() {
  local prefix
  prefix=$(go_prefix "$1")
  unset GOROOT
  export PATH=$prefix/bin:$PATH GOTOOLCHAIN=local GOCACHE=$tools_dir/go-cache CC=gcc CXX=g++
}

# The path is the same on every machine, because compilers and profilers record it.
enter_scratch() {
  scratch=/tmp/profix-${family_dir##*/}
  mkdir "$scratch" || die "remove $scratch, unless another run is using it"
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch"
}

pack() { xz -9e --stdout "$1" >"$family_dir/${2:-${1##*/}}.xz"; }
