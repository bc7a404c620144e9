#include "symbolizer/search/catalog.h"

#include <stdlib.h>

#include "symbolizer/search/shelf.h"

// catalog_trim leaves this much alone.
enum { IDLE_BINARIES_KEPT = 64, IDLE_BYTES_KEPT = 1 << 30, QUESTIONS_KEPT = 16384 };

struct question {
  const char *path, *build_id;
  struct candidates candidates;
};

struct catalog {
  struct shelf shelf;
  VEC(struct candidate) named;  // Less the slices that `arch` rules out.
  struct arena arena;           // For the questions.
  VEC(struct question) questions;
  struct hash_index by_question;
};

static struct error *start(struct catalog *catalog, const struct catalog_options *options) {
  struct shelf *shelf = &catalog->shelf;
  shelf->arch = options->arch;
  shelf->no_verify = options->no_verify;
  TRY(grounds_init(options, &shelf->grounds));
  TRY(shelf_open_named(shelf, options->binaries, options->binary_count));
  VEC_EACH(named, &shelf->named) {
    if (shelf_allows_arch(shelf, binary_file(named->binary)))
      TRY(VEC_PUSH(&catalog->named, *named));
  }
  return NULL;
}

struct error *catalog_open(const struct catalog_options *options, struct catalog **ret) {
  struct catalog *catalog = calloc(1, sizeof *catalog);
  if (!catalog) return error_no_memory();
  struct error *err = start(catalog, options);
  if (err) {
    catalog_close(catalog);
    return err;
  }
  *ret = catalog;
  return NULL;
}

static void forget_questions(struct catalog *catalog) {
  arena_deinit(&catalog->arena);
  vec_deinit(&catalog->questions);
  hash_index_deinit(&catalog->by_question);
}

void catalog_close(struct catalog *catalog) {
  if (!catalog) return;
  forget_questions(catalog);
  vec_deinit(&catalog->named);
  shelf_deinit(&catalog->shelf);
  free(catalog);
}

static struct error *answer(struct catalog *catalog, const char *path, const char *build_id,
                            struct candidates *ret) {
  const uint64_t key = hash_u64(hash_string(path)) ^ hash_string(build_id);
  HASH_EACH(i, &catalog->by_question, key) {
    const struct question *known = &catalog->questions.items[i];
    *ret = known->candidates;
    if (strcmp(known->path, path) == 0 && strcmp(known->build_id, build_id) == 0) return NULL;
  }
  struct arena *arena = &catalog->arena;
  TRY(shelf_find(&catalog->shelf, arena, path, build_id, ret));
  const struct question question = {arena_strdup(arena, path), arena_strdup(arena, build_id), *ret};
  if (!question.path || !question.build_id) return error_no_memory();
  TRY(VEC_PUSH(&catalog->questions, question));
  return hash_index_add(&catalog->by_question, key, (uint32_t)catalog->questions.count - 1);
}

struct error *catalog_find(struct catalog *catalog, const char *path, const char *build_id,
                           struct candidates *ret) {
  TRY(answer(catalog, path, build_id_is_real(build_id) ? build_id : "", ret));
  for (size_t i = 0; i < ret->count && ret->items[i].binary; i++)
    ret->items[i].binary->wanted = true;
  return NULL;
}

struct candidates catalog_named(const struct catalog *catalog) {
  return (struct candidates){catalog->named.items, catalog->named.count, NULL};
}

// About the memory that a binary can come to hold: its DWARF, inflated.
static uint64_t footprint(const struct binary *binary) {
  const struct objfile_info *info = objfile_info(debug_files_fullest(&binary->files)->file);
  uint64_t size = 0;
  for (size_t i = 0; binary->dwarf && i < info->section_count; i++)
    size += MIN_OF(info->sections[i].size, (uint64_t)IDLE_BYTES_KEPT);
  return size;
}

static bool too_much_is_idle(const struct shelf *shelf) {
  uint64_t count = 0, size = 0;
  VEC_EACH(binary, &shelf->binaries) {
    if ((*binary)->named || (*binary)->wanted) continue;
    count++;
    size += footprint(*binary);
  }
  return count > IDLE_BINARIES_KEPT || size >= IDLE_BYTES_KEPT;
}

void catalog_trim(struct catalog *catalog, void (*closing)(void *context, struct binary *binary),
                  void *context) {
  struct shelf *shelf = &catalog->shelf;
  const bool sweep = too_much_is_idle(shelf);
  if (sweep) shelf_sweep(shelf, closing, context);
  if (sweep || catalog->questions.count > QUESTIONS_KEPT) forget_questions(catalog);
  for (size_t i = 0; i < shelf->binaries.count; i++) shelf->binaries.items[i]->wanted = false;
}
