// Plan 9 a.out: a big-endian header, then text, data and symbols with nothing between them.
#include "objfile/bias_ranking.h"
#include "objfile/format.h"
#include "objfile/symbol_list.h"

enum { HEADER_SIZE = 32, MAGIC_HAS_WIDE_ENTRY = 0x8000 };

static const struct target {
  uint32_t magic;
  enum objfile_machine machine;
  const char *arch;
  uint64_t page;  // The header is loaded at one page, and data at the next whole one.
} targets[] = {
    {0x1eb, MACHINE_X86, "i386", 0x1000},
    {0x647, MACHINE_ARM, "arm", 0x1000},
    {0x8a97, MACHINE_X86_64, "x86_64", 0x200000},
};

static const struct target *find_target(struct bytes prefix) {
  struct cursor c = cursor_at(prefix, 0, true);
  const uint32_t magic = cursor_u32(&c);
  for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
    if (targets[i].magic == magic) return &targets[i];
  return NULL;
}

static bool plan9_recognize(struct bytes prefix) { return find_target(prefix) != NULL; }

static struct error *add_section(struct objfile *file, const char *name, uint64_t address,
                                 struct bytes contents, bool executable) {
  const struct section section = {name, address, contents.size, .executable = executable};
  return objfile_add_section(file, section, contents, COMPRESSION_NONE);
}

static struct error *plan9_open(struct objfile *file) {
  struct objfile_info *info = &file->info;
  const struct target *target = find_target(info->contents);
  const bool wide = target->magic & MAGIC_HAS_WIDE_ENTRY;
  info->format = OBJFILE_PLAN9;
  info->kind = OBJFILE_PROGRAM;
  info->machine = target->machine;
  info->arch = target->arch;
  info->pointer_size = wide ? 8 : 4;

  struct cursor c = cursor_at(info->contents, 4, true);
  const uint64_t text_size = cursor_u32(&c);
  const uint64_t data_size = cursor_u32(&c);
  const uint64_t bss_size = cursor_u32(&c);
  const uint64_t symbols_size = cursor_u32(&c);
  const uint64_t header_size = HEADER_SIZE + (wide ? 8 : 0), code_size = header_size + text_size;
  cursor_seek(&c, header_size);
  const struct bytes text = cursor_bytes(&c, text_size);
  const struct bytes data = cursor_bytes(&c, data_size);
  const struct bytes symbols = cursor_bytes(&c, symbols_size);
  if (c.failed) return objfile_truncated("its text, data and symbols do");

  const uint64_t data_address = page_ceiling(target->page + code_size, target->page);
  TRY(objfile_add_segment(file, (struct segment){target->page, code_size, 0, code_size,
                                                 target->page, .executable = true}));
  TRY(objfile_add_segment(file, (struct segment){data_address, data_size + bss_size, code_size,
                                                 data_size, target->page, .writable = true}));
  TRY(add_section(file, "text", target->page + header_size, text, true));
  TRY(add_section(file, "data", data_address, data, false));
  return add_section(file, "syms", 0, symbols, false);
}

struct plan9_symbol {
  uint64_t value;
  char type;
  const char *name;
};

static struct cursor symbol_table(const struct objfile *file) {
  return cursor_at(objfile_plain_section(file, "syms"), 0, true);
}

static bool next_symbol(const struct objfile *file, struct cursor *c, struct plan9_symbol *ret) {
  ret->value = cursor_uint(c, file->info.pointer_size);
  ret->type = (char)(cursor_u8(c) & 0x7f);
  ret->name = cursor_string(c);
  // These two spell a source path as a list of 16-bit codes.
  for (bool more = ret->type == 'z' || ret->type == 'Z'; more;) more = cursor_u16(c) != 0;
  return !c->failed;
}

static struct error *plan9_symbols(struct objfile *file, struct symbol_list *ret) {
  ret->complete = true;
  struct cursor c = symbol_table(file);
  for (struct plan9_symbol symbol; next_symbol(file, &c, &symbol);) {
    if (!symbol.type || !strchr("TtLlDd", symbol.type)) continue;
    const bool is_data = symbol.type == 'D' || symbol.type == 'd';
    TRY(VEC_PUSH(
        &ret->symbols,
        (struct raw_symbol){symbol.value, symbol.name, 0, is_data ? ROLE_BOUND : ROLE_FUNCTION,
                            .scope = symbol.type < 'a' ? SCOPE_GLOBAL : SCOPE_LOCAL}));
  }
  return NULL;
}

static bool plan9_find_symbol(struct objfile *file, const char *name, uint64_t *ret) {
  struct cursor c = symbol_table(file);
  for (struct plan9_symbol symbol; next_symbol(file, &c, &symbol);) {
    if (symbol.type && strchr("TtLlDdBb", symbol.type) && strcmp(symbol.name, name) == 0) {
      *ret = symbol.value;
      return true;
    }
  }
  return false;
}

// Plan 9 never moves a program.
static void plan9_offer_biases(const struct objfile *file, struct bias_ranking *ranking) {
  const struct loaded_range range = ranking->range;
  const struct segment *text = &file->segments.items[0];
  enum range_fit fit = FIT_LOOSE;
  if (range.start >= text->address &&
      range.limit <= page_ceiling(file->info.extent.end, text->alignment))
    fit = FIT_PIECE;
  if (range.start == text->address &&
      range.limit == page_ceiling(text->address + text->size, SMALLEST_PAGE))
    fit = FIT_EXACT;
  bias_offer(ranking, (struct bias_candidate){0, fit, "fixed address"}, 0);
}

const struct format plan9_format = {
    .recognize = plan9_recognize,
    .open = plan9_open,
    .symbols = plan9_symbols,
    .find_symbol = plan9_find_symbol,
    .offer_biases = plan9_offer_biases,
};
