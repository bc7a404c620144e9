// Profiles itself, writing cpu.pb.gz, heap.pb.gz and heap.txt. Builds with Go 1.12 and later.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var (
	sink  uint64
	kept  []interface{}
	tasks = []func(){checksum, callThroughWrapper, recurse, allocate}
)

func rotate(x uint64) uint64 { return x<<13 | x>>51 }

func mix(x, y uint64) uint64 {
	return rotate(x*0x9e3779b97f4a7c15) ^ y/(x|1)
}

//go:noinline
func checksum() {
	for i := uint64(0); i < 1000000; i++ {
		sink = mix(sink, i)
	}
}

type counter struct{ limit, step uint64 }

// Has a value receiver, so it is inlined into a wrapper that takes a pointer.
func (c counter) run() {
	spin(c.limit / c.step)
}

//go:noinline
func spin(rounds uint64) {
	for i := uint64(0); i < rounds; i++ {
		sink += rotate(sink) % (i + 1)
	}
}

var runner interface{ run() } = &counter{1000000, 2}

func callThroughWrapper() { runner.run() }

func depth(n int) int {
	if n < 2 {
		return int(sink % uint64(n+3))
	}
	return depth(n-1) + 1
}

func recurse() {
	for i := 0; i < 200000; i++ {
		sink += uint64(depth(i % 7))
	}
}

type node struct {
	next    *node
	payload []byte
}

func newPayload(size int) []byte { return make([]byte, size) }

func newNode(next *node, size int) *node {
	return &node{next, newPayload(size)}
}

func allocate() {
	var list *node
	for i := 0; i < 200; i++ {
		list = newNode(list, 48<<uint(i%2))
	}
	kept = append(kept, list)
}

func create(name string) *os.File {
	file, err := os.Create(name)
	check(err)
	return file
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	runtime.MemProfileRate = 1
	check(pprof.StartCPUProfile(create("cpu.pb.gz")))
	for round := 0; round < 200; round++ {
		for _, task := range tasks {
			task()
		}
	}
	pprof.StopCPUProfile()

	// The heap profile changes only at a collection, so both forms hold the same records.
	runtime.MemProfileRate = 1 << 40
	runtime.GC()
	runtime.GC()
	runtime.MemProfileRate = 1
	check(pprof.Lookup("heap").WriteTo(create("heap.pb.gz"), 0))
	check(pprof.Lookup("heap").WriteTo(create("heap.txt"), 1))
}
