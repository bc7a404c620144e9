// Many allocations with one lifetime. A zeroed arena is empty. Use each from one thread at a time.
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdarg.h>

#include "base/attributes.h"
#include "base/bytes.h"

struct arena {
  struct arena_block *blocks;
  uint8_t *next;
  size_t left;
  size_t size;  // Bytes taken from the system.
};

// Each of these gives NULL only when memory runs out. Memory is zeroed and aligned to 8 bytes.
MUST_CHECK void *arena_alloc(struct arena *arena, size_t count, size_t item_size);
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

// Copies `size` bytes and puts a NUL after them.
MUST_CHECK void *arena_copy(struct arena *arena, const void *data, size_t size);
MUST_CHECK char *arena_strdup(struct arena *arena, const char *text);
MUST_CHECK PRINTF_LIKE(2) char *arena_printf(struct arena *arena, const char *format, ...);
MUST_CHECK char *arena_vprintf(struct arena *arena, const char *format, va_list args);

// Moves all that `from` holds to `into`, as when a thread hands over its results.
void arena_adopt(struct arena *into, struct arena *from);

void arena_deinit(struct arena *arena);

#endif
