// Keeps a file's sections, and inflates the compressed ones on demand.
#include <inttypes.h>
#include <libdeflate.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <zstd.h>

#include "base/limits.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "objfile/format.h"

// The most that one byte can grow to. Deflate spends two bits on 258 bytes, and zstd four bytes on
// a block of 128 KiB.
enum { ZLIB_BEST_RATIO = 1032, ZSTD_BEST_RATIO = 32768 };

struct error *objfile_add_section(struct objfile *file, struct section section, struct bytes stored,
                                  enum compression compression) {
  if (string_starts_with(section.name, ".zdebug_")) {
    section.name = arena_printf(&file->arena, ".%.64s", section.name + strlen(".z"));
    if (!section.name) return error_no_memory();
    struct cursor header = cursor_at(stored, strlen("ZLIB"), true);
    const uint64_t size = cursor_u64(&header);
    if (!header.failed && bytes_start_with(stored, "ZLIB")) {
      section.size = size;
      stored = bytes_from(stored, header.offset);
      compression = COMPRESSION_ZLIB;
    }
  }
  section.has_contents = stored.data != NULL;
  section.compressed = compression != COMPRESSION_NONE;
  TRY(VEC_PUSH(&file->sections, section));
  return VEC_PUSH(&file->stores,
                  (struct section_store){stored, compression, PTHREAD_MUTEX_INITIALIZER, NULL});
}

struct error *sections_finish(struct objfile *file) {
  file->info.sections = file->sections.items;
  file->info.section_count = file->sections.count;
  VEC_EACH(section, &file->sections) {
    const struct code_range range = {section->address, section->address + section->size};
    if (section->executable && range.start < range.end) TRY(VEC_PUSH(&file->code, range));
  }
  VEC_EACH(segment, &file->segments) {
    if (segment->executable && file->sections.count == 0)
      TRY(VEC_PUSH(&file->code,
                   (struct code_range){segment->address, segment->address + segment->size}));
  }
  return sort_by_key(file->code.items, file->code.count, sizeof(struct code_range));
}

void sections_deinit(struct objfile *file) {
  VEC_EACH(store, &file->stores) {
    free(store->inflated);
    pthread_mutex_destroy(&store->lock);
  }
  vec_deinit(&file->stores);
  vec_deinit(&file->sections);
  vec_deinit(&file->code);
}

const struct section *objfile_find_section(const struct objfile *file, const char *name) {
  VEC_EACH(section, &file->sections) {
    if (section->has_contents && strcmp(section->name, name) == 0) return section;
  }
  return NULL;
}

static struct section_store *store_of(const struct objfile *file, const struct section *section) {
  return &file->stores.items[section - file->sections.items];
}

struct bytes objfile_plain_section(const struct objfile *file, const char *name) {
  const struct section *section = objfile_find_section(file, name);
  return section && !section->compressed ? store_of(file, section)->stored : (struct bytes){0};
}

uint64_t objfile_code_end(const struct objfile *file, uint64_t address) {
  const size_t count =
      count_up_to(file->code.items, file->code.count, sizeof(struct code_range), address);
  return count > 0 && address < file->code.items[count - 1].end ? file->code.items[count - 1].end
                                                                : 0;
}

static struct error *check_claim(const struct section_store *store, uint64_t size) {
  if (store->compression == COMPRESSION_UNKNOWN)
    return error_new("is compressed in an unknown way");
  if (size > LIMIT_SECTION_BYTES)
    return error_new("claims %" PRIu64 " bytes, more than the limit of %" PRIu64, size,
                     LIMIT_SECTION_BYTES);
  const uint64_t ratio = store->compression == COMPRESSION_ZLIB ? ZLIB_BEST_RATIO : ZSTD_BEST_RATIO;
  if (size / ratio > store->stored.size)
    return error_new("claims %" PRIu64 " bytes, more than its %zu can inflate to", size,
                     store->stored.size);
  return NULL;
}

static struct error *decompress(const struct section_store *store, uint8_t *out, size_t size) {
  const struct bytes in = store->stored;
  bool whole = false;
  if (store->compression == COMPRESSION_ZSTD) {
    whole = ZSTD_decompress(out, size, in.data, in.size) == size;
  } else {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater) return error_no_memory();
    whole = libdeflate_zlib_decompress(inflater, in.data, in.size, out, size, NULL) ==
            LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
  }
  return whole ? NULL : error_new("its compressed data is damaged");
}

enum { FAULTING_STEP = 8 << 20 };

// Inflating cannot be shared out, but faulting the output in can take as long.
struct inflating {
  const struct section_store *store;
  uint8_t *out;
  size_t size;
  atomic_bool over;
};

static struct error *inflate_or_fault_in(void *context, size_t index, uint32_t worker) {
  (void)worker;
  struct inflating *work = context;
  if (index == 0) {
    struct error *err = decompress(work->store, work->out, work->size);
    work->over = true;
    return err;
  }
  for (size_t done = FAULTING_STEP; done < work->size && !work->over; done += FAULTING_STEP)
    fault_pages_in(work->out + done, MIN_OF(work->size - done, (size_t)FAULTING_STEP));
  return NULL;
}

static struct error *inflate_once(struct section_store *store, uint64_t size, uint32_t jobs) {
  if (store->inflated) return NULL;
  TRY(check_claim(store, size));
  uint8_t *out = malloc(size + 1);
  if (!out) return error_no_memory();
  prefer_huge_pages(out, size);
  struct error *err = parallel_for(jobs, size > FAULTING_STEP ? 2 : 1, inflate_or_fault_in,
                                   &(struct inflating){store, out, size, false});
  if (err) {
    free(out);
  } else {
    store->inflated = out;
  }
  return err;
}

struct error *objfile_section_data(struct objfile *file, const struct section *section,
                                   struct bytes *ret) {
  return objfile_section_data_on_threads(file, section, 1, ret);
}

struct error *objfile_section_data_on_threads(struct objfile *file, const struct section *section,
                                              uint32_t jobs, struct bytes *ret) {
  struct section_store *store = store_of(file, section);
  if (!section->compressed) {
    *ret = store->stored;
    return NULL;
  }
  pthread_mutex_lock(&store->lock);
  struct error *err = inflate_once(store, section->size, jobs);
  if (!err) *ret = (struct bytes){store->inflated, section->size};
  pthread_mutex_unlock(&store->lock);
  return error_wrap(err, "section %s", section->name);
}
