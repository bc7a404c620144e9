// Inlined into each unit, two calls deep.
extern volatile unsigned sink;

static inline __attribute__((always_inline)) unsigned rotate(unsigned value, unsigned by) {
  sink = value;
  return value << by | value >> (32 - by);
}

static inline __attribute__((always_inline)) unsigned mix(unsigned state, unsigned value) {
  if (value & 1) state = rotate(state, 5) + value;
  sink = state;
  return rotate(state ^ value, 11) * 33;
}

unsigned digest(const unsigned *values, unsigned count);
unsigned scramble(unsigned value);
