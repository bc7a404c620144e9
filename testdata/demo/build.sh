#!/usr/bin/env bash
# Rebuilds the demo, in the way that README.md describes.
source "$(dirname "$0")/../lib.sh"

apt_install llvm qemu-user
use_go 1.26.3
enter_scratch
cp "$family_dir"/source/*.go .
printf 'module server\n\ngo 1.26\n' >go.mod
export CGO_ENABLED=0 GOARCH=arm64

GOOS=linux go build -trimpath -o linux
GOOS=darwin go build -trimpath -o twin -ldflags=-compressdwarf=false
GOOS=darwin go build -trimpath -o server -ldflags='-s -w'

# The addresses are checked in the twin, so its code must lie where that of the demo does.
text_section() { llvm-objdump -h "$1" | awk '$2 == "__text" { print $3, $4 }'; }
[[ $(text_section twin) == "$(text_section server)" ]] || die "the twin is laid out differently"

GOMAXPROCS=1 GOGC=400 GODEBUG=asyncpreemptoff=1 qemu-aarch64 linux >recorded.pb.gz
PYTHONPATH=$family_dir/../.. python3 -B "$family_dir/carry_over.py" \
  recorded.pb.gz linux twin "$family_dir"
install -m 644 server "$family_dir"
