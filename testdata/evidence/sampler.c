// Usage: PROGRAM SAMPLES OUT. Profiles work.c, and writes OUT in gperftools' CPU format.
// Unlike gperftools, it needs nothing but a cross compiler to run on another architecture.
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

void work(unsigned seed);
void chore(void);

enum { MAX_SAMPLES = 4096, MAX_DEPTH = 40, OWN_FRAMES = 2 };
enum { PERIOD = 937 };  // In microseconds, and out of step with the kernel's tick.

static void *stacks[MAX_SAMPLES][MAX_DEPTH];
static int depths[MAX_SAMPLES];
static volatile sig_atomic_t taken;

// The unwind tables of some assembly in the i386 C library are wrong, and the unwinder faults.
static sigjmp_buf unwinding;

static void drop_sample(int number) { siglongjmp(unwinding, number); }

static void sample(int number) {
  (void)number;
  if (taken == MAX_SAMPLES || sigsetjmp(unwinding, 1)) return;
  depths[taken] = backtrace(stacks[taken], MAX_DEPTH);
  if (depths[taken] > OWN_FRAMES) taken++;
}

static void interrupt(int number) {
  (void)number;
  chore();
}

static void put(uintptr_t word, FILE *out) { fwrite(&word, sizeof word, 1, out); }

static int save(const char *path) {
  FILE *out = fopen(path, "wb"), *maps = fopen("/proc/self/maps", "r");
  if (!out || !maps) return 1;
  const uintptr_t header[] = {0, 3, 0, PERIOD, 0}, trailer[] = {0, 1, 0};
  fwrite(header, sizeof header, 1, out);
  for (int i = 0; i < taken; i++) {
    put(1, out);
    put(depths[i] - OWN_FRAMES, out);
    fwrite(stacks[i] + OWN_FRAMES, sizeof(void *), depths[i] - OWN_FRAMES, out);
  }
  fwrite(trailer, sizeof trailer, 1, out);
  for (int c; (c = getc(maps)) != EOF;) putc(c, out);
  return fclose(out) != 0;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  backtrace(stacks[0], MAX_DEPTH);  // Loads the unwinder, which a handler must not do.
  signal(SIGSEGV, drop_sample);
  // Only the wall-clock timer is finer than a kernel tick, so only it can sample the other handler.
  signal(SIGALRM, sample);
  signal(SIGPROF, interrupt);
  const struct itimerval on = {{0, PERIOD}, {0, PERIOD}}, off = {0};
  setitimer(ITIMER_PROF, &on, NULL);
  setitimer(ITIMER_REAL, &on, NULL);
  for (unsigned seed = 1; taken < atoi(argv[1]); seed++) work(seed);
  setitimer(ITIMER_PROF, &off, NULL);
  setitimer(ITIMER_REAL, &off, NULL);
  return save(argv[2]);
}
