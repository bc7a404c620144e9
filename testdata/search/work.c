// With -DOTHER the code is the same and the names are not, so only an ID or a CRC tells the two
// builds apart.
#ifdef OTHER
#define NAME(name) other_##name
#else
#define NAME(name) name
#endif

volatile int sink;

static inline __attribute__((always_inline)) void NAME(step)(int i) { sink = i * 7; }

static __attribute__((noinline)) void NAME(work)(void) {
  NAME(step)(sink);
  sink++;
}

int main(void) {
  NAME(work)();
  return sink;
}
