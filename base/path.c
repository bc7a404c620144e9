#include "base/path.h"

#include <ctype.h>

static bool is_separator(char c) { return c == '/' || c == '\\'; }

const char *path_base_name(const char *path) {
  const char *name = path + strlen(path);
  while (name > path && !is_separator(name[-1])) name--;
  return name;
}

bool path_is_absolute(const char *path) {
  return is_separator(path[0]) ||
         (isalpha((unsigned char)path[0]) && path[1] == ':' && is_separator(path[2]));
}

char *path_folder(struct arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash) return arena_strdup(arena, ".");
  return arena_copy(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

char *path_join(struct arena *arena, const char *folder, const char *name) {
  while (*name == '/') name++;
  return arena_printf(arena, "%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", name);
}
