#include "symbolizer/pclntab/pclntab.h"

#include <stdlib.h>

#include "symbolizer/pclntab/chain.h"
#include "symbolizer/pclntab/locate.h"

struct pclntab {
  struct source source;
  struct go_table table;
  struct go_inlining inlining;
};

static const struct go_table *table_of(const struct source *source) {
  return &((const struct pclntab *)source)->table;
}

static struct error *pclntab_lookup(struct source *source, const struct lookup *lookup) {
  const struct pclntab *pclntab = (const struct pclntab *)source;
  CLEANUP(chain_reader_deinit)
  struct chain_reader reader = {.table = &pclntab->table, .inlining = &pclntab->inlining};
  for (size_t i = 0; i < lookup->count; i++) {
    struct answer *answer = &lookup->answers[i];
    if (answer->frame_count > 0) continue;
    TRY(chain_reader_read(&reader, lookup->addresses[i]));
    const size_t count = reader.frames.count;
    if (count == 0) continue;
    answer->frames = ARENA_NEW(lookup->arena, struct frame, count);
    if (!answer->frames) return error_no_memory();
    memcpy(answer->frames, reader.frames.items, count * sizeof *answer->frames);
    answer->frame_count = (uint32_t)count;
    answer->source = SOURCE_PCLNTAB;
  }
  return NULL;
}

static void pclntab_close(struct source *source) {
  struct pclntab *pclntab = (struct pclntab *)source;
  go_table_deinit(&pclntab->table);
  free(pclntab);
}

struct error *pclntab_open(struct objfile *file, struct source **ret) {
  static const struct source_ops ops = {.lookup = pclntab_lookup, .close = pclntab_close};
  *ret = NULL;
  struct go_table table;
  TRY(go_table_locate(file, &table));
  if (!table.entries) return NULL;

  struct pclntab *pclntab = malloc(sizeof *pclntab);
  if (!pclntab) {
    go_table_deinit(&table);
    return error_no_memory();
  }
  *pclntab = (struct pclntab){{&ops}, table, go_inlining_detect(&table)};
  *ret = &pclntab->source;
  return NULL;
}

bool pclntab_function_at(const struct source *source, uint64_t address, struct symbol *ret) {
  return pclntab_function(source, go_table_find(table_of(source), address), ret) &&
         address - ret->address < ret->size;
}

size_t pclntab_function_count(const struct source *source) { return table_of(source)->count; }

bool pclntab_function(const struct source *source, size_t index, struct symbol *ret) {
  const struct go_table *table = table_of(source);
  struct go_function function;
  if (!go_table_function(table, index, &function)) return false;
  *ret = (struct symbol){
      .address = function.entry,
      .size = go_function_size(table, &function),
      .name = go_table_name(table, function.name),
  };
  return ret->name != NULL;
}
