// Advice on large allocations.
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include <stdint.h>
#include <sys/mman.h>

// For new memory that is about to be filled: on small pages, faulting it in can take longer than
// the work itself. Does nothing to an allocation that holds no whole huge page.
static inline void prefer_huge_pages(void *memory, size_t size) {
  const size_t huge_page = 2 << 20, lead = -(uintptr_t)memory % huge_page;
  if (size >= lead + huge_page)
    (void)madvise((char *)memory + lead, (size - lead) & -huge_page, MADV_HUGEPAGE);
}

// Has the system back `memory` now, without writing to it, so another thread may be filling it.
// Kernels before 5.14 ignore this.
static inline void fault_pages_in(void *memory, size_t size) {
  const int populate_write = 23;  // MADV_POPULATE_WRITE, which older headers lack.
  const size_t largest_page = 64 << 10, lead = -(uintptr_t)memory % largest_page;
  if (size > lead) (void)madvise((char *)memory + lead, size - lead, populate_write);
}

#endif
