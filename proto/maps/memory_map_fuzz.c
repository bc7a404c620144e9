#include <stdlib.h>

#include "proto/maps/memory_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(struct error *err, struct memory_map *map) {
  VEC_EACH(region, &map->regions) {
    if (!err && (region->start >= region->limit || !region->path || strchr(region->build_id, '-')))
      abort();
  }
  error_free(err);
  memory_map_deinit(map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct memory_map map = {0};
  check(memory_map_parse((struct bytes){data, size}, &map), &map);
  struct lines lines = lines_of((struct bytes){data, size});
  check(memory_map_parse_section(&lines, &map), &map);
  return 0;
}
