// The programs are never run, so they need no C library.
#include "mix.h"

volatile unsigned sink;

#ifdef WITH_UNUSED
#define TIMES_8(x) x x x x x x x x
// Larger than the distance from address 0 to the live code.
void unused(void) { TIMES_8(TIMES_8(TIMES_8(sink = mix(sink, 3);))) }
#endif

__attribute__((cold, noinline)) static void complain(unsigned value) { sink = mix(value, 7); }

int main(void) {
  unsigned values[8];
  for (unsigned i = 0; i < 8 && sink; i++) {
    const unsigned next = mix(sink, i);
    values[i] = scramble(next);
  }
  if (digest(values, sink) == 0) {
    complain(mix(values[1], sink));
    sink = 0;
  }
  return 0;
}
