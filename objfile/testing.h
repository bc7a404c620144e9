// For this package's tests: the fixtures, and what other tools say of them.
#ifndef OBJFILE_TESTING_H
#define OBJFILE_TESTING_H

// cmocka.h needs these first.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
// clang-format off
#include <cmocka.h>
// clang-format on

#include "objfile/objfile.h"

#define FIXTURES "testdata/objfile/"

// A line of facts.txt. testdata/objfile/record.py says what the fields mean for each kind.
struct fact {
  char file[32], kind[16];
  uint64_t first, second;
  char text[64];
};

// Calls `check` for each fact of `kind`, with its file open. Fails if there are none.
void for_each_fact(const char *kind, void (*check)(struct objfile *file, const struct fact *fact));

// The fact about `file` that has this kind and, unless that is NULL, this text.
struct fact find_fact(const char *file, const char *kind, const char *text);

// These fail the test instead of giving an error.
void expect_ok(struct error *err);
struct objfile *open_fixture(const char *name, uint32_t slice);
void read_fixture(const char *name, struct buffer *ret);

// Frees `err`, which must hold `part`.
void expect_error(const char *name, struct error *err, const char *part);

// The symbol that holds `address`, or NULL.
const struct symbol *symbol_at(struct objfile *file, uint64_t address);

#endif
