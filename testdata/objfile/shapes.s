# Symbols of awkward shapes, each at a known offset from the start of .text.
	.macro function name, binding, size
	.\binding \name
	.type \name, @function
	.size \name, \size
\name:
	.endm

	.text
	function sized, globl, 8
	.org 0x20, 0x90

	function outer, globl, 0x30
	.org 0x28, 0x90
label_inside:
	.org 0x30, 0x90
	function inner, local, 0x10
	.org 0x60, 0x90

	function __libc_take, globl, 0x20
	function take, weak, 0x20
	function __GI_take, local, 0x20
	.org 0x80, 0x90

	function versioned_body, local, 0x20
	function renamed, globl, 0x20
	function old, globl, 0x20
	.symver renamed, current@@NEW, remove
	.symver old, old@OLD, remove
	.org 0xa0, 0x90

	function unsized_with_unwind, globl, 0
	.cfi_startproc
	.org 0xb0, 0x90
	.cfi_endproc
	.org 0xc0, 0x90

	function unsized, globl, 0
	.org 0xe0, 0x90

	# A function that has unwind information, but no symbol.
	.cfi_startproc
	.org 0xf0, 0x90
	.cfi_endproc
	.org 0x100, 0x90

	function before_data, local, 0
	.org 0x110, 0x90
	.type data_in_text, @object
data_in_text:
	.org 0x120, 0x90

last_label:
	.org 0x130, 0x90
