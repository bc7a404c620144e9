// Errors as values. A function that can fail returns NULL or an error that the caller then owns.
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stddef.h>

#include "base/attributes.h"

struct error;

#define NEW_ERROR MUST_CHECK __attribute__((returns_nonnull))

NEW_ERROR PRINTF_LIKE(1) struct error *error_new(const char *format, ...);

// As error_new, followed by ": " and the text for the current errno.
NEW_ERROR PRINTF_LIKE(1) struct error *error_errno(const char *format, ...);

// Allocates nothing, and is freed like any other error.
NEW_ERROR struct error *error_no_memory(void);

// Takes over `cause` and puts "CONTEXT: " before its message. NULL stays NULL.
MUST_CHECK PRINTF_LIKE(2) struct error *error_wrap(struct error *cause, const char *format, ...);

// Valid until the error is freed.
const char *error_message(const struct error *err);

void error_free(struct error *err);    // Accepts NULL.
void error_freep(struct error **err);  // For CLEANUP.

// Returns from the enclosing function if `call` fails.
#define TRY(call)                            \
  do {                                       \
    struct error *const try_error = (call);  \
    if (try_error != NULL) return try_error; \
  } while (0)

#endif
