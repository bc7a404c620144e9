#include "tools/cli/explain.h"

#include <jansson.h>

#include "base/path.h"

enum { WIDEST_NAME = 32 };

// NULL if the member is null.
static const char *text(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

static double number(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

// Rounds down, so that 100% means all.
static double tenths(double percent) { return (double)(int64_t)(percent * 10 + 1e-6) / 10; }

static const char *short_name(const json_t *mapping) {
  const char *file = text(mapping, "file");
  if (!file) return "(no mapping)";
  return file[0] ? path_base_name(file) : "(anonymous)";
}

static void write_list(const json_t *object, const char *key, const char *label,
                       struct buffer *out) {
  const json_t *list = json_object_get(object, key);
  for (size_t i = 0; i < json_array_size(list); i++)
    buffer_printf(out, "%s%s\n", label, json_string_value(json_array_get(list, i)));
}

static void write_sources(const json_t *mapping, struct buffer *out) {
  const json_t *sources = json_object_get(mapping, "sources");
  for (size_t i = 0; i < json_array_size(sources); i++)
    buffer_printf(out, "%s%s", i ? ", " : "", json_string_value(json_array_get(sources, i)));
  if (json_array_size(sources) == 0) buffer_append_string(out, "none");
}

// The rejection that says most: of a file that exists, if there is one.
static const json_t *main_rejection(const json_t *mapping) {
  const json_t *tried = json_object_get(mapping, "tried");
  for (size_t i = 0; i < json_array_size(tried); i++) {
    const char *rejection = text(json_array_get(tried, i), "rejection");
    if (rejection && strcmp(rejection, "no such file") != 0) return json_array_get(tried, i);
  }
  return NULL;
}

static void write_row(const json_t *mapping, int width, struct buffer *out) {
  buffer_printf(out, "  %-*s %5.1f%% %5.1f%%  ", width, short_name(mapping),
                tenths(number(mapping, "weight_percent")),
                tenths(number(mapping, "named_percent")));
  write_sources(mapping, out);
  const char *identity = text(mapping, "identity");
  if (identity && strcmp(identity, "unverified") == 0)
    buffer_append_string(out, " (binary unverified)");
  if (identity && strcmp(identity, "overridden") == 0)
    buffer_append_string(out, " (checks overridden)");
  buffer_append_string(out, "\n");
  write_list(mapping, "notes", "    note: ", out);
  if (!text(mapping, "cause")) return;
  buffer_printf(out, "    warning: %s\n", text(mapping, "cause"));
  const json_t *rejected = main_rejection(mapping);
  if (rejected)
    buffer_printf(out, "      %s: %s\n", text(rejected, "path"), text(rejected, "rejection"));
  buffer_printf(out, "    next: %s\n", text(mapping, "next_step"));
}

static void write_table(const json_t *mappings, struct buffer *out) {
  size_t width = strlen("mapping");
  for (size_t i = 0; i < json_array_size(mappings); i++)
    width =
        MAX_OF(width, MIN_OF(strlen(short_name(json_array_get(mappings, i))), (size_t)WIDEST_NAME));
  if (json_array_size(mappings) > 0)
    buffer_printf(out, "  %-*s frames  named  source\n", (int)width, "mapping");
  for (size_t i = 0; i < json_array_size(mappings); i++)
    write_row(json_array_get(mappings, i), (int)width, out);
}

static void write_field(const json_t *mapping, const char *key, const char *label,
                        struct buffer *out) {
  const char *value = text(mapping, key);
  if (value && value[0]) buffer_printf(out, "    %-10s%s\n", label, value);
}

static void write_in_full(const json_t *mapping, struct buffer *out) {
  const char *file = text(mapping, "file");
  buffer_printf(out, "\n  %s\n", file && file[0] ? file : short_name(mapping));
  if (file)
    buffer_printf(out, "    range:    %s-%s, file offset %s\n", text(mapping, "start"),
                  text(mapping, "limit"), text(mapping, "offset"));
  write_field(mapping, "build_id", "build ID:", out);
  const json_t *tried = json_object_get(mapping, "tried");
  for (size_t i = 0; i < json_array_size(tried); i++) {
    const json_t *attempt = json_array_get(tried, i);
    const char *rejection = text(attempt, "rejection");
    buffer_printf(out, "    %-10s%s (%s)%s%s\n",
                  rejection ? "tried:" : "used:", text(attempt, "path"), text(attempt, "role"),
                  rejection ? ": " : "", rejection ? rejection : "");
  }
  write_field(mapping, "identity", "identity:", out);
  write_field(mapping, "evidence", "evidence:", out);
  if (text(mapping, "bias"))
    buffer_printf(out, "    bias:     %s (%s)\n", text(mapping, "bias"),
                  text(mapping, "bias_from"));
  buffer_append_string(out, "    source:   ");
  write_sources(mapping, out);
  buffer_printf(
      out,
      "\n    named:    %.1f%% by weight, %.0f of %.0f locations; it has %.1f%% of all frames\n",
      tenths(number(mapping, "named_percent")), number(mapping, "named_locations"),
      number(mapping, "locations"), tenths(number(mapping, "weight_percent")));
  write_list(mapping, "notes", "    note:     ", out);
  write_field(mapping, "cause", "cause:", out);
  write_field(mapping, "next_step", "next:", out);
}

struct error *explain(const char *report, const char *output, enum detail detail,
                      struct buffer *ret) {
  json_t *root = json_loads(report, 0, NULL);
  if (!root) return error_no_memory();
  buffer_append_string(ret, text(root, "profile"));
  if (output) buffer_append_string(ret, " -> ");
  if (output) buffer_append_printable(ret, output);
  const double samples = number(root, "samples");
  buffer_printf(ret, ": %s, %.0f sample%s", text(root, "format"), samples, samples == 1 ? "" : "s");
  if (detail != DETAIL_HEADLINE)
    buffer_printf(ret, ", %.1f%% of frames named", tenths(number(root, "named_percent")));
  buffer_append_string(ret, "\n");
  write_list(root, "warnings", "  warning: ", ret);
  write_list(root, "repairs", "  repaired: ", ret);
  const json_t *mappings = json_object_get(root, "mappings");
  if (detail == DETAIL_TABLE) write_table(mappings, ret);
  for (size_t i = 0; detail == DETAIL_FULL && i < json_array_size(mappings); i++)
    write_in_full(json_array_get(mappings, i), ret);
  json_decref(root);
  return buffer_check(ret);
}
