// Names PLT stubs. Linkers order and size them differently, but each jumps through a slot of the
// GOT, and the slot's relocation names the target. So the stubs are decoded, never counted.
#include "base/sort.h"
#include "objfile/aliases.h"
#include "objfile/elf/elf_file.h"

struct stub {
  uint64_t slot;
  struct code_range code;
  bool named;
};

struct stub_search {
  struct objfile *file;
  const struct symbol_list *resolvers;
  struct elf_symbol_table imports;
  VEC(struct stub) stubs;
  size_t unnamed;
};

static void stub_search_deinit(struct stub_search *search) { vec_deinit(&search->stubs); }

enum {
  X86_ENTRY_SIZE = 16,
  X86_SHORT_ENTRY_SIZE = 8,
  X86_ENDBR_PREFIX = 0x1e0ff3,  // The first three bytes of endbr64 and endbr32.
  X86_BND = 0xf2,
  X86_MOV_R11D = 0xbb41,
  X86_JUMP_ABSOLUTE = 0x25ff,  // Relative to the next instruction on x86-64.
  X86_JUMP_EBX = 0xa3ff,
  X86_PUSH = 0x68,
  X86_NOP = 0x90,
};

// Skips `size` bytes if the next `width` hold `opcode`.
static void skip_instruction(struct cursor *c, uint64_t opcode, size_t width, size_t size) {
  struct cursor ahead = *c;
  if (cursor_uint(&ahead, width) == opcode) cursor_skip(c, size);
}

// Decodes the entry at `address`. Its slot is 0 if it does not start by jumping through one.
static struct stub decode_x86(const struct objfile *file, struct bytes entry, uint64_t address,
                              uint64_t got) {
  struct stub stub = {.code = {address, address + MIN_OF(entry.size, X86_ENTRY_SIZE)}};
  struct cursor c = cursor_at(entry, 0, false);
  skip_instruction(&c, X86_ENDBR_PREFIX, 3, 4);
  skip_instruction(&c, X86_MOV_R11D, 2, 6);
  skip_instruction(&c, X86_BND, 1, 1);
  const uint16_t opcode = cursor_u16(&c);
  const uint64_t operand = (uint64_t)(int64_t)(int32_t)cursor_u32(&c);
  if (c.failed || (opcode != X86_JUMP_ABSOLUTE && opcode != X86_JUMP_EBX)) return stub;
  if (file->info.machine == MACHINE_X86_64) {
    stub.slot = address + c.offset + operand;
  } else {
    stub.slot = (uint32_t)(opcode == X86_JUMP_EBX ? got + operand : operand);
  }
  // An entry that is not bound lazily may be just the jump and a no-op.
  if (c.offset < X86_SHORT_ENTRY_SIZE && entry.size >= X86_SHORT_ENTRY_SIZE &&
      entry.data[c.offset] != X86_PUSH && entry.data[X86_SHORT_ENTRY_SIZE - 1] == X86_NOP)
    stub.code.end = address + X86_SHORT_ENTRY_SIZE;
  return stub;
}

static struct error *find_x86_stubs(struct stub_search *search, struct bytes code,
                                    uint64_t address) {
  const struct section *got = objfile_find_section(search->file, ".got.plt");
  if (!got) got = objfile_find_section(search->file, ".got");
  for (uint64_t offset = 0; offset < code.size;) {
    const struct stub stub = decode_x86(search->file, bytes_from(code, offset), address + offset,
                                        got ? got->address : 0);
    if (stub.slot) TRY(VEC_PUSH(&search->stubs, stub));
    offset += stub.code.end - stub.code.start;
  }
  return NULL;
}

static const uint32_t arm64_bti_c = 0xd503245f, arm64_br_x17 = 0xd61f0220,
                      arm64_save_x16_x30 = 0xa9bf7bf0;

// The slot that "adrp x16, PAGE; ldr x17, [x16, OFFSET]" at `address` reads, or 0.
static uint64_t arm64_slot(uint32_t adrp, uint32_t ldr, uint64_t address) {
  if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211) return 0;
  const uint64_t pages = (adrp >> 29 & 3) | (adrp >> 5 & 0x7ffff) << 2, sign = 1 << 20;
  return (((address >> 12) + (pages ^ sign) - sign) << 12) + (uint64_t)(ldr >> 10 & 0xfff) * 8;
}

