#include "proto/legacy/legacy.h"

#include "proto/legacy/reader.h"

// Java's contention profiles begin like the others, so they are tried first.
static const struct dialect *const dialects[] = {
    &cpu_dialect,        &heap_dialect,         &jemalloc_dialect,
    &go_count_dialect,   &go_traceback_dialect, &java_dialect,
    &contention_dialect, &threadz_dialect,      &symbol_file_dialect,
};

// A comment, a server's "%warn" line, or the shell prompt that was copied with the text.
static bool is_preamble(struct bytes line) {
  return line.data[0] == '#' || line.data[0] == '%' || text_contains(line, "$ ");
}

// `line` is the first line of `lines`.
static const struct dialect *dialect_of(struct bytes line, struct lines lines) {
  for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
    if (dialects[i]->recognize(line, lines)) return dialects[i];
  return NULL;
}

// Leaves `lines` before the header. If there is none, it gives NULL and stops after the line that
// should have been one.
static const struct dialect *find_dialect(struct lines *lines) {
  struct bytes line;
  for (struct lines before = *lines; lines_next(lines, &line); before = *lines) {
    const struct dialect *dialect = dialect_of(line, before);
    if (dialect) *lines = before;
    if (dialect || !is_preamble(line)) return dialect;
  }
  return NULL;
}

bool legacy_recognize(struct bytes data) {
  struct lines lines = lines_of(data);
  return find_dialect(&lines) != NULL;
}

struct error *reader_parse_dialect(struct reader *reader) {
  const struct dialect *dialect = find_dialect(&reader->lines);
  if (!dialect)
    return reader_expected(reader, "the header of a CPU, heap, contention or thread profile");
  struct lines ahead = reader->lines;
  struct bytes header;
  if (dialect != &cpu_dialect && lines_next(&ahead, &header) && text_contains(header, " 0x"))
    return error_new("line %zu: expected a newline between the header and the records",
                     ahead.number);
  return dialect->parse(reader);
}

struct error *reader_refuse_second_profile(const struct reader *reader) {
  struct lines lines = reader->lines;
  struct bytes line;
  for (struct lines before = lines; lines_next(&lines, &line); before = lines) {
    if (dialect_of(line, before))
      return error_new("byte %zu: expected one profile, but another begins here; split the file",
                       (size_t)(line.data - reader->data.data));
  }
  return NULL;
}

static void reader_deinit(struct reader *reader) {
  vec_deinit(&reader->stack);
  hash_index_deinit(&reader->locations);
}

static void report_ending(struct reader *reader) {
  struct profile *profile = reader->profile;
  if (!profile->origin.truncated) {
    if (reader->last_record_doubtful)
      profile_warn(profile, "the last record may be cut short: nothing after it shows its end");
    return;
  }
  if (reader->last_record_doubtful && profile->samples.count > 0) {
    profile->samples.count--;
    reader->has_unused_locations = true;
  }
  const size_t records = profile->samples.count - reader->split_samples;
  profile_warn(profile, "the profile is cut short; kept %zu whole record%s", records,
               records == 1 ? "" : "s");
}

// A symbol file names its program, even if it has no map.
static void name_only_mapping(const struct reader *reader) {
  struct profile *profile = reader->profile;
  if (profile->mappings.count == 1 && mapping_is_fake(profile->mappings.items))
    profile->mappings.items->file = reader->program;
}

struct error *legacy_parse(struct bytes data, struct profile *profile) {
  CLEANUP(reader_deinit)
  struct reader reader = {.profile = profile, .data = data, .lines = lines_of(data)};
  profile->origin.legacy = true;
  TRY(reader_parse_dialect(&reader));
  report_ending(&reader);
  TRY(reader_drop_unused_locations(&reader));
  TRY(profile_attach_mappings(profile));
  name_only_mapping(&reader);
  TRY(profile_update_flags(profile));
  return profile_check(profile);
}
