// Opens a file in whichever format it has, and answers what its headers say.
#include "objfile/objfile.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/limits.h"
#include "base/sort.h"
#include "objfile/archive.h"
#include "objfile/format.h"

static const struct format *const formats[] = {&elf_format, &macho_format, &pe_format,
                                               &plan9_format};

static const struct format *find_format(struct bytes prefix) {
  for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
    if (formats[i]->recognize(prefix)) return formats[i];
  return NULL;
}

// What `prefix` begins, if it is a linker's input in none of the formats.
static const char *linker_input(struct bytes prefix) {
  if (archive_recognize(prefix)) return "an archive";
  return bytes_start_with(prefix, "go object ") ? "a Go object file" : NULL;
}

bool objfile_recognize(struct bytes prefix) { return find_format(prefix) || linker_input(prefix); }

struct error *objfile_truncated(const char *what) {
  return error_new("is truncated: it ends before %s", what);
}

struct error *objfile_add_segment(struct objfile *file, struct segment segment) {
  if (file->segments.count == LIMIT_SEGMENTS)
    return error_new("has more than %d segments", LIMIT_SEGMENTS);
  if (segment.size > UINT64_MAX - segment.address)
    return error_new("has a segment that ends past the last address");
  segment.file_size = MIN_OF(segment.file_size, segment.size);
  return segment.size ? VEC_PUSH(&file->segments, segment) : NULL;
}

static struct error *finish_segments(struct objfile *file) {
  struct objfile_info *info = &file->info;
  TRY(sort_by_key(file->segments.items, file->segments.count, sizeof(struct segment)));
  info->segments = file->segments.items;
  info->segment_count = file->segments.count;
  if (info->segment_count > 0) info->extent.start = info->segments[0].address;
  VEC_EACH(segment, &file->segments) {
    info->extent.end = MAX_OF(info->extent.end, segment->address + segment->size);
    if (info->kind != OBJFILE_DEBUG && segment->file_size > 0 &&
        !bytes_slice(info->contents, segment->offset, segment->file_size).data)
      return objfile_truncated("its last segment does");
  }
  return NULL;
}

static struct error *parse(struct objfile *file, const char *path) {
  struct objfile_info *info = &file->info;
  if (info->contents.size == 0) return error_new("is empty");
  const char *input = linker_input(info->contents);
  if (input) return error_new("is %s, which has no load address", input);
  file->format = find_format(info->contents);
  if (!file->format) return error_new("is not an ELF, Mach-O, PE or Plan 9 binary");
  info->path = arena_strdup(&file->arena, path);
  if (!info->path) return error_no_memory();
  TRY(file->format->open(file));
  if (info->slice >= info->slice_count) return error_new("has no slice %u", info->slice);
  TRY(finish_segments(file));
  TRY(sections_finish(file));
  return objfile_read_links(file);
}

// Takes over `mapping`, which may be zeroed.
static struct error *open_contents(const char *path, struct mapped_file mapping,
                                   struct bytes contents, uint32_t slice, struct objfile **ret) {
  struct objfile *file = malloc(sizeof *file);
  if (!file) {
    mapped_file_close(&mapping);
    return error_no_memory();
  }
  *file = (struct objfile){
      .info = {.contents = contents,
               .file = mapping.bytes.data ? &file->mapping : NULL,
               .arch = "unknown",
               .slice = slice,
               .slice_count = 1,
               .build_id = "",
               .go_build_id = ""},
      .mapping = mapping,
      .lock = PTHREAD_MUTEX_INITIALIZER,
  };
  struct error *err = parse(file, path);
  if (err) {
    objfile_close(file);
  } else {
    *ret = file;
  }
  return err;
}

struct error *objfile_open(const char *path, uint32_t slice, struct objfile **ret) {
  struct mapped_file mapping;
  TRY(mapped_file_open(path, &mapping));
  return open_contents(path, mapping, mapping.bytes, slice, ret);
}

struct error *objfile_open_bytes(const char *name, struct bytes contents, uint32_t slice,
                                 struct objfile **ret) {
  return open_contents(name, (struct mapped_file){0}, contents, slice, ret);
}

struct error *objfile_open_member(const char *path, const char *member, struct objfile **ret) {
  struct mapped_file mapping;
  TRY(mapped_file_open(path, &mapping));
  struct archive_member found;
  struct error *err = archive_find(mapping.bytes, member, &found);
  if (err) {
    mapped_file_close(&mapping);
    return err;
  }
  mapping.modified_seconds = found.modified_seconds;
  mapping.modified_nanoseconds = 0;
  return open_contents(path, mapping, found.contents, 0, ret);
}

void objfile_close(struct objfile *file) {
  if (!file) return;
  if (file->state && file->format->close) file->format->close(file);
  sections_deinit(file);
  vec_deinit(&file->segments);
  vec_deinit(&file->symbols);
  vec_deinit(&file->functions.ranges);
  vec_deinit(&file->pointers.pointers);
  vec_deinit(&file->debug_map.objects);
  vec_deinit(&file->debug_map.functions);
  arena_deinit(&file->arena);
  mapped_file_close(&file->mapping);
  pthread_mutex_destroy(&file->lock);
  free(file);
}

void objfile_closep(struct objfile **file) { objfile_close(*file); }

const struct objfile_info *objfile_info(const struct objfile *file) { return &file->info; }

bool objfile_has_id(const struct objfile *file, const char *id) {
  if (!id[0]) return false;
  if (strcmp(id, file->info.go_build_id) == 0) return true;
  const char *own = file->info.build_id;
  for (; *id; id++)
    if (*id != '-' && tolower((unsigned char)*id) != *own++) return false;
  return *own == '\0' && own != file->info.build_id;
}

struct bytes objfile_bytes_at(const struct objfile *file, uint64_t address) {
  if (file->info.kind == OBJFILE_DEBUG) return (struct bytes){0};
  VEC_EACH(segment, &file->segments) {
    const uint64_t within = address - segment->address;
    if (within < segment->file_size)
      return bytes_slice(file->info.contents, segment->offset + within,
                         segment->file_size - within);
  }
  return (struct bytes){0};
}

bool objfile_is_code(const struct objfile *file, uint64_t address) {
  VEC_EACH(segment, &file->segments) {
    if (segment->executable && address - segment->address < segment->size) return true;
  }
  return false;
}
