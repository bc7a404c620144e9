// Gathers the reports of a run for --report. They wait on disk, so that memory stays bounded.
#ifndef TOOLS_CLI_REPORT_FILE_H
#define TOOLS_CLI_REPORT_FILE_H

#include <stdio.h>

#include "base/error.h"

// A zeroed one takes reports and drops them.
struct report_file {
  FILE *spool;
  size_t count;
};

MUST_CHECK struct error *report_file_init(struct report_file *file);
void report_file_deinit(struct report_file *file);

// `report` is NULL if the profile could not be read, and `output` if nothing was written.
// `failure` may be NULL.
MUST_CHECK struct error *report_file_add(struct report_file *file, const char *profile,
                                         const char *report, const char *output,
                                         const char *failure);

MUST_CHECK struct error *report_file_write(struct report_file *file, const char *path);

#endif
