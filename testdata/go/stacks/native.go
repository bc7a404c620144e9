package main

// Importing C is what lets the system's linker link the program.

import "C"

//export run
func run() { main() }
