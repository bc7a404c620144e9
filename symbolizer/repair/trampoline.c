#include "base/sort.h"
#include "symbolizer/repair/steps.h"

static bool is_trampoline(const char *name) {
  static const char *const names[] = {
      "__restore_rt", "__restore", "__kernel_rt_sigreturn", "__kernel_sigreturn",
      "_sigtramp",    "sigtramp",  "__sigtramp_siginfo_2",  "__pthread_sighandler",
  };
  for (size_t i = 0; i < ARRAY_SIZE(names); i++)
    if (strcmp(name, names[i]) == 0) return true;
  return false;
}

struct error *drop_signal_trampoline(struct layout *layout) {
  struct profile *profile = layout->profile;
  const uint32_t suspect = profile->origin.shared_second_frame;
  const struct site *site =
      profile->origin.has_shared_second_frame ? layout_site_of(layout, suspect) : NULL;
  if (!site) return NULL;
  struct objfile *file = NULL;
  const struct symbol *symbols = NULL;
  size_t count = 0;
  TRY(binary_symbol_file(site->binary, &file));
  TRY(objfile_symbols(file, &symbols, &count));
  // A handler returns to the trampoline's first byte, and callers have had one taken off.
  const uint64_t address = layout->addresses.items[suspect] + 1 - site->bias;
  const size_t after = count_up_to(symbols, count, sizeof *symbols, address);
  const struct symbol *symbol = after > 0 ? &symbols[after - 1] : NULL;
  if (!symbol || address - symbol->address >= MAX_OF(symbol->size, UINT64_C(1)) ||
      !is_trampoline(symbol->name))
    return NULL;

  bool still_used = false;
  VEC_EACH(sample, &profile->samples) {
    if (sample->depth > 1 && sample->stack[1] == suspect) {
      sample->depth--;
      memmove(&sample->stack[1], &sample->stack[2], (sample->depth - 1) * sizeof *sample->stack);
    }
    for (uint32_t i = 0; i < sample->depth; i++) still_used |= sample->stack[i] == suspect;
  }
  // Its name would be that of the code before the trampoline, so point it at the trampoline.
  if (!still_used) layout->addresses.items[suspect] = ++profile->locations.items[suspect].address;
  layout_note_repair(layout, layout_text(layout, "removed the signal trampoline %s from the stacks",
                                         symbol->name));
  return NULL;
}
