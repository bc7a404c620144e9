#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/heap.h"
#include "tools/cli/help.h"

static enum exit_status print_about(const struct request *request) {
  CLEANUP(buffer_deinit) struct buffer text = {0};
  if (request->given[OPTION_HELP]) {
    help_write(request->command, &text);
  } else {
    buffer_append_string(&text, "profix " PROFIX_VERSION "\n");
  }
  return console_failed(console_output(buffer_bytes(&text))) ? EXIT_FAILED : EXIT_WRITTEN;
}

static enum exit_status run(struct request *request) {
  if (request->given[OPTION_HELP] || request->given[OPTION_VERSION]) return print_about(request);
  return request->command == COMMAND_LOOKUP ? run_lookup(request) : run_profiles(request);
}

// `bazel run` starts a program in its runfiles, and says where the user is. A profix that some
// other program under `bazel run` starts inherits the variable, but must stay where it was put.
static struct error *return_to_users_folder(void) {
  const char *folder = getenv("BUILD_WORKING_DIRECTORY");
  if (!folder) return NULL;
  char *here = getcwd(NULL, 0);
  const bool in_own_runfiles = here && strstr(here, "/profix.runfiles/");
  free(here);
  return in_own_runfiles && chdir(folder) != 0 ? error_errno("cannot enter %s", folder) : NULL;
}

int main(int argc, char **argv) {
  heap_prefer_huge_pages();
  // A closed pipe ends the run quietly; a file size limit is an error like a full disk.
  (void)signal(SIGPIPE, SIG_DFL);
  (void)signal(SIGXFSZ, SIG_IGN);
  if (console_failed(return_to_users_folder())) return EXIT_FAILED;

  CLEANUP(request_deinit) struct request request = {0};
  CLEANUP(error_freep) struct error *misuse = request_parse(argc, argv, &request);
  if (misuse) {
    console_say("%s; see profix --help", error_message(misuse));
    return EXIT_USAGE;
  }
  return (int)run(&request);
}
