#!/usr/bin/env bash
# Rebuilds the Go fixtures, and runs each so that its own runtime records the truth.
source "$(dirname "$0")/../lib.sh"

apt_install gcc lld llvm qemu-user wine64 gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
enter_scratch
cp -r "$family_dir"/{profiled,stacks} .
printf 'module fixture\n\ngo 1.18\n' | tee profiled/go.mod >stacks/go.mod
export CGO_ENABLED=0 GOROOT_FINAL=/usr/local/go

# go_build PROGRAM OUTPUT LDFLAGS [FLAG...], with no path of this machine in the result.
go_build() {
  local trim=()
  if go help build | grep -e '-trimpath' >/dev/null; then trim=(-trimpath); fi
  (cd "$1" && go build "${trim[@]}" -o "$scratch/$2" -ldflags="$3" "${@:4}")
}

# record NAME KIND...: runs a build of `profiled`, and keeps it and those of its profiles.
record() {
  "./$1"
  pack "$1"
  local kind
  for kind in "${@:2}"; do cp "$kind" "$family_dir/$1.$kind"; done
}

# build_stacks NAME LDFLAGS [FLAG...]: a stripped build of `stacks`, and a twin with symbols.
build_stacks() {
  go_build stacks twin "-w $2" "${@:3}"
  go_build stacks "$1" "-s -w $2" "${@:3}"
  pack "$1"
}

# write_frames NAME COMMAND...: keeps what COMMAND prints, with link-time addresses.
write_frames() {
  local linked slide kind address rest
  linked=$(go tool nm twin | awk '$3 == "main.anchor" { print "0x" $1 }')
  "${@:2}" >printed 2>&1
  while IFS=$'\t' read -r kind address rest; do
    case $kind in
      anchor) slide=$((address - linked)) ;;
      at | in) printf '%s\t%d\t%s\n' "$kind" $((address - slide)) "$rest" ;;
      '') echo ;;
    esac
  done <printed >"$family_dir/$1.frames"
  ((slide % 4096 == 0)) || die "the twin of $1 is laid out differently"
}

use_go 1.26.3
go_build profiled pie '-s -w' -buildmode=pie
record pie cpu.pb.gz heap.pb.gz
pack heap.txt pie.heap.txt

# Without Go's DWARF, which is large, but with that of the C code.
cat >keep-debug <<'END'
#!/usr/bin/env bash
exec gcc -fuse-ld=lld "${@/#-Wl,-S/-g}"
END
chmod +x keep-debug
CGO_ENABLED=1 go_build profiled cgo "-w -linkmode=external -extld=$scratch/keep-debug" -buildmode=pie
record cgo cpu.pb.gz
PYTHONPATH=$family_dir/../.. python3 -B "$family_dir/native_frames.py" cpu.pb.gz cgo \
  >"$family_dir/cgo.c-frames"

use_go 1.20.14
GOOS=windows build_stacks 1.20-windows.exe ''
WINEPREFIX=$tools_dir/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' \
  write_frames 1.20-windows.exe /usr/lib/wine/wine64 1.20-windows.exe

# Go splits the code as it would that of a huge program, and the script moves the pieces apart.
use_go 1.21.13
echo 'SECTIONS { .text : SUBALIGN(4096) { *(.text) } } INSERT BEFORE .fini' >apart.ld
GOARCH=arm CGO_ENABLED=1 CC=arm-linux-gnueabihf-gcc build_stacks 1.21-arm-split-text \
  "-linkmode=external -debugtextsize=131072 -extldflags=-Wl,-T,$scratch/apart.ld" -buildmode=pie
write_frames 1.21-arm-split-text qemu-arm -L /usr/arm-linux-gnueabihf 1.21-arm-split-text

use_go 1.18.5
GOARCH=s390x build_stacks 1.18-s390x ''
write_frames 1.18-s390x qemu-s390x 1.18-s390x

use_go 1.17.8
CGO_ENABLED=1 build_stacks 1.17-lld.so -extldflags=-fuse-ld=lld -buildmode=c-shared
echo 'void run(void); int main(void) { run(); }' | gcc -o host -xc - -xnone ./1.17-lld.so
write_frames 1.17-lld.so ./host

# Nothing here runs Plan 9, and `go tool addr2line` knows no inlined calls, so there are none.
use_go 1.16.10
GOOS=plan9 GOARCH=386 build_stacks 1.16-plan9 '' -gcflags=all=-l
go tool objdump -s '^main\.' twin | awk '$4 == "CALL" { print $2 }' >calls
go tool addr2line twin <calls | paste - - >positions
paste calls positions |
  while IFS=$'\t' read -r address name position; do
    printf 'at\t%d\t%s\t%s\t%s\n\n' "$address" "$name" "${position%:*}" "${position##*:}"
  done >"$family_dir/1.16-plan9.frames"

use_go 1.13.15
build_stacks 1.13 ''
write_frames 1.13 ./1.13

rm ./*/go.mod
use_go 1.12.17
go_build profiled 1.12 '-s -w'
record 1.12 cpu.pb.gz heap.pb.gz

use_go 1.11.3
GOARCH=386 build_stacks 1.11-386 ''
write_frames 1.11-386 ./1.11-386

use_go 1.8.7
GOROOT=$(go_prefix 1.8.7)/go
export GOROOT
build_stacks 1.8 ''
write_frames 1.8 ./1.8
