#include "proto/io.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/limits.h"
#include "proto/codec.h"
#include "proto/gzip.h"
#include "proto/legacy/legacy.h"
#include "proto/wire.h"

enum { SEAMS_TO_TRY = 8 };

void profile_list_deinit(struct profile_list *list) {
  VEC_EACH(part, &list->parts) profile_deinit(part);
  vec_deinit(&list->parts);
}

static struct bytes prefix_of(struct bytes data) {
  return (struct bytes){data.data, MIN_OF(data.size, (size_t)PROFILE_PREFIX_SIZE)};
}

static bool recognize_inflated(struct bytes data) {
  return wire_recognize(data) || legacy_recognize(prefix_of(data));
}

bool profile_recognize(struct bytes prefix) {
  if (!gzip_recognize(prefix)) return recognize_inflated(prefix);
  CLEANUP(buffer_deinit) struct buffer inflated = {0};
  error_free(gzip_inflate_prefix(prefix, PROFILE_PREFIX_SIZE, &inflated));
  return recognize_inflated(buffer_bytes(&inflated));
}

// Says what a file is that people take for a profile.
static struct error *not_a_profile(struct bytes data) {
  static const struct {
    const char *start, *what;
  } kinds[] = {
      {"PERFILE2", "a perf.data file; turn it into a profile with perf_to_profile"},
      {"2ELIFREP", "a perf.data file; turn it into a profile with perf_to_profile"},
      {"<!doctype html", "an HTML page, perhaps a server's error page"},
      {"<html", "an HTML page, perhaps a server's error page"},
      {"<head", "an HTML page, perhaps a server's error page"},
      {"<a href", "an HTML page, perhaps a server's redirect"},
      {"<?xml", "an XML document"},
      {"{", "a JSON document"},
      {"404 page not found", "a server's error message"},
      {"Could not enable CPU profiling", "a server's error message"},
      {"go 1.", "a Go execution trace"},
      {"FLR", "a Java Flight Recorder file"},
      {"PK\x03\x04", "a zip archive; unpack it first"},
      {"\x28\xb5\x2f\xfd", "zstd data; unpack it first"},
      {"\xfd"
       "7zXZ",
       "xz data; unpack it first"},
      {"\x1f\x8b", "gzipped twice; unpack it first"},
  };
  if (data.size == 0) return error_new("is empty");
  if (bytes_start_with(data, "\xef\xbb\xbf")) data = bytes_from(data, 3);
  while (data.size > 0 && isspace(data.data[0])) data = bytes_from(data, 1);
  for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
    const size_t length = strlen(kinds[i].start);
    if (length <= data.size && strncasecmp((const char *)data.data, kinds[i].start, length) == 0)
      return error_new("is not a profile: it is %s", kinds[i].what);
  }
  return error_new("is not a profile in any known format");
}

typedef struct error *parser(struct bytes data, struct profile *profile);

static struct error *add_part(parser *parse, struct bytes data, struct profile_list *list) {
  if (list->parts.count == LIMIT_CONCATENATED_PROFILES)
    return error_new("is past the limit of %d profiles in a file", LIMIT_CONCATENATED_PROFILES);
  struct profile part;
  struct error *err = profile_init(&part);
  if (!err) err = parse(data, &part);
  if (!err) err = profile_check(&part);
  if (!err) err = VEC_PUSH(&list->parts, part);
  if (err) profile_deinit(&part);
  return err;
}

static struct error *blame_part(struct error *err, const struct profile_list *list) {
  if (list->parts.count == 0) return err;
  return error_wrap(err, "holds several profiles; number %zu", list->parts.count + 1);
}

static struct error *read_legacy(struct bytes data, bool cut, struct profile_list *ret) {
  struct profile *last = NULL;
  do {
    TRY(blame_part(add_part(legacy_parse, data, ret), ret));
    last = &ret->parts.items[ret->parts.count - 1];
    data = bytes_from(data, data.size - last->origin.unread);
  } while (data.size > 0);
  if (cut && !last->origin.truncated)
    profile_warn(last, "the gzip data is cut short; kept %zu whole records", last->samples.count);
  last->origin.truncated |= cut;
  return NULL;
}

// Stray strings alone would pass for a profile.
static struct error *decode_one_of_several(struct bytes data, struct profile *profile) {
  TRY(profile_decode(data, profile));
  return profile->sample_types.count > 0 ? NULL : error_new("has no sample types");
}

// Protobuf reads concatenated messages as one, and a profile's IDs and strings then clash. So each
// place where another may begin is tried, before the rest is taken as a whole.
static struct error *read_protobuf(struct bytes data, struct profile_list *ret) {
  TRY(wire_check(data));
  while (data.size > 0) {
    size_t end = 0;
    struct error *err = NULL;
    for (uint32_t tries = 0; end < data.size && (tries == 0 || err); tries++) {
      error_free(err);
      end = tries < SEAMS_TO_TRY ? wire_next_seam(data, end) : data.size;
      const bool alone = ret->parts.count == 0 && end == data.size;
      err =
          add_part(alone ? profile_decode : decode_one_of_several, bytes_slice(data, 0, end), ret);
    }
    TRY(blame_part(err, ret));
    data = bytes_from(data, end);
  }
  return NULL;
}

static struct error *read_inflated(struct bytes data, bool cut, struct profile_list *ret) {
  const bool is_protobuf = wire_recognize(data);
  if (!is_protobuf && legacy_recognize(prefix_of(data))) return read_legacy(data, cut, ret);
  if (cut) return error_new("is truncated: the gzip data ends early");
  if (!is_protobuf) return not_a_profile(data);

  struct error *err = read_protobuf(data, ret);
  if (!err || ret->parts.count == 0) return err;
  // A string table may hold a second "", which looks like the start of another profile.
  profile_list_deinit(ret);
  CLEANUP(error_freep) struct error *as_one = add_part(profile_decode, data, ret);
  if (as_one) return err;
  error_free(err);
  return NULL;
}

struct error *profile_read(struct bytes data, struct profile_list *ret) {
  if (!gzip_recognize(data)) return read_inflated(data, false, ret);
  CLEANUP(buffer_deinit) struct buffer inflated = {0};
  // What is no profile is not worth inflating.
  TRY(gzip_inflate_prefix(data, PROFILE_PREFIX_SIZE, &inflated));
  if (inflated.size == PROFILE_PREFIX_SIZE && !recognize_inflated(buffer_bytes(&inflated)))
    return not_a_profile(buffer_bytes(&inflated));
  inflated.size = 0;
  bool cut = false;
  TRY(gzip_inflate(data, &inflated, &cut));
  return read_inflated(buffer_bytes(&inflated), cut, ret);
}

struct error *profile_write(const struct profile *profile, struct buffer *ret) {
  CLEANUP(buffer_deinit) struct buffer message = {0};
  TRY(profile_encode(profile, &message));
  if (message.size > LIMIT_PROFILE_BYTES)
    return error_new("would be larger than the limit of %" PRIu64 " bytes", LIMIT_PROFILE_BYTES);
  return gzip_deflate(buffer_bytes(&message), ret);
}
