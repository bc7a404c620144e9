#include "symbolizer/dwarf/placement.h"

#include "base/hash.h"

struct symbols_by_name {
  struct objfile *file;
  const struct symbol *symbols;
  struct hash_index index;
};

static void symbols_by_name_deinit(struct symbols_by_name *table) {
  hash_index_deinit(&table->index);
}

static struct error *symbols_by_name_init(struct symbols_by_name *table) {
  size_t count = 0;
  TRY(objfile_symbols(table->file, &table->symbols, &count));
  for (uint32_t i = 0; i < count; i++)
    TRY(hash_index_add(&table->index, hash_bytes(bytes_of_string(table->symbols[i].name)), i));
  return NULL;
}

static bool find_symbol(const struct symbols_by_name *table, const char *name, uint64_t *ret) {
  HASH_EACH(position, &table->index, hash_bytes(bytes_of_string(name))) {
    if (strcmp(table->symbols[position].name, name) != 0) continue;
    *ret = table->symbols[position].address;
    return true;
  }
  return objfile_find_symbol(table->file, name, ret);  // An alias.
}

const char *placement_reject(void *context, struct objfile *candidate) {
  struct placement_check *check = context;
  CLEANUP(symbols_by_name_deinit) struct symbols_by_name table = {.file = candidate};
  CLEANUP(error_freep) struct error *err = symbols_by_name_init(&table);
  if (err) return "its symbols cannot be read";
  VEC_EACH(function, &check->functions->list) {
    if (!find_symbol(&table, function->name, &function->in_object))
      return "it is from another build (a function is missing)";
  }
  return NULL;
}
