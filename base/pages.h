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

#endif
