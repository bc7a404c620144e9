// Loads a library at run time, so that a run which does not ask for it need not have it.
#ifndef SYMBOLIZER_REMOTE_SHARED_LIBRARY_H
#define SYMBOLIZER_REMOTE_SHARED_LIBRARY_H

#include "base/error.h"

struct import {
  const char *name;
  void *slot;  // The address of the function pointer to set.
};

// Loads `soname` and sets every slot. The library stays loaded until the process ends, since TLS
// libraries and their threads do not survive unloading.
MUST_CHECK struct error *shared_library_load(const char *soname, const struct import *imports,
                                             size_t count);

#endif
