#include "symbolizer/dwarf/scopes.h"

#include <dwarf.h>

#include "base/limits.h"
#include "symbolizer/dwarf/forms.h"

// An entry is `size` bytes, followed by the steps. Most have none.
struct shape {
  uint32_t size;
  uint32_t first_step, step_count;
  uint8_t kind;  // An enum scope_kind, or 0.
  bool has_children;
  bool defined;
};

// A value whose size varies, and the bytes of fixed size after it.
struct shape_step {
  uint32_t form, size_after;
};

static struct error *read_shape(struct shapes *shapes, struct cursor *c, struct encoding encoding,
                                struct shape *ret) {
  const uint64_t tag = cursor_uleb(c);
  *ret = (struct shape){.first_step = (uint32_t)shapes->steps.count};
  ret->has_children = cursor_u8(c) != DW_CHILDREN_no;
  uint32_t *size = &ret->size;
  bool has_addresses = false;
  for (uint32_t count = 0; count < LIMIT_DWARF_ATTRIBUTES; count++) {
    const uint64_t attribute = cursor_uleb(c);
    const uint64_t form = cursor_uleb(c);
    if (attribute == 0 && form == 0) {
      ret->defined = !c->failed;
      break;
    }
    if (form == DW_FORM_implicit_const) cursor_uleb(c);
    has_addresses |= attribute == DW_AT_low_pc || attribute == DW_AT_ranges;
    const uint32_t fixed = form_size(form, encoding);
    if (fixed != FORM_SIZE_VARIES) {
      *size += fixed;
      continue;
    }
    TRY(VEC_PUSH(&shapes->steps, (struct shape_step){.form = (uint32_t)form}));
    size = &shapes->steps.items[ret->first_step + ret->step_count++].size_after;
  }
  if (tag == DW_TAG_subprogram && has_addresses) ret->kind = SCOPE_FUNCTION;
  if (tag == DW_TAG_inlined_subroutine) ret->kind = SCOPE_INLINED;
  return NULL;
}

struct error *shapes_read(struct shapes *shapes, const struct unit *unit) {
  struct cursor c = dwarf_file_cursor(unit->file, DEBUG_ABBREV, unit->abbrev_offset);
  for (;;) {
    const uint64_t code = cursor_uleb(&c);
    if (code == 0 || code > LIMIT_DWARF_ABBREVIATION_CODE) return NULL;
    if (code >= shapes->by_code.count) TRY(VEC_RESIZE(&shapes->by_code, code + 1));
    struct shape *shape = &shapes->by_code.items[code];
    if (shape->defined) return NULL;
    TRY(read_shape(shapes, &c, unit->encoding, shape));
    if (!shape->defined) return NULL;
  }
}

void shapes_deinit(struct shapes *shapes) {
  vec_deinit(&shapes->by_code);
  vec_deinit(&shapes->steps);
}

struct scope_scan scope_scan_at(const struct unit *unit, const struct shapes *shapes,
                                uint64_t offset) {
  return (struct scope_scan){.shapes = shapes,
                             .encoding = unit->encoding,
                             .cursor = cursor_at(unit->bytes, offset, unit->file->big_endian)};
}

// Takes and gives the cursor by value, so that the caller's can stay in registers.
static inline struct cursor skip_steps(const struct scope_scan *scan, const struct shape *shape,
                                       struct cursor c) {
  const struct shape_step *steps = &scan->shapes->steps.items[shape->first_step];
  for (uint32_t i = 0; i < shape->step_count; i++) {
    form_skip(&c, steps[i].form, scan->encoding);
    cursor_skip(&c, steps[i].size_after);
  }
  return c;
}

bool scope_scan_next(struct scope_scan *scan, uint32_t kinds, struct scope *ret) {
  if (scan->ended) return false;
  const struct shape *shapes = scan->shapes->by_code.items;
  const size_t shape_count = scan->shapes->by_code.count;
  struct cursor c = scan->cursor;
  uint64_t depth = scan->depth, shallowest = depth;
  bool found = false;
  // Some producers leave out the null entries at the end of a unit.
  while (cursor_left(&c) > 0) {
    const size_t offset = c.offset;
    const uint64_t code = cursor_uleb(&c);
    if (code == 0) {
      depth -= depth > 0;
      shallowest = MIN_OF(shallowest, depth);
    } else if (code < shape_count && shapes[code].defined) {
      const struct shape *shape = &shapes[code];
      cursor_skip(&c, shape->size);
      if (shape->step_count > 0) c = skip_steps(scan, shape, c);
      found = (shape->kind & kinds) && !c.failed;
      if (found) *ret = (struct scope){offset, depth, shallowest, shape->kind};
      depth += shape->has_children;
    } else {
      c.failed = true;
    }
    if (found || depth == 0) break;
  }
  scan->cursor = c;
  scan->depth = depth;
  scan->ended = !found || depth == 0;
  return found;
}
