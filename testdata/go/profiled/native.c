#define _GNU_SOURCE
#include <stdint.h>
#include <ucontext.h>

static volatile uint64_t state = 1;

static inline uint64_t scramble(uint64_t x, uint64_t i) {
  return x * 6364136223846793005 + x % (i + 1);
}

void crunch(void) {
  for (uint64_t i = 0; i < 500000; i++) state = scramble(state, i);
}

// What runtime.SetCgoTraceback passes.
struct trace {
  uintptr_t context;
  ucontext_t *signal;
  uintptr_t *stack;
  uintptr_t room;
};

// Reports the interrupted C function only. The runtime takes one off each address.
void trace_native(struct trace *trace) {
  trace->stack[0] = trace->signal ? (uintptr_t)trace->signal->uc_mcontext.gregs[REG_RIP] + 1 : 0;
  trace->stack[1] = 0;
}
