// Prints call stacks as the Go runtime names them. Builds with Go 1.8 and later, and imports
// next to nothing, so that the binary is small.
package main

import "runtime"

// Prints a line for each frame: "at" and its address, or "in" and the address that stands for it
// if the frame before it was inlined there. Then come the function, the file and the line.
//
//go:noinline
func report() {
	stack := make([]uintptr, 64)
	frames := runtime.CallersFrames(stack[:runtime.Callers(1, stack)])
	var callee runtime.Frame
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		kind := "at"
		if callee.Func == nil && callee.Entry == frame.Entry {
			kind = "in"
		}
		print(kind, "\t", frame.PC, "\t", frame.Function, "\t", frame.File, "\t", frame.Line, "\n")
		callee = frame
	}
	println()
}

func innermost(p *int) int {
	return *p
}

func middle(p *int) int {
	return innermost(p) + 1
}

//go:noinline
func outermost(p *int) int {
	return middle(p) * 2
}

// Older releases inline only functions that make no call, so a fault is the way to stop in one.
func reportPanicOf(f func()) {
	defer func() {
		report()
		recover()
	}()
	f()
}

func first()  { second() }
func second() { report() }

type value struct{ p, q *int }

func (v value) fault() int { return *v.p }
func (v value) show()      { report() }

var methods, missing interface {
	fault() int
	show()
} = &value{}, (*value)(nil)

var sink int

var cases = []func(){
	func() { reportPanicOf(func() { sink = outermost(nil) }) },
	func() { first() },
	// Each of these is inlined into a wrapper, which the runtime hides.
	func() { methods.show() },
	func() { reportPanicOf(func() { sink = methods.fault() }) },
	// Here the wrapper itself panics, so it stays.
	func() { reportPanicOf(func() { missing.show() }) },
}

//go:noinline
func anchor() {
	pc, _, _, _ := runtime.Caller(0)
	print("anchor\t", runtime.FuncForPC(pc).Entry(), "\n")
}

func main() {
	anchor()
	for _, run := range cases {
		run()
	}
}
