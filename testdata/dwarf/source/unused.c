// Functions that nothing calls. They alternate between two sections, each of which is larger than
// the distance from address 0 to the live code.
extern volatile unsigned sink;

#define PAIR(n)                                       \
  void unused_##n(void) { sink = sink * sink + 1##n; } \
  __attribute__((section(".text.spare"))) void spare_##n(void) { sink = sink / 1##n; }
#define TIMES_4(n) PAIR(n##0) PAIR(n##1) PAIR(n##2) PAIR(n##3)
#define TIMES_16(n) TIMES_4(n##0) TIMES_4(n##1) TIMES_4(n##2) TIMES_4(n##3)

TIMES_16(0)
TIMES_16(1)
TIMES_16(2)
TIMES_16(3)
