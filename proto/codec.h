// Between a profile and the bytes of one uncompressed profile.proto message.
#ifndef PROTO_CODEC_H
#define PROTO_CODEC_H

#include "base/buffer.h"
#include "proto/profile.h"

// Fills the freshly initialized `profile`, and refuses what pprof would. Nothing in it points
// into `data`.
MUST_CHECK struct error *profile_decode(struct bytes data, struct profile *profile);

// Appends the message. Mappings and locations keep their IDs unless there are new ones among them.
MUST_CHECK struct error *profile_encode(const struct profile *profile, struct buffer *ret);

#endif
