package main

import (
	"os"
	"runtime/pprof"
)

// Only the Linux build profiles itself, which keeps the macOS one small.
func init() {
	start = func() {
		if err := pprof.StartCPUProfile(os.Stdout); err != nil {
			panic(err)
		}
	}
	stop = pprof.StopCPUProfile
}
