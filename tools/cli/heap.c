// A run touches most of its memory once, so page faults and TLB misses can be a quarter of its
// time. Growing the heap in one step lets the kernel back it with huge pages.
#include "tools/cli/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/pages.h"

enum {
  HEAP_STEP = 128 << 20,
  LARGEST_FROM_HEAP = 32 << 20,  // The most that glibc accepts.
  LATER_STEPS = 2 << 20,
  // The smallest runs stay within this, and so never wait for a huge page to be cleared.
  IN_SMALL_PAGES = 512 << 10,
};

void heap_prefer_huge_pages(void) {
  mallopt(M_MMAP_THRESHOLD, LARGEST_FROM_HEAP);
  mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
  mallopt(M_TOP_PAD, HEAP_STEP);
  uint8_t *start = (uint8_t *)sbrk(0) + IN_SMALL_PAGES;
  void *volatile growth = malloc(IN_SMALL_PAGES);
  free(growth);
  mallopt(M_TOP_PAD, LATER_STEPS);
  const uint8_t *end = sbrk(0);
  if (end > start) prefer_huge_pages(start, (size_t)(end - start));
}
