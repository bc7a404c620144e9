// Paths as text. Recorded paths come from any host, so both separators count in them.
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include "base/arena.h"

// What follows the last `/` or `\`.
const char *path_base_name(const char *path);

// Whether `path` starts with a separator or a drive letter.
bool path_is_absolute(const char *path);

// These give NULL only when memory runs out.

// The folder of the local `path`: "." if it has none.
MUST_CHECK char *path_folder(struct arena *arena, const char *path);

// `folder` and `name` with one `/` between them.
MUST_CHECK char *path_join(struct arena *arena, const char *folder, const char *name);

#endif
