// Static libraries, with the long names of both GNU and BSD ar.
#ifndef OBJFILE_ARCHIVE_H
#define OBJFILE_ARCHIVE_H

#include "base/bytes.h"
#include "base/error.h"

struct archive_member {
  struct bytes contents;
  int64_t modified_seconds;
};

bool archive_recognize(struct bytes prefix);

// Finds the first member called `name`.
MUST_CHECK struct error *archive_find(struct bytes archive, const char *name,
                                      struct archive_member *ret);

#endif
