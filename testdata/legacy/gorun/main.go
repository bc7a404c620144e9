// Writes each profile of one run twice, as debug=1 text and as protobuf.
package main

import (
	"bytes"
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"sync"
	"time"
)

var kept [][]byte

func block(size int) []byte { return make([]byte, size) }

//go:noinline
func keepSmall() {
	for i := 0; i < 20000; i++ {
		kept = append(kept, block(96))
	}
}

//go:noinline
func dropLarge() {
	for i := 0; i < 300; i++ {
		kept[0] = block(50000)
	}
}

func hold(lock *sync.Mutex, pause time.Duration) {
	lock.Lock()
	time.Sleep(pause)
	lock.Unlock()
}

//go:noinline
func holdBriefly(lock *sync.Mutex) { hold(lock, 20*time.Microsecond) }

//go:noinline
func holdLong(lock *sync.Mutex) { hold(lock, 200*time.Microsecond) }

func contend() {
	var lock sync.Mutex
	var done sync.WaitGroup
	for _, work := range []func(*sync.Mutex){holdBriefly, holdLong, holdBriefly, holdLong} {
		done.Add(1)
		go func(work func(*sync.Mutex)) {
			defer done.Done()
			for i := 0; i < 100; i++ {
				work(&lock)
			}
		}(work)
	}
	done.Wait()
}

func waitForever(context.Context) { select {} }

func render(name string, level int) []byte {
	var out bytes.Buffer
	if err := pprof.Lookup(name).WriteTo(&out, level); err != nil {
		panic(err)
	}
	return out.Bytes()
}

func save(path string, data []byte) {
	if err := os.WriteFile(path, data, 0o644); err != nil {
		panic(err)
	}
}

func main() {
	runtime.MemProfileRate = 4096
	runtime.SetMutexProfileFraction(5)
	runtime.SetBlockProfileRate(1)
	labels := pprof.Labels("job", "scan \"a\\b\"\t\u00e9\u200b", "user", "u1")
	go pprof.Do(context.Background(), labels, waitForever)
	keepSmall()
	dropLarge()
	contend()
	// The heap profile changes only with a collection.
	runtime.GC()
	debug.SetGCPercent(-1)
	runtime.SetBlockProfileRate(0)
	for _, name := range os.Args[1:] {
		// Both forms are saved only if nothing was recorded between them.
		for {
			text, proto := render(name, 1), render(name, 0)
			if name != "mutex" || bytes.Equal(text, render(name, 1)) {
				save(name+".txt", text)
				save(name+".pb.gz", proto)
				break
			}
		}
	}
	save("traceback.txt", render("goroutine", 2))
}
