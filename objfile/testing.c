#include "objfile/testing.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/sort.h"

void expect_ok(struct error *err) {
  if (err) fail_msg("%s", error_message(err));
}

void expect_error(const char *name, struct error *err, const char *part) {
  if (!err || !strstr(error_message(err), part))
    fail_msg("%s: got \"%s\", want \"%s\"", name, err ? error_message(err) : "no error", part);
  error_free(err);
}

struct objfile *open_fixture(const char *name, uint32_t slice) {
  char path[128];
  snprintf(path, sizeof path, FIXTURES "%s", name);
  struct objfile *file = NULL;
  expect_ok(error_wrap(objfile_open(path, slice, &file), "%s", name));
  return file;
}

void read_fixture(const char *name, struct buffer *ret) {
  char path[128];
  snprintf(path, sizeof path, FIXTURES "%s", name);
  CLEANUP(mapped_file_close) struct mapped_file file = {0};
  expect_ok(mapped_file_open(path, &file));
  buffer_append(ret, file.bytes.data, file.bytes.size);
}

static bool read_fact(FILE *facts, struct fact *ret) {
  char first[20], second[20];
  if (fscanf(facts, "%31s %15s %19s %19s %63s", ret->file, ret->kind, first, second, ret->text) !=
      5)
    return false;
  ret->first = strtoull(first, NULL, 16);
  ret->second = strtoull(second, NULL, 16);
  return true;
}

static FILE *open_facts(void) {
  FILE *facts = fopen(FIXTURES "facts.txt", "r");
  assert_non_null(facts);
  return facts;
}

void for_each_fact(const char *kind, void (*check)(struct objfile *file, const struct fact *fact)) {
  FILE *facts = open_facts();
  size_t count = 0;
  for (struct fact fact; read_fact(facts, &fact);) {
    if (strcmp(fact.kind, kind) != 0) continue;
    CLEANUP(objfile_closep) struct objfile *file = open_fixture(fact.file, 0);
    check(file, &fact);
    count++;
  }
  fclose(facts);
  assert_true(count > 0);
}

struct fact find_fact(const char *file, const char *kind, const char *text) {
  FILE *facts = open_facts();
  struct fact fact = {0};
  bool found = false;
  while (!found && read_fact(facts, &fact))
    found = strcmp(fact.file, file) == 0 && strcmp(fact.kind, kind) == 0 &&
            (!text || strcmp(fact.text, text) == 0);
  fclose(facts);
  if (!found) fail_msg("no %s is recorded for %s", kind, file);
  return fact;
}

const struct symbol *symbol_at(struct objfile *file, uint64_t address) {
  const struct symbol *symbols = NULL;
  size_t count = 0;
  expect_ok(objfile_symbols(file, &symbols, &count));
  count = count_up_to(symbols, count, sizeof *symbols, address);
  return count > 0 && address - symbols[count - 1].address < symbols[count - 1].size
             ? &symbols[count - 1]
             : NULL;
}
