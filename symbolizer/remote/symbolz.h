// Names from a running program's /debug/pprof/symbol.
#ifndef SYMBOLIZER_REMOTE_SYMBOLZ_H
#define SYMBOLIZER_REMOTE_SYMBOLZ_H

#include "symbolizer/source.h"

// Loads libcurl. The source takes runtime addresses. Its look-up fails on a time-out or a server
// error, but keeps the answers that it got; callers report that as a warning.
MUST_CHECK struct error *symbolz_open(const char *url, struct source **ret);

#endif
