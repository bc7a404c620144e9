#ifndef TOOLS_CLI_PRINT_ANSWERS_H
#define TOOLS_CLI_PRINT_ANSWERS_H

#include "symbolizer/profix.h"
#include "tools/cli/request.h"

// Looks the addresses up and prints their frames as addr2line does. Reports a failure itself.
bool print_answers(struct profix *session, const struct request *request, const uint64_t *addresses,
                   size_t count);

#endif
