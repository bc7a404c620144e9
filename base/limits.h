// What profix refuses, set far above real use. docs/limits.md lists these for users.
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include <stdint.h>

// A profile or memory map, after inflating. It is also protobuf's own limit for a message.
#define LIMIT_PROFILE_BYTES ((UINT64_C(2) << 30) - 1)

// One section of a binary, after inflating.
#define LIMIT_SECTION_BYTES (UINT64_C(16) << 30)

// Frames in the inline chain of one address.
#define LIMIT_INLINE_DEPTH 1024

#define LIMIT_JOBS 256

#endif
