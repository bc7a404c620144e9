#include "symbolizer/remote/shared_library.h"

#include <dlfcn.h>
#include <string.h>

struct error *shared_library_load(const char *soname, const struct import *imports, size_t count) {
  void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
  if (!library) return error_new("cannot load %s", dlerror());
  for (size_t i = 0; i < count; i++) {
    void *function = dlsym(library, imports[i].name);
    if (!function) return error_new("%s has no %s", soname, imports[i].name);
    memcpy(imports[i].slot, (const void *)&function, sizeof function);
  }
  return NULL;
}
