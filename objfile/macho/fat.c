// Fat files, which hold a Mach-O file for each of several architectures.
#include "objfile/macho/macho_file.h"

static const uint32_t fat_magic = 0xcafebabe, wide_fat_magic = 0xcafebabf;

// A Java class has the same magic, and then a version of at least this where the count would be.
enum { FIRST_JAVA_VERSION = 45 };

bool macho_is_fat(struct bytes prefix) {
  struct cursor c = cursor_at(prefix, 0, true);
  const uint32_t magic = cursor_u32(&c);
  const uint32_t count = cursor_u32(&c);
  return (magic == fat_magic || magic == wide_fat_magic) && count > 0 && count < FIRST_JAVA_VERSION;
}

struct error *macho_select_slice(struct objfile *file) {
  struct objfile_info *info = &file->info;
  struct cursor c = cursor_at(info->contents, 0, true);
  const bool wide = cursor_u32(&c) == wide_fat_magic;
  info->slice_count = cursor_u32(&c);
  if (info->slice >= info->slice_count) return error_new("has no slice %u", info->slice);
  cursor_skip(&c, (uint64_t)info->slice * (wide ? 32 : 20));
  cursor_skip(&c, 8);  // The slice's own header repeats its CPU type.
  const uint64_t offset = cursor_uint(&c, wide ? 8 : 4);
  const uint64_t size = cursor_uint(&c, wide ? 8 : 4);
  info->contents = bytes_slice(info->contents, offset, size);
  if (c.failed || !info->contents.data) return objfile_truncated("one of its slices does");
  macho_of(file)->slice_offset = offset;
  return NULL;
}
