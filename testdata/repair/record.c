// Prints the stack of its caller, and at the end the memory map of the process.
#include <execinfo.h>
#include <stdio.h>

void record(void) {
  void *stack[64];
  const int depth = backtrace(stack, 64);
  printf("stack");
  for (int i = 0; i < depth; i++) printf(" %p", stack[i]);
  printf("\n");
}

__attribute__((destructor)) static void print_maps(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  for (int c = 0; (c = getc(maps)) != EOF;) putchar(c);
}
