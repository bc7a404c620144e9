// Reads where the relocations of a Mach-O object apply.
#include "objfile/format.h"

struct error *objfile_linker_fields(const struct objfile *file, struct field_list *ret) {
  // A scattered relocation, which only 32-bit targets have, keeps its offset in the low bits.
  const uint32_t scattered = 0x80000000, scattered_offset = 0xffffff;
  VEC_EACH(section, &file->sections) {
    if (!section->executable) continue;
    for (struct cursor c = objfile_cursor(file, section->relocations, 0); cursor_left(&c) > 0;) {
      const uint32_t first_word = cursor_u32(&c);
      cursor_skip(&c, 4);
      const uint32_t offset = first_word & scattered ? first_word & scattered_offset : first_word;
      TRY(VEC_PUSH(&ret->addresses, section->address + offset));
    }
  }
  return NULL;
}
