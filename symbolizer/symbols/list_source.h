// The source behind a symbol table, a perf map and kallsyms, and what reading the last two shares.
#ifndef SYMBOLIZER_SYMBOLS_LIST_SOURCE_H
#define SYMBOLIZER_SYMBOLS_LIST_SOURCE_H

#include "symbolizer/symbols/symbol_source.h"

struct list_source {
  struct source source;
  enum source_kind kind;
  struct objfile *file;        // If NULL, the symbols are those below.
  VEC(struct symbol) symbols;  // By address, and none overlapping.
  struct arena arena;
};

// A copy of a text, which is cut into lines in place.
struct lines {
  char *next, *end;
  size_t number;  // Of the last line given, from 1.
};

// The next line that is not blank, without the spaces around it, or NULL.
char *list_next_line(struct lines *lines);

// Reads a hexadecimal number, with or without "0x", and the spaces that must follow it.
bool line_take_hex(char **line, uint64_t *ret);

// Makes a source whose symbols `parse` finds in `text`. Lines live as long as the source.
MUST_CHECK struct error *list_source_parse(struct bytes text, enum source_kind kind,
                                           struct error *(*parse)(struct lines *lines,
                                                                  struct list_source *ret),
                                           struct source **ret);

#endif
