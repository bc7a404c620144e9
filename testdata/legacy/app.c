// The program that gperftools and jemalloc profile. Its first argument picks the work.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define INLINED static inline __attribute__((always_inline))

static volatile unsigned long sink;
static void *volatile kept;

// One hot call chain: every sample has the same callers.
INLINED void step(unsigned long i) { sink += i * i; }

APART static void spin(void) {
  for (unsigned long i = 0; i < 600000000; i++) step(i);
}

APART static void inner(void) {
  spin();
  sink++;
}

APART static void outer(void) {
  inner();
  sink++;
}

APART static void allocate_block(size_t size) {
  kept = malloc(size);
  sink++;
}

// The return address of this call lies in the caller's next statement.
INLINED void ends_with_call(void) {
  allocate_block(1000);  // line: last call
}

APART __attribute__((noreturn)) static void allocate_and_exit(void) {
  allocate_block(3000);
  exit(0);
}

// The return address of the second call lies past the end of the function.
APART static void never_returns(void) {
  ends_with_call();
  sink++;
  allocate_and_exit();  // line: noreturn call
}

APART static void fill(size_t size, int count) {
  for (int i = 0; i < count; i++) {
    allocate_block(size);
    if (i % 3 == 0) free(kept);
  }
}

APART static void small_objects(void) {
  fill(48, 30000);
  sink++;
}

APART static void large_objects(int count) {
  fill(20000, count);
  sink++;
}

INLINED void both_sizes(int count) {
  small_objects();
  large_objects(count);
}

static pthread_barrier_t filled;

// jemalloc's own call, which is there when the library is preloaded.
__attribute__((weak)) int mallctl(const char *, void *, size_t *, void *, size_t);

APART static void *worker(void *name) {
  mallctl("thread.prof.name", NULL, NULL, &name, sizeof name);
  both_sizes(100 * (int)strlen(name));
  pthread_barrier_wait(&filled);
  pause();
  return NULL;
}

int main(int argc, char **argv) {
  if (argc > 2) unlink(argv[0]);
  if (strcmp(argv[1], "spin") == 0) outer();
  if (strcmp(argv[1], "calls") == 0) never_returns();
  if (strcmp(argv[1], "threads") == 0) {
    pthread_t thread;
    pthread_barrier_init(&filled, NULL, 3);
    pthread_create(&thread, NULL, worker, "io");
    pthread_create(&thread, NULL, worker, "compactor");
    pthread_barrier_wait(&filled);
  }
  return 0;
}
