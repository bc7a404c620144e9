#include "tools/cli/report_file.h"

#include <jansson.h>
#include <sys/mman.h>

#include "base/buffer.h"
#include "tools/cli/outputs.h"

struct error *report_file_init(struct report_file *file) {
  file->spool = tmpfile();
  if (file->spool && fputs("{\"profiles\": [", file->spool) >= 0) return NULL;
  return error_errno("cannot start the report");
}

void report_file_deinit(struct report_file *file) {
  if (file->spool) (void)fclose(file->spool);
}

static bool set_text(json_t *object, const char *key, const char *raw) {
  CLEANUP(buffer_deinit) struct buffer text = {0};
  if (raw) buffer_append_printable(&text, raw);
  json_t *value = raw ? json_string(buffer_string(&text)) : json_null();
  return json_object_set_new(object, key, value) == 0 && !text.failed;
}

struct error *report_file_add(struct report_file *file, const char *profile, const char *report,
                              const char *output, const char *failure) {
  if (!file->spool) return NULL;
  json_t *entry = report ? json_loads(report, 0, NULL) : json_object();
  const bool added = set_text(entry, "profile", profile) && set_text(entry, "output", output) &&
                     set_text(entry, "error", failure) &&
                     fputs(file->count++ ? ",\n" : "\n", file->spool) >= 0 &&
                     json_dumpf(entry, file->spool, JSON_INDENT(2) | JSON_REAL_PRECISION(5)) == 0;
  json_decref(entry);
  return added ? NULL : error_errno("cannot add to the report");
}

struct error *report_file_write(struct report_file *file, const char *path) {
  if (!file->spool) return NULL;
  if (fputs("\n]}\n", file->spool) < 0 || fflush(file->spool) != 0)
    return error_errno("cannot finish the report");
  const size_t size = (size_t)ftell(file->spool);
  void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file->spool), 0);
  if (data == MAP_FAILED) return error_errno("cannot finish the report");
  struct error *err = output_write_bytes(path, (struct bytes){data, size}, false);
  munmap(data, size);
  return err;
}
