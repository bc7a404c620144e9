// Turns a profile's JSON report into text for people. Its strings are already safe to print.
#ifndef TOOLS_CLI_EXPLAIN_H
#define TOOLS_CLI_EXPLAIN_H

#include "base/buffer.h"

enum detail {
  DETAIL_HEADLINE,  // For a conversion, which names nothing.
  DETAIL_TABLE,     // A row for each mapping.
  DETAIL_FULL,      // All that was tried for each.
};

// `output` is where the profile went, or NULL.
MUST_CHECK struct error *explain(const char *report, const char *output, enum detail detail,
                                 struct buffer *ret);

#endif
