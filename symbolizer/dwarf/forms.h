// How many bytes a value of each DWARF form takes.
#ifndef SYMBOLIZER_DWARF_FORMS_H
#define SYMBOLIZER_DWARF_FORMS_H

#include "symbolizer/dwarf/dwarf_file.h"

#define FORM_SIZE_VARIES UINT32_MAX

// Gives FORM_SIZE_VARIES for an unknown form too.
uint32_t form_size(uint64_t form, struct encoding encoding);

// Passes over one value. An unknown form fails the cursor.
void form_skip(struct cursor *c, uint64_t form, struct encoding encoding);

#endif
