// The tables that are read on first use, each under the file's lock.
#include "base/sort.h"
#include "objfile/format.h"
#include "objfile/symbol_list.h"

#define SORT(vec) sort_by_key((vec)->items, (vec)->count, sizeof *(vec)->items)

static struct error *load_once(struct objfile *file, bool *loaded,
                               struct error *(*load)(struct objfile *file)) {
  pthread_mutex_lock(&file->lock);
  struct error *err = *loaded ? NULL : load(file);
  *loaded = !err;
  pthread_mutex_unlock(&file->lock);
  return err;
}

static struct error *load_functions(struct objfile *file) {
  file->functions.ranges.count = 0;
  if (file->format->functions) TRY(file->format->functions(file, &file->functions));
  return SORT(&file->functions.ranges);
}

struct error *objfile_function_ranges(struct objfile *file, const struct code_range **ret,
                                      size_t *count) {
  TRY(load_once(file, &file->has_functions, load_functions));
  *ret = file->functions.ranges.items;
  *count = file->functions.ranges.count;
  return NULL;
}

struct error *objfile_next_function(struct objfile *file, uint64_t address,
                                    struct code_range *ret) {
  if (file->format->next_function && file->format->next_function(file, address, ret)) return NULL;
  if (!file->has_functions) TRY(load_functions(file));
  file->has_functions = true;
  const struct code_range *ranges = file->functions.ranges.items;
  const size_t count = file->functions.ranges.count;
  size_t next = count_up_to(ranges, count, sizeof *ranges, address);
  if (next > 0 && address < ranges[next - 1].end) next--;
  *ret = next < count ? ranges[next] : (struct code_range){0};
  return NULL;
}

static struct error *load_symbols(struct objfile *file) {
  CLEANUP(symbol_list_deinit) struct symbol_list list = {0};
  file->symbols.count = 0;
  TRY(file->format->symbols(file, &list));
  return symbol_list_resolve(&list, file);
}

struct error *objfile_symbols(struct objfile *file, const struct symbol **ret, size_t *count) {
  TRY(load_once(file, &file->has_symbols, load_symbols));
  *ret = file->symbols.items;
  *count = file->symbols.count;
  return NULL;
}

bool objfile_find_symbol(struct objfile *file, const char *name, uint64_t *ret) {
  pthread_mutex_lock(&file->lock);
  const bool found = file->format->find_symbol(file, name, ret);
  pthread_mutex_unlock(&file->lock);
  return found;
}

static struct error *load_pointers(struct objfile *file) {
  file->pointers.pointers.count = 0;
  if (file->format->pointers) TRY(file->format->pointers(file, &file->pointers));
  return SORT(&file->pointers.pointers);
}

struct error *objfile_stored_pointers(struct objfile *file, const struct stored_pointer **ret,
                                      size_t *count) {
  TRY(load_once(file, &file->has_pointers, load_pointers));
  *ret = file->pointers.pointers.items;
  *count = file->pointers.pointers.count;
  return NULL;
}

static struct error *load_debug_map(struct objfile *file) {
  file->debug_map.objects.count = file->debug_map.functions.count = 0;
  if (file->format->debug_map) TRY(file->format->debug_map(file, &file->debug_map));
  return SORT(&file->debug_map.functions);
}

struct error *objfile_debug_map(struct objfile *file, struct debug_map *ret) {
  TRY(load_once(file, &file->has_debug_map, load_debug_map));
  const struct debug_map_lists *map = &file->debug_map;
  *ret = (struct debug_map){map->objects.items, map->objects.count, map->functions.items,
                            map->functions.count};
  return NULL;
}
