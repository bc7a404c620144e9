// The binaries that are open. A file is on the shelf once, by whatever path it was reached.
#ifndef SYMBOLIZER_SEARCH_SHELF_H
#define SYMBOLIZER_SEARCH_SHELF_H

#include "symbolizer/search/binary_internal.h"

// A name by which a named binary answers to a mapping: its own, that of a copy or a debug file
// that was named too, or the one that a symbolic link leads to.
struct alias {
  const char *path;
  struct candidate candidate;
};

// Zero it, and initialize `grounds`.
struct shelf {
  struct grounds grounds;
  VEC(struct binary *) binaries;
  struct hash_index by_inode;
  VEC(struct candidate) named;  // Every slice of the named binaries.
  VEC(struct alias) aliases;
  const char *arch;  // Or NULL.
  bool no_verify;
};

void shelf_deinit(struct shelf *shelf);

// Gives the binary for `*file`, and takes the file over if it is new.
MUST_CHECK struct error *shelf_add(struct shelf *shelf, struct place place, struct objfile **file,
                                   struct binary **ret);

// Frees the binaries that are neither named nor wanted, after calling `closing` for each.
void shelf_sweep(struct shelf *shelf, void (*closing)(void *context, struct binary *binary),
                 void *context);

// False for a Mach-O of another architecture than the user chose.
bool shelf_allows_arch(const struct shelf *shelf, const struct objfile *file);

// Whether `binary` adds nothing to `other`, being its debug file or, if `is_later`, a copy of it.
bool binary_yields_to(const struct binary *binary, const struct binary *other, bool is_later);

static inline bool binary_is_debug_file(const struct binary *binary) {
  return objfile_info(binary_file(binary))->kind == OBJFILE_DEBUG;
}

// Opens the binaries, debug files and dSYMs that the user named.
MUST_CHECK struct error *shelf_open_named(struct shelf *shelf, const char *const *paths,
                                          size_t count);

// Does the work of catalog_find. The result lies in `arena`.
MUST_CHECK struct error *shelf_find(struct shelf *shelf, struct arena *arena, const char *path,
                                    const char *build_id, struct candidates *ret);

#endif
