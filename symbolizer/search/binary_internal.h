// What a catalog needs of its binaries.
#ifndef SYMBOLIZER_SEARCH_BINARY_INTERNAL_H
#define SYMBOLIZER_SEARCH_BINARY_INTERNAL_H

#include "symbolizer/search/debug_files.h"

struct binary {
  struct debug_files files;
  struct source *pclntab, *dwarf, *debug_symbols, *own_symbols;  // Any may be NULL.
  bool pclntab_opened, debug_opened;
  bool stripped;
  bool named;
  bool wanted;  // Whether a search has given it since the last catalog_trim.
};

// Takes over `*file` on success.
MUST_CHECK struct error *binary_new(struct grounds *grounds, struct place place,
                                    struct objfile **file, struct binary **ret);
void binary_free(struct binary *binary);

// Tells where the binary lay on the profiled host. The first path counts.
MUST_CHECK struct error *binary_set_recorded_path(struct binary *binary, const char *path);

#endif
