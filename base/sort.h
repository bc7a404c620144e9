// Sorting and searching arrays whose items begin with a uint64_t key, such as an address.
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include <stdint.h>
#include <string.h>

#include "base/error.h"

// A stable sort in linear time.
MUST_CHECK struct error *sort_by_key(void *items, size_t count, size_t item_size);

// Sorts `values`, removes repeats and updates `*count`.
MUST_CHECK struct error *sort_distinct(uint64_t *values, size_t *count);

// How many of the sorted items have a key of at most `key`.
static inline size_t count_up_to(const void *items, size_t count, size_t item_size, uint64_t key) {
  size_t low = 0;
  for (size_t high = count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    uint64_t found = 0;
    memcpy(&found, (const uint8_t *)items + middle * item_size, sizeof found);
    if (found <= key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// How many of the sorted items have a key below `key`: the position of the first that does not.
static inline size_t count_below(const void *items, size_t count, size_t item_size, uint64_t key) {
  return key == 0 ? 0 : count_up_to(items, count, item_size, key - 1);
}

#endif
