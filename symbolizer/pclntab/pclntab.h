// Frames from Go's pclntab, as the Go runtime would give them.
#ifndef SYMBOLIZER_PCLNTAB_PCLNTAB_H
#define SYMBOLIZER_PCLNTAB_PCLNTAB_H

#include "objfile/objfile.h"
#include "symbolizer/source.h"

// `*ret` is NULL if `file` has no table, which is not an error. `file` must outlive the source.
MUST_CHECK struct error *pclntab_open(struct objfile *file, struct source **ret);

// Finds the physical Go function at `address` in a source that pclntab_open gave, without
// decoding lines.
bool pclntab_function_at(const struct source *source, uint64_t address, struct symbol *ret);

// The number of functions in the table, and the one at `index`, in order of address.
size_t pclntab_function_count(const struct source *source);
bool pclntab_function(const struct source *source, size_t index, struct symbol *ret);

#endif
