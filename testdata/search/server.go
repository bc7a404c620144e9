// Serves net/http/pprof on a free loopback port until its input ends. It first prints the port,
// and then addresses in its own stack with the innermost name that the runtime has for each.
package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime"
)

func inlined() { printStack() }

//go:noinline
func printStack() {
	callers := make([]uintptr, 8)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Printf(" %#x=%s", frame.PC, frame.Function)
	}
	fmt.Println()
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go http.Serve(listener, nil)
	fmt.Print(listener.Addr().(*net.TCPAddr).Port)
	inlined()
	io.Copy(io.Discard, os.Stdin)
}
