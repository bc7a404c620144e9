// Runs pprof's driver with its own binary readers, which `go tool pprof` replaces.
// It is built inside Go's cmd module, which vendors the driver.
package main

import (
	"fmt"
	"os"

	"github.com/google/pprof/driver"
)

func main() {
	var defaults driver.Options
	if err := driver.PProf(&defaults); err != nil {
		fmt.Fprintln(os.Stderr, "pprof:", err)
		os.Exit(1)
	}
}
