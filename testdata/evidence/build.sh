#!/usr/bin/env bash
# Builds work.c in several ways, and has each build record a CPU profile of itself.
# shellcheck source=testdata/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-i686-linux-gnu \
  libc6-dev-i386-cross qemu-user
enter_scratch
cp "$family_dir"/{sampler,work}.c .
flags=(-O2 -fno-toplevel-reorder -fPIC)

# Moves only the last few functions, and not so far that the mapping would grow.
sed 's|// A new function may go here: last.|void extra(void) { sink += cells[sink % CELLS] / 7; }|' \
  work.c >edited.c

# program NAME COMPILER [RUNNER...]
program() {
  "$2" "${flags[@]}" -pie -o "$1" sampler.c work.c
  "$2" "${flags[@]}" -pie -o "$1-edited" sampler.c edited.c
  "${@:3}" "./$1" 300 "$1.prof"
  for file in "$1" "$1-edited" "$1.prof"; do pack "$file"; done
}
program x86-64 gcc
program x86 i686-linux-gnu-gcc /usr/i686-linux-gnu/lib/ld-linux.so.2 \
  --library-path /usr/i686-linux-gnu/lib
program arm64 aarch64-linux-gnu-gcc qemu-aarch64 -L /usr/aarch64-linux-gnu

gcc "${flags[@]}" -shared -o libwork.so work.c
gcc "${flags[@]}" -shared -o libwork-edited.so edited.c
gcc "${flags[@]}" -pie -o host sampler.c -L. -lwork
LD_LIBRARY_PATH=. ./host 300 host.prof

strip -o x86-64-stripped x86-64
gcc -O2 -fPIC -pie -g "-ffile-prefix-map=$PWD=." -o reordered work.c sampler.c
gcc "${flags[@]}" -pie -g "-ffile-prefix-map=$PWD=." -o original sampler.c work.c
for file in original reordered; do objcopy --only-keep-debug "$file" "$file.debug"; done

for file in libwork{,-edited}.so host{,.prof} x86-64-stripped {original,reordered}.debug; do
  pack "$file"
done
