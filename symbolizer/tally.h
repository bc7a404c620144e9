// How much of a profile is named, mapping by mapping.
#ifndef SYMBOLIZER_TALLY_H
#define SYMBOLIZER_TALLY_H

#include "symbolizer/fill.h"

// A frame of a stack weighs as much as its sample's value.
struct tally {
  double weight, unnamed_weight;
  size_t locations, named_locations;  // Of those that samples use.
  uint32_t sources;  // A bit for each source_kind. SOURCE_NONE's means the profile's own names.
};

struct tallies {
  VEC(struct tally) of_mappings;
  struct tally unmapped;  // Locations with no mapping or a fake one.
  struct tally total;
};

// Adds the frames of `profile` to the zeroed `*ret`. If all values at `sample_index` are 0, as in
// a heap profile with nothing in use, each sample weighs 1.
MUST_CHECK struct error *tally_profile(const struct profile *profile, const struct query *queries,
                                       size_t sample_index, struct tallies *ret);

void tally_add(struct tally *sum, const struct tally *part);

// From 0 to 1, and 1 only if no frame that has weight lacks a name.
double tally_named_share(const struct tally *tally);

#endif
