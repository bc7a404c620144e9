# shellcheck shell=bash
# Installs packages from apt and conda-forge. Sourced by every script that needs one.

# Holds all that is installed or built outside the sources. It is safe to delete.
tools_dir=${PROFIX_TOOLS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/profix}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() {
  if [[ $(id -u) == 0 ]]; then
    "$@"
  else
    have sudo || die "sudo is missing; run this as root: $*"
    sudo "$@"
  fi
}

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
  have apt-get || die "there is no apt here; this needs the Debian packages $*"
  local states package missing=()
  # dpkg-query fails for a package it has never seen, which only means that it is missing.
  states=$'\n'$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package; do
    [[ $states == *$'\n'"$package installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "installing with apt: ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  as_root "${apt[@]}" update >&2 </dev/null || say "apt-get update failed; using the lists at hand"
  as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    die "apt could not install ${missing[*]}"
}

# Prints the conda client to use. Fails if there is none, or if PROFIX_NO_CONDA is set.
conda_client() {
  [[ -z ${PROFIX_NO_CONDA:-} ]] || return 1
  command -v micromamba || command -v mamba || command -v conda
}

# conda_prefix NAME=VERSION...: prints a folder that holds these packages, making it if need be.
conda_prefix() {
  local name="$*" client
  name=${name//[ =]/-}
  local prefix=$tools_dir/conda/$name
  if [[ ! -e $prefix/.complete ]]; then
    client=$(conda_client) || die "micromamba, mamba or conda is needed to install $*"
    mkdir -p "$tools_dir/conda"
    (
      flock 9
      [[ ! -e $prefix/.complete ]] || exit 0
      say "installing from conda-forge into $prefix: $*"
      rm -rf "$prefix"
      "$client" create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2 </dev/null &&
        touch "$prefix/.complete"
    ) 9>"$prefix.lock" || die "$client could not install $*"
  fi
  printf '%s\n' "$prefix"
}

# Prints the folder with Bazel and libdwarf from conda-forge.
build_prefix() {
  local prefix package
  prefix=$(conda_prefix bazel=7.7.1 libdwarf=2.1.0 libdwarf-dev=2.1.0) || return
  # //:dist needs libdwarf's licence, which conda leaves in a cache that users clean.
  if [[ ! -e $prefix/share/licenses/libdwarf ]]; then
    package=$(sed -n 's/.*"extracted_package_dir": "\([^"]*\)".*/\1/p' \
      "$prefix"/conda-meta/libdwarf-2*.json)
    mkdir -p "$prefix/share/licenses/libdwarf"
    cp -R "$package/info/licenses/." "$prefix/share/licenses/libdwarf"
  fi
  printf '%s\n' "$prefix"
}

# go_prefix VERSION: prints a folder whose bin/go is that release. GO1<minor>=PREFIX overrides it.
go_prefix() {
  local minor=${1#1.}
  local override=GO1${minor%%.*}
  if [[ -n ${!override:-} ]]; then
    printf '%s\n' "${!override}"
  else
    conda_prefix "go-nocgo=$1"
  fi
}
