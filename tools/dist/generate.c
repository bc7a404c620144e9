// Prints the manual or a completion script: generate man|markdown|bash|zsh
#include <stdio.h>

#include "tools/dist/writers.h"

void append_escaped(struct buffer *out, const char *text, const char *special) {
  for (; *text; text++) buffer_printf(out, strchr(special, *text) ? "\\%c" : "%c", *text);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*write)(struct buffer *out);
  } writers[] = {
      {"man", write_man_page},
      {"markdown", write_markdown},
      {"bash", write_bash_completion},
      {"zsh", write_zsh_completion},
  };
  for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(writers); i++) {
    if (strcmp(argv[1], writers[i].name) != 0) continue;
    CLEANUP(buffer_deinit) struct buffer text = {0};
    writers[i].write(&text);
    return fputs(buffer_string(&text), stdout) == EOF || fflush(stdout) != 0 || text.failed;
  }
  fputs("usage: generate man|markdown|bash|zsh\n", stderr);
  return 2;
}
