# The outline of a kernel: _text and _stext differ, and neither has a size.
	.text
	.globl _text, _stext, schedule, do_idle, _etext
_text:
	.org 0x40, 0x90
_stext:
	.type schedule, @function
schedule:
	.org 0x80, 0x90
	.size schedule, 0x40
	.type do_idle, @function
do_idle:
	.org 0xc0, 0x90
	.size do_idle, 0x40
_etext:
