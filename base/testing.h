// cmocka, with the headers that it needs, and checks for errors. For tests only.
#ifndef BASE_TESTING_H
#define BASE_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

// cmocka.h needs the headers above.
#include <cmocka.h>

#include "base/error.h"

// Fails the test with the error's message, unless `call` gives NULL.
#define assert_ok(call)                                                \
  do {                                                                 \
    const struct error *const unexpected = (call);                     \
    if (unexpected != NULL) fail_msg("%s", error_message(unexpected)); \
  } while (0)

#endif
