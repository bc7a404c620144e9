// Finds the entries of a unit that stand for code, and passes over the rest without decoding them.
// This takes the place of dwarf_child and dwarf_siblingof, which allocate each entry they pass.
#ifndef SYMBOLIZER_DWARF_SCOPES_H
#define SYMBOLIZER_DWARF_SCOPES_H

#include "symbolizer/dwarf/dwarf_file.h"

enum scope_kind {
  SCOPE_FUNCTION = 1,  // A subprogram that has addresses.
  SCOPE_INLINED = 2,
};

// How to pass over the entries of one unit: its abbreviations, reduced to sizes.
struct shapes {
  VEC(struct shape) by_code;
  VEC(struct shape_step) steps;
};

// `shapes` starts zeroed. Damage here shows when a scan meets an entry that it concerns.
MUST_CHECK struct error *shapes_read(struct shapes *shapes, const struct unit *unit);
void shapes_deinit(struct shapes *shapes);

struct scope {
  uint64_t offset;
  uint64_t depth;  // Of the entry, below the one at which the scan began.
  uint64_t
      shallowest;  // The least depth since the scope before: those at least as deep have ended.
  enum scope_kind kind;
};

struct scope_scan {
  const struct shapes *shapes;
  struct encoding encoding;
  struct cursor cursor;  // Has failed if the scan met damage.
  uint64_t depth;
  bool ended;
};

// Begins a scan of the entry at `offset` and all below it.
struct scope_scan scope_scan_at(const struct unit *unit, const struct shapes *shapes,
                                uint64_t offset);

// Finds the next scope, parents first, whose kind is in the set `kinds`. Gives false at the end.
bool scope_scan_next(struct scope_scan *scan, uint32_t kinds, struct scope *ret);

#endif
