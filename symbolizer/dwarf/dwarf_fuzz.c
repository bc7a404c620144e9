// Reads the input as a program with DWARF or a debug map, or as a file that a fixture needs.
#include <stdlib.h>

#include "base/sort.h"
#include "symbolizer/dwarf/testing.h"

enum { MOST_ADDRESSES = 4096 };

static void read_all(struct dwarf_fixture start) {
  CLEANUP(dwarf_fixture_close) struct dwarf_fixture fixture = start;
  dwarf_fixture_open(&fixture);
  if (!fixture.source) return;
  CLEANUP(vec_deinit) struct address_list list = {0};
  error_free(fixture.source->ops->boundaries(fixture.source, 1, &list));
  must_succeed(sort_distinct(list.addresses.items, &list.addresses.count));
  const size_t count = MIN_OF(list.addresses.count, (size_t)MOST_ADDRESSES);
  const struct lookup lookup = {list.addresses.items,
                                ARENA_NEW(&fixture.arena, struct answer, count), count,
                                &fixture.arena, 1};
  must_succeed(fixture.source->ops->lookup(fixture.source, &lookup));

  // The cache relies on an answer holding up to the next boundary, whatever else is asked.
  for (size_t i = 1; i < count; i += 1 + count / 32) {
    const struct code_range last = {lookup.addresses[i] - 1, lookup.addresses[i]};
    if (strcmp(describe_answer(&fixture.arena, dwarf_fixture_lookup(&fixture, last, 1)),
               describe_answer(&fixture.arena, &lookup.answers[i - 1])) != 0)
      abort();
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const struct bytes input = {data, size};
  CLEANUP(objfile_closep) struct objfile *file = NULL;
  error_free(objfile_open_bytes("input", input, 0, &file));
  if (!file) return 0;
  if (objfile_info(file)->kind != OBJFILE_RELOCATABLE) {
    static const char *const folders[] = {"dwz", "dwo-gcc-5", "dwp-5", "map-arm64"};
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
      read_all((struct dwarf_fixture){.program = input, .companion_folder = folders[i]});
    return 0;
  }
  for (const char *const *name = dwarf_fixture_names; *name; name++) {
    if (strchr(*name, '/')) read_all((struct dwarf_fixture){.name = *name, .companion = input});
  }
  return 0;
}
