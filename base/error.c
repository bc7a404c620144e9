#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct error {
  const char *message;  // Lies just after the struct, in the same allocation.
};

static const struct error no_memory = {"out of memory"};

struct error *error_no_memory(void) {
  return (struct error *)&no_memory;
}

static struct error *error_format(const char *cause, const char *format, va_list args) {
  char *text = NULL;
  const int length = vasprintf(&text, format, args);
  if (length < 0) return error_no_memory();
  const size_t size = (size_t)length + (cause ? strlen(cause) + 2 : 0) + 1;
  struct error *err = malloc(sizeof *err + size);
  if (err) {
    char *message = (char *)(err + 1);
    (void)snprintf(message, size, "%s%s%s", text, cause ? ": " : "", cause ? cause : "");
    err->message = message;
  }
  free(text);
  return err ? err : error_no_memory();
}

struct error *error_new(const char *format, ...) {
  va_list args;
  va_start(args, format);
  struct error *err = error_format(NULL, format, args);
  va_end(args);
  return err;
}

struct error *error_errno(const char *format, ...) {
  char storage[128];
  const char *cause = strerror_r(errno, storage, sizeof storage);
  va_list args;
  va_start(args, format);
  struct error *err = error_format(cause, format, args);
  va_end(args);
  return err;
}

struct error *error_wrap(struct error *cause, const char *format, ...) {
  if (!cause) return NULL;
  va_list args;
  va_start(args, format);
  struct error *err = error_format(cause->message, format, args);
  va_end(args);
  error_free(cause);
  return err;
}

const char *error_message(const struct error *err) { return err->message; }

void error_free(struct error *err) {
  if (err != &no_memory) free(err);
}

void error_freep(struct error **err) { error_free(*err); }
