// Reads a process's memory map in any of the forms that systems and profilers write.
#ifndef PROTO_MAPS_MEMORY_MAP_H
#define PROTO_MAPS_MEMORY_MAP_H

#include "base/arena.h"
#include "base/vec.h"

// A range of executable memory.
struct region {
  uint64_t start, limit;  // The limit is exclusive.
  // Where a form has no file offset, this is the distance from the lowest range of the same file,
  // executable or not. The binary's segments then settle the true one.
  uint64_t offset;
  const char *path;      // Never NULL. May be cut on the left ("...") or masked ("/*/").
  const char *build_id;  // Lower-case hex without dashes, or "".
};

// A zeroed map is empty.
struct memory_map {
  VEC(struct region) regions;  // Those of the main program come first.
  const char *form;            // "Linux maps", "vmmap" and so on.
  struct arena arena;
};

// Recognizes the form by content. Fails if it is none, or if there is no executable range.
MUST_CHECK struct error *memory_map_parse(struct bytes data, struct memory_map *ret);
void memory_map_deinit(struct memory_map *map);

#endif
