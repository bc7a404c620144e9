// Runs a fuzz target once on each of its seeds and kept findings, without libFuzzer.
// The one argument is a file with a path or a shell pattern on each line.
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// cmocka.h needs the headers above.
#include <cmocka.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv);

// The block has the input's exact size, so that ASan sees a read past its end.
static void replay_file(const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  if (!S_ISREG(status.st_mode)) return;
  print_message("%s\n", path);
  const size_t size = (size_t)status.st_size;
  uint8_t *data = malloc(size);
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  assert_int_equal(fread(data, 1, size, file), size);
  assert_int_equal(fclose(file), 0);
  LLVMFuzzerTestOneInput(data, size);
  free(data);
}

static void known_inputs_do_no_harm(void **state) {
  LLVMFuzzerTestOneInput((const uint8_t *)"", 0);
  FILE *list = fopen(*state, "r");
  assert_non_null(list);
  char pattern[FILENAME_MAX];
  while (fgets(pattern, sizeof(pattern), list)) {
    pattern[strcspn(pattern, "\n")] = '\0';
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0) fail_msg("no seed matches \"%s\"", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) replay_file(found.gl_pathv[i]);
    globfree(&found);
  }
  assert_int_equal(fclose(list), 0);
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(known_inputs_do_no_harm, argv[1])};
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  return cmocka_run_group_tests(tests, NULL, NULL);
}
