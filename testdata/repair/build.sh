#!/usr/bin/env bash
# A position-independent program and its library, linked by lld so that file offsets differ from
# addresses; other builds of both; and the stacks of one real run, named by llvm-symbolizer.
source "$(dirname "$0")/../lib.sh"
apt_install gcc lld llvm-19 python3
enter_scratch
cp "$family_dir"/*.c .

cc=(gcc -O2 -g -fuse-ld=lld -fno-optimize-sibling-calls "-ffile-prefix-map=$PWD=.")
"${cc[@]}" -shared -fPIC -o libstore.so store.c record.c
"${cc[@]}" -shared -fPIC -DOTHER_BUILD -O1 -o libstore-other.so store.c record.c
"${cc[@]}" -o shop shop.c -L. -lstore
"${cc[@]}" -DOTHER_BUILD -o shop-other shop.c -L. -lstore
strip -o libstore-stripped.so libstore.so

LD_LIBRARY_PATH=. ./shop | PYTHONPATH=$family_dir/../.. python3 -B "$family_dir/truth.py"
for binary in shop shop-other libstore*.so; do pack "$binary"; done
