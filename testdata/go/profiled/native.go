package main

/*
void crunch(void);
void trace_native(void *);
*/
import "C"

import (
	"runtime"
	"unsafe"
)

func init() {
	runtime.SetCgoTraceback(0, unsafe.Pointer(C.trace_native), nil, nil)
	tasks = append(tasks, func() { C.crunch() })
}
