// Makes mappings of a profile's map section, and places the locations in them as pprof does.
#include "base/sort.h"
#include "proto/legacy/reader.h"
#include "proto/maps/memory_map.h"

bool is_map_marker(struct bytes line) {
  return text_contains(line, "MAPPED_LIBRARIES:") || text_contains(line, "--- Memory map: ---");
}

// Undoes what moving a program's code to huge pages does to the first mappings.
static void tidy_main_mapping(struct profile *profile) {
  enum { USUAL_PROGRAM_START = 0x400000 };
  struct mapping *first = profile->mappings.items;
  if (profile->mappings.count > 1 && first[0].limit == first[1].start &&
      string_starts_with(profile_string(profile, first->file), "/anon_hugepage"))
    profile_remove_mapping(profile, 0);
  if (profile->mappings.count > 0 && first->start - first->offset == USUAL_PROGRAM_START) {
    first->start = USUAL_PROGRAM_START;
    first->offset = 0;
  }
}

struct error *reader_read_map(struct reader *reader) {
  struct profile *profile = reader->profile;
  CLEANUP(memory_map_deinit) struct memory_map map = {0};
  TRY(reader_stop_at_second_profile(reader));
  TRY(memory_map_parse_section(&reader->lines, &map));
  VEC_EACH(region, &map.regions) {
    struct mapping mapping = {.start = region->start, .limit = region->limit};
    mapping.offset = region->offset;
    mapping.file = profile_intern(profile, region->path);
    mapping.build_id = profile_intern(profile, region->build_id);
    TRY(VEC_PUSH(&profile->mappings, mapping));
  }
  tidy_main_mapping(profile);
  if (map.cut) {
    profile->origin.truncated = true;
  } else if (map.damaged_line != 0) {
    profile_warn(profile, "line %zu%s is not a whole row of a memory map and was left out",
                 map.damaged_line, reader->in_binary_tail ? " after the records" : "");
  }
  return NULL;
}

struct error *reader_find_map(struct reader *reader, struct bytes line) {
  const size_t offset = (size_t)(line.data - reader->data.data);
  reader->lines.rest = bytes_from(reader->data, offset);
  reader->lines.number--;
  TRY(reader_stop_at_second_profile(reader));
  while (lines_next(&reader->lines, &line))
    if (is_map_marker(line)) return reader_read_map(reader);
  return NULL;
}

// The locations that have no mapping yet, by address. Mappings may overlap, so each claims what
// is left in its range, and `next` leads past the entries that are taken.
struct orphan {
  uint64_t address;
  uint32_t location, next;
};
typedef VEC(struct orphan) orphan_list;

static size_t next_unclaimed(orphan_list *orphans, size_t position) {
  struct orphan *all = orphans->items;
  while (position < orphans->count && all[position].next != position) {
    const uint32_t next = all[position].next;
    if (next < orphans->count) all[position].next = all[next].next;
    position = next;
  }
  return position;
}

// Gives `mapping` the orphans from `first` to `last`, both included. False if there are none.
static bool claim(struct profile *profile, orphan_list *orphans, size_t mapping, uint64_t first,
                  uint64_t last) {
  bool claimed = false;
  size_t at = count_below(orphans->items, orphans->count, sizeof(struct orphan), first);
  while ((at = next_unclaimed(orphans, at)) < orphans->count &&
         orphans->items[at].address <= last) {
    profile->locations.items[orphans->items[at].location].mapping = (uint32_t)mapping;
    orphans->items[at].next++;
    claimed = true;
  }
  return claimed;
}

static struct error *list_orphans(const struct profile *profile, orphan_list *ret) {
  for (uint32_t i = 0; i < profile->locations.count; i++) {
    const uint64_t address = profile->locations.items[i].address;
    if (address != 0) TRY(VEC_PUSH(ret, (struct orphan){.address = address, .location = i}));
  }
  TRY(sort_by_key(ret->items, ret->count, sizeof(struct orphan)));
  for (uint32_t i = 0; i < ret->count; i++) ret->items[i].next = i;
  return NULL;
}

struct error *profile_attach_mappings(struct profile *profile) {
  CLEANUP(vec_deinit) orphan_list orphans = {0};
  TRY(list_orphans(profile, &orphans));
  const size_t count = profile->mappings.count;
  for (size_t i = 0; i < count; i++) {
    const struct mapping *mapping = &profile->mappings.items[i];
    (void)claim(profile, &orphans, i, mapping->start, mapping->limit - 1);
  }
  // Some maps leave out the first part of a file that is mapped in pieces.
  for (size_t i = 0; i < count; i++) {
    struct mapping *mapping = &profile->mappings.items[i];
    if (mapping->offset == 0 || mapping->offset > mapping->start ||
        !claim(profile, &orphans, i, mapping->start - mapping->offset, mapping->start - 1))
      continue;
    mapping->start -= mapping->offset;
    mapping->offset = 0;
  }
  if (!claim(profile, &orphans, count, 0, UINT64_MAX)) return NULL;
  return VEC_PUSH(&profile->mappings, (struct mapping){.limit = UINT64_MAX});
}
