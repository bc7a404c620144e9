// Chooses among the symbols that share an address.
#ifndef OBJFILE_ALIASES_H
#define OBJFILE_ALIASES_H

#include "objfile/symbol_list.h"

struct alias_choice {
  const struct raw_symbol *best;     // NULL if none of them names code.
  const struct raw_symbol *longest;  // `best`, unless another reaches further.
  bool folded;                       // Whether they are several functions, not one's names.
};

// The choice does not depend on the order of `group`.
struct alias_choice aliases_choose(const struct raw_symbol *group, size_t count, bool linker_folds);

#endif
