// The commands. Each prints its own errors.
#ifndef TOOLS_CLI_COMMANDS_H
#define TOOLS_CLI_COMMANDS_H

#include "tools/cli/request.h"

// symbolize, convert and check.
enum exit_status run_profiles(struct request *request);

enum exit_status run_lookup(const struct request *request);

#endif