static struct error *find_arm64_stubs(struct stub_search *search, struct bytes code,
                                      uint64_t address) {
  struct stub stub = {0};
  uint32_t before_last = 0, last = 0;
  for (struct cursor c = cursor_at(code, 0, false); cursor_left(&c) >= 4;) {
    const uint64_t last_address = address + c.offset - 4;
    const uint32_t word = cursor_u32(&c);
    const uint64_t slot = arm64_slot(last, word, last_address);
    // The table's header, which calls the loader, saves two registers first.
    if (slot && before_last != arm64_save_x16_x30)
      stub = (struct stub){slot, .code = {last_address - (before_last == arm64_bti_c ? 4 : 0), 0}};
    if (stub.slot && word == arm64_br_x17) {
      stub.code.end = address + c.offset;
      TRY(VEC_PUSH(&search->stubs, stub));
      stub.slot = 0;
    }
    before_last = last;
    last = word;
  }
  return NULL;
}

static struct error *find_stubs(struct stub_search *search) {
  static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
  const enum objfile_machine machine = search->file->info.machine;
  for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
    const struct section *section = objfile_find_section(search->file, names[i]);
    if (!section) continue;
    const struct bytes code = objfile_plain_section(search->file, names[i]);
    if (machine == MACHINE_X86 || machine == MACHINE_X86_64)
      TRY(find_x86_stubs(search, code, section->address));
    if (machine == MACHINE_ARM64) TRY(find_arm64_stubs(search, code, section->address));
  }
  search->unnamed = search->stubs.count;
  return sort_by_key(search->stubs.items, search->stubs.count, sizeof(struct stub));
}

// A relocation with no symbol has the address of a function that picks the target at run time.
static const char *target_of(const struct stub_search *search, const GElf_Rela *relocation,
                             bool has_addend) {
  GElf_Sym symbol;
  if (GELF_R_SYM(relocation->r_info) != 0)
    return elf_symbol_at(&search->imports, GELF_R_SYM(relocation->r_info), &symbol);
  const struct objfile *file = search->file;
  struct cursor slot = objfile_cursor(file, objfile_bytes_at(file, relocation->r_offset), 0);
  const uint64_t address =
      has_addend ? (uint64_t)relocation->r_addend : cursor_uint(&slot, file->info.pointer_size);
  const struct raw_symbol *resolvers = search->resolvers->symbols.items;
  const size_t count = search->resolvers->symbols.count;
  const size_t first = count_below(resolvers, count, sizeof *resolvers, address);
  const size_t end = count_up_to(resolvers, count, sizeof *resolvers, address);
  if (first == end) return NULL;
  const struct raw_symbol *best = aliases_choose(&resolvers[first], end - first, false).best;
  return best ? best->name : NULL;
}

static struct error *name_stubs(struct stub_search *search, const struct elf_relocations *table,
                                struct symbol_list *ret) {
  struct stub *stubs = search->stubs.items;
  const size_t count = search->stubs.count;
  // Backwards, since the many relocations that are only relative come first.
  for (size_t i = table->count; i > 0 && search->unnamed > 0; i--) {
    const GElf_Rela relocation = elf_relocation_at(table, i - 1);
    for (size_t at = count_below(stubs, count, sizeof *stubs, relocation.r_offset);
         at < count && stubs[at].slot == relocation.r_offset && !stubs[at].named; at++) {
      stubs[at].named = true;
      search->unnamed--;
      const char *target = target_of(search, &relocation, table->has_addends);
      if (target) TRY(symbol_list_add_stub(ret, search->file, stubs[at].code, target));
    }
  }
  return NULL;
}

struct error *elf_add_stubs(struct objfile *file, const struct symbol_list *resolvers,
                            struct symbol_list *ret) {
  CLEANUP(stub_search_deinit)
  struct stub_search search = {file, resolvers, .imports = elf_symbol_table(file, SHT_DYNSYM)};
  TRY(find_stubs(&search));
  CLEANUP(vec_deinit) VEC(struct elf_relocations) tables = {0};
  for (struct elf_relocations table = {0}; elf_next_relocations(file, &table);)
    TRY(VEC_PUSH(&tables, table));
  // The PLT's own relocations come last.
  for (size_t i = tables.count; i > 0; i--) TRY(name_stubs(&search, &tables.items[i - 1], ret));
  return NULL;
}
