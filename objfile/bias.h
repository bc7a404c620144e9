// Where a file was loaded. link address = runtime address - bias, modulo 2^64.
#ifndef OBJFILE_BIAS_H
#define OBJFILE_BIAS_H

#include "objfile/objfile.h"

// A range of a process's memory that is said to come from a file.
struct loaded_range {
  uint64_t start, limit;  // Runtime addresses.
  uint64_t offset;        // In the file. May be 0 or a guess where the system gives none.
};

enum range_fit {
  FIT_LOOSE,  // The arithmetic gives a bias, but this file would not be mapped like that.
  FIT_PIECE,  // The range lies within the image, as a split or merged mapping does.
  FIT_EXACT,  // The range is one whole segment (in PE, the image) at some page size.
};

struct bias_candidate {
  uint64_t bias;
  enum range_fit fit;
  const char *basis;  // A static phrase for reports: "PT_LOAD", "__TEXT", "ImageBase".
};

enum { MAX_BIAS_CANDIDATES = 8 };

// Gives the distinct biases under which `range` can come from `file`, most likely first, and
// returns how many. `sampled` holds the lowest and the highest runtime address seen in the range;
// a bias that puts them in code comes first. It is NULL if there are none, and then a range that
// is not code, such as the first PT_LOAD, gives a bias too.
size_t objfile_bias_candidates(const struct objfile *file, struct loaded_range range,
                               const uint64_t sampled[2],
                               struct bias_candidate ret[MAX_BIAS_CANDIDATES]);

// The range that the loader maps, under `bias`, for the code at the link-time `address`: its
// PT_LOAD rounded to pages, __TEXT, or the whole of a PE image. False if that is not code.
bool objfile_loaded_range(const struct objfile *file, uint64_t bias, uint64_t address,
                          struct loaded_range *ret);

// Every bias of this file is a multiple of this: 4 KiB, 16 KiB (arm64 Mach-O) or 64 KiB (PE).
uint64_t objfile_bias_step(const struct objfile *file);

#endif
