#include "mix.h"

#ifndef SEED
#define SEED 17
#endif

unsigned scramble(unsigned value) { return mix(value, sink) + SEED; }

__attribute__((noinline)) unsigned digest(const unsigned *values, unsigned count) {
  unsigned state = sink;
#if defined __GNUC__ && !defined __clang__
  __attribute__((noinline)) unsigned nested(unsigned value) { return mix(state, value); }
  state = nested(count);
#endif
  for (unsigned i = 0; i < count; i++) state = mix(state, values[i]);
  return state;
}
