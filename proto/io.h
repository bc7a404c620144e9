// Profiles as files hold them: in any format, gzipped or not, and at times several in a row.
#ifndef PROTO_IO_H
#define PROTO_IO_H

#include "base/buffer.h"
#include "proto/profile.h"

// A zeroed list is empty.
struct profile_list {
  VEC(struct profile) parts;
};
void profile_list_deinit(struct profile_list *list);

enum { PROFILE_PREFIX_SIZE = 64 << 10 };

// Whether a file that starts with `prefix` is meant as a profile.
bool profile_recognize(struct bytes prefix);

// Reads at least one profile; more if they were concatenated. An error is worded to follow the
// file's name: "is empty", "is an HTML page, not a profile".
MUST_CHECK struct error *profile_read(struct bytes data, struct profile_list *ret);

// Appends gzipped profile.proto.
MUST_CHECK struct error *profile_write(const struct profile *profile, struct buffer *ret);

#endif
