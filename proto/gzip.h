// The gzip container of profiles.
#ifndef PROTO_GZIP_H
#define PROTO_GZIP_H

#include "base/buffer.h"

bool gzip_recognize(struct bytes data);

// Appends what the members of `data` hold. If `data` ends early, that is all before the cut, and
// `*truncated` is set. More than LIMIT_PROFILE_BYTES is refused without being stored.
MUST_CHECK struct error *gzip_inflate(struct bytes data, struct buffer *ret, bool *truncated);

// Appends at most the first `size` bytes of what `data` holds, even if it fails after them.
MUST_CHECK struct error *gzip_inflate_prefix(struct bytes data, size_t size, struct buffer *ret);

// Appends one member with no name and no time, so that equal data gives equal bytes.
MUST_CHECK struct error *gzip_deflate(struct bytes data, struct buffer *ret);

#endif
