#include "symbolizer/repair/trial.h"

#include <inttypes.h>

#include "base/path.h"

#define KERNEL_PREFIX "[kernel.kallsyms]"
#define GIVE_MAPS "give --maps or --load-address"

struct option {
  struct bias_candidate at;
  bool unbiased;
  bool certain;  // It does not rest on how the mapping fits the file.
};

struct options {
  struct option items[2 * MAX_BIAS_CANDIDATES];
  size_t count;
};

// One file being tried.
struct hearing {
  struct layout *layout;
  const struct candidate *candidate;
  struct objfile *file;
  struct witnesses witnesses;
};

static struct hearing open_hearing(struct layout *layout, const struct candidate *candidate,
                                   const uint32_t *locations, size_t count, bool all_inside) {
  return (struct hearing){layout,
                          candidate,
                          binary_file(candidate->binary),
                          {locations, count, all_inside, .distrust_names = layout->options->force}};
}

static void offer(struct options *options, struct option option) {
  for (size_t i = 0; i < options->count; i++)
    if (options->items[i].at.bias == option.at.bias) return;
  if (options->count < ARRAY_SIZE(options->items)) options->items[options->count++] = option;
}

static size_t count_in_code(const struct hearing *h, uint64_t bias) {
  size_t count = 0;
  for (size_t i = 0; i < h->witnesses.count; i++)
    count += objfile_is_code(h->file, h->layout->addresses.items[h->witnesses.locations[i]] - bias);
  return count;
}

static void offer_if_all_code(const struct hearing *h, struct options *options, uint64_t bias,
                              const char *basis) {
  if (count_in_code(h, bias) == h->witnesses.count)
    offer(options, (struct option){{bias, FIT_PIECE, basis}, .unbiased = true});
}

// Some agents take the bias off the addresses and leave the mappings as they were.
static void offer_unbiased(const struct hearing *h, const struct mapping *mapping,
                           struct options *options) {
  const struct objfile_info *info = objfile_info(h->file);
  offer_if_all_code(h, options, 0, "link-time addresses");
  for (size_t i = 0; i < info->segment_count; i++) {
    const struct segment *segment = &info->segments[i];
    if (!segment->executable || info->kind == OBJFILE_DEBUG) continue;
    offer_if_all_code(h, options, segment->offset - segment->address, "file offsets");
    offer_if_all_code(h, options, segment->offset - segment->address - mapping->offset,
                      "offsets in the mapping");
  }
  offer_if_all_code(h, options, 0 - info->extent.start, "offsets in the image");
}

static bool offer_kernel(const struct hearing *h, const struct mapping *mapping,
                         struct options *options) {
  const char *file = profile_string(h->layout->profile, mapping->file);
  const bool by_name = string_starts_with(file, KERNEL_PREFIX);
  if (!by_name && !(mapping->start >> 63 && strstr(path_base_name(file), "vmlinux"))) return false;
  const char *anchor = by_name ? file + strlen(KERNEL_PREFIX) : "";
  // Where the mapping does not name the symbol that it starts at, the stacks choose.
  const char *const anchors[] = {anchor[0] ? anchor : "_stext", "_text"};
  for (size_t i = 0; i < (anchor[0] ? 1 : ARRAY_SIZE(anchors)); i++) {
    uint64_t value = 0;
    if (objfile_find_symbol(h->file, anchors[i], &value))
      offer(options, (struct option){{mapping->start - value, FIT_PIECE, anchors[i]},
                                     .certain = anchor[0] != 0});
  }
  return true;
}

// Whether one of the options puts all the addresses in code, to judge by the lowest and highest.
static bool explains_all(const struct hearing *h, const struct options *options) {
  uint64_t lowest = UINT64_MAX, highest = 0;
  for (size_t i = 0; i < h->witnesses.count; i++) {
    lowest = MIN_OF(lowest, h->layout->addresses.items[h->witnesses.locations[i]]);
    highest = MAX_OF(highest, h->layout->addresses.items[h->witnesses.locations[i]]);
  }
  for (size_t i = 0; i < options->count; i++) {
    const uint64_t bias = options->items[i].at.bias;
    if (objfile_is_code(h->file, lowest - bias) && objfile_is_code(h->file, highest - bias))
      return true;
  }
  return false;
}

static void offer_from_range(const struct hearing *h, const struct subject *subject,
                             struct options *options) {
  const struct mapping *mapping = &h->layout->profile->mappings.items[subject->mapping];
  uint64_t sampled[2] = {UINT64_MAX, 0};
  for (size_t i = 0; i < subject->count; i++) {
    const uint64_t address = h->layout->addresses.items[subject->locations[i]];
    if (!mapping_holds(mapping, address)) continue;
    sampled[0] = MIN_OF(sampled[0], address);
    sampled[1] = MAX_OF(sampled[1], address);
  }
  const bool inhabited = sampled[0] <= sampled[1];
  struct bias_candidate found[MAX_BIAS_CANDIDATES];
  const size_t count = objfile_bias_candidates(
      h->file, (struct loaded_range){mapping->start, mapping->limit, mapping->offset},
      inhabited ? sampled : NULL, found);

  const struct site *neighbour = subject->neighbour;
  if (neighbour && !neighbour->unbiased && (count == 0 || found[0].fit != FIT_EXACT)) {
    const struct code_range extent = objfile_info(h->file)->extent;
    const uint64_t start = mapping->start - neighbour->bias;
    if (start >= extent.start && start < extent.end)
      offer(options, (struct option){.at = {neighbour->bias, FIT_PIECE, "the piece before it"}});
  }
  for (size_t i = 0; i < count; i++)
    if (inhabited || count_in_code(h, found[i].bias) > 0)
      offer(options, (struct option){.at = found[i]});
  // Where the bias is less than the size of the code, addresses without it still fall in the
  // mapping.
  if (subject->count > 0 && !explains_all(h, options)) offer_unbiased(h, mapping, options);
}

static struct option given_option(const struct hearing *h, const struct load_address *given) {
  const uint64_t bias = given->address - objfile_info(h->file)->extent.start;
  return (struct option){.at = {bias, FIT_PIECE, "--load-address"}};
}

// Turns what the stacks say into a decision.
static struct trial decide(const struct hearing *h, struct option option,
                           const struct finding *finding) {
  const struct candidate *candidate = h->candidate;
  const enum verdict verdict = finding ? finding->verdict : VERDICT_UNVERIFIED;
  const char *summary = finding ? layout_text(h->layout, "%s", finding->summary) : NULL;
  struct trial trial = {
      .outcome = OUTCOME_PLACED,
      .site = {candidate->binary, option.at.bias, option.at.basis, summary, IDENTITY_UNVERIFIED,
               candidate->named, .unbiased = option.unbiased},
      .fit = option.at.fit,
      .support = finding ? finding->support : 0,
  };
  if (verdict == VERDICT_REFUTED) {
    trial.outcome = OUTCOME_REFUSED;
    trial.rejection = layout_text(h->layout, "does not fit the stacks: %s", summary);
  } else if (candidate->id == ID_SAME) {
    trial.site.identity = IDENTITY_BUILD_ID;
  } else if (verdict == VERDICT_CONFIRMED) {
    trial.site.identity = IDENTITY_STACKS;
  } else if (option.at.fit == FIT_LOOSE) {
    trial.outcome = OUTCOME_REFUSED;
    trial.rejection = "its segments do not fit the mapping";
  } else if (!candidate->pointed_to) {
    trial.outcome = OUTCOME_UNVERIFIED;
    trial.rejection = layout_text(h->layout, "cannot be verified: %s", summary);
  }
  if (h->layout->options->no_verify && (trial.rejection || candidate->id == ID_DIFFERS)) {
    trial.outcome = OUTCOME_PLACED;
    trial.site.identity = IDENTITY_OVERRIDDEN;
    trial.rejection = NULL;
  }
  return trial;
}

static bool has_names(const struct hearing *h) {
  const struct profile *profile = h->layout->profile;
  for (size_t i = 0; i < h->witnesses.count; i++)
    if (profile->locations.items[h->witnesses.locations[i]].line_count > 0) return true;
  return false;
}

// An ID makes later runs trust a binary, so the calls alone must earn it: names may have come from
// that same binary. A new mapping fits exactly, so it is judged as a second run would judge it.
static struct error *earn_id(const struct hearing *h, struct finding finding, struct site *site) {
  struct witnesses calls = h->witnesses;
  calls.distrust_names = true;
  calls.exact_size |= !calls.all_inside;
  if (calls.exact_size != h->witnesses.exact_size || has_names(h))
    TRY(evidence_verify(h->layout->evidence, calls, site->binary, site->bias, &finding));
  site->lends_id = finding.verdict == VERDICT_CONFIRMED;
  return NULL;
}

static struct error *verify(struct hearing *h, struct option option, struct trial *ret,
                            bool *confirmed) {
  struct evidence *evidence = NULL;
  struct finding finding = {0};
  h->witnesses.exact_size = option.at.fit == FIT_EXACT;
  TRY(layout_evidence(h->layout, &evidence));
  TRY(evidence_verify(evidence, h->witnesses, h->candidate->binary, option.at.bias, &finding));
  *ret = decide(h, option, &finding);
  *confirmed = finding.verdict == VERDICT_CONFIRMED;
  const bool needs_id = ret->outcome == OUTCOME_PLACED && h->candidate->id == ID_UNKNOWN;
  return needs_id ? earn_id(h, finding, &ret->site) : NULL;
}

static struct error *infer(struct hearing *h, struct trial *ret) {
  struct evidence *evidence = NULL;
  struct finding finding = {0};
  h->witnesses.exact_size = false;
  TRY(layout_evidence(h->layout, &evidence));
  TRY(evidence_infer(evidence, h->witnesses, h->candidate->binary, &finding));
  if (finding.verdict == VERDICT_CONFIRMED) {
    *ret = decide(h, (struct option){.at = {finding.bias, FIT_PIECE, "inferred"}}, &finding);
    ret->site.lends_id = true;
  } else if (finding.verdict == VERDICT_REFUTED) {
    *ret = (struct trial){
        OUTCOME_REFUSED,
        .rejection = layout_text(h->layout, "does not fit the stacks: %s", finding.summary)};
  } else {
    *ret = (struct trial){
        OUTCOME_AMBIGUOUS, .advice = GIVE_MAPS,
        .rejection = layout_text(h->layout, "its load address is ambiguous: %s", finding.summary)};
  }
  return NULL;
}

// Takes the first option that the stacks confirm, or else the first that they do not refute.
static struct error *choose(struct hearing *h, const struct options *options, struct trial *ret) {
  const struct option *first = &options->items[0];
  const bool maybe_unbiased = options->items[options->count - 1].unbiased;
  const bool rivalled =
      options->count > 1 && (options->items[1].at.fit >= first->at.fit || maybe_unbiased);
  if (h->candidate->id == ID_SAME && !rivalled && (first->at.fit == FIT_EXACT || first->certain)) {
    *ret = decide(h, *first, NULL);
    return NULL;
  }
  size_t possible = 0;
  for (size_t i = 0; i < options->count; i++) {
    struct trial trial;
    bool confirmed = false;
    TRY(verify(h, options->items[i], &trial, &confirmed));
    // A file that is refuted where it fits exactly is another build, not one that lay elsewhere.
    const bool may_follow = options->items[i].at.fit >= first->at.fit ||
                            (options->items[i].unbiased && h->candidate->id == ID_SAME);
    if (i == 0 || confirmed || (may_follow && trial.outcome > ret->outcome)) *ret = trial;
    if (confirmed) return NULL;
    possible += trial.outcome == OUTCOME_PLACED;
  }
  if (maybe_unbiased && possible > 1 && !h->layout->options->no_verify)
    *ret = (struct trial){OUTCOME_AMBIGUOUS, .advice = "give --load-address",
                          .rejection = "the addresses fit it in more than one way"};
  return NULL;
}

struct error *try_on_mapping(struct layout *layout, const struct subject *subject,
                             const struct candidate *candidate, struct trial *ret) {
  const struct mapping *mapping = &layout->profile->mappings.items[subject->mapping];
  const bool has_own = subject->count > 0;
  struct hearing h = has_own
                         ? open_hearing(layout, candidate, subject->locations, subject->count, true)
                         : open_hearing(layout, candidate, subject->strays->positions.items,
                                        subject->strays->positions.count, false);
  struct options options = {0};
  const struct load_address *given = layout_load_address(
      layout, profile_string(layout->profile, mapping->file), subject->mapping == 0);
  if (!given) given = layout_load_address(layout, candidate->path, false);
  // The user's address comes first, but it may be that of another run, or predate --rebase.
  const bool insisted = given && layout->options->no_verify;
  if (insisted || (given && count_in_code(&h, given_option(&h, given).at.bias) > 0))
    offer(&options, given_option(&h, given));
  if (!insisted && !offer_kernel(&h, mapping, &options)) offer_from_range(&h, subject, &options);
  *ret = (struct trial){has_own ? OUTCOME_REFUSED : OUTCOME_NO_FILE,
                        .rejection = "its segments do not fit the mapping"};
  if (options.count > 0) TRY(choose(&h, &options, ret));

  // The ID shows that the file is right, so it is the mapping that is wrong.
  if (ret->outcome == OUTCOME_REFUSED && candidate->id == ID_SAME && has_own) {
    struct trial inferred;
    TRY(infer(&h, &inferred));
    if (inferred.outcome > ret->outcome) *ret = inferred;
  }
  ret->site.defies_user = given && has_own && ret->site.bias != given_option(&h, given).at.bias;
  return NULL;
}

struct error *try_on_strays(struct layout *layout, const struct location_set *strays,
                            const struct candidate *candidate, bool is_main, struct trial *ret) {
  struct hearing h =
      open_hearing(layout, candidate, strays->positions.items, strays->positions.count, false);
  const struct objfile_info *info = objfile_info(h.file);
  const struct load_address *given = layout_load_address(layout, candidate->path, is_main);
  if (!given && info->position_independent) return infer(&h, ret);

  const struct option option =
      given ? given_option(&h, given)
            : (struct option){.at = {0, FIT_PIECE, "not position-independent"}};
  if (count_in_code(&h, option.at.bias) == 0) {
    *ret = (struct trial){
        OUTCOME_REFUSED,
        .rejection = layout_text(layout, "no address lies in its code, if it began at %#" PRIx64,
                                 info->extent.start + option.at.bias)};
    return NULL;
  }
  bool confirmed = false;
  return verify(&h, option, ret, &confirmed);
}

bool trial_is_better(const struct trial *a, const struct trial *b) {
  if (a->outcome != b->outcome) return a->outcome > b->outcome;
  if (a->site.identity != b->site.identity) return a->site.identity > b->site.identity;
  if (a->site.identity == IDENTITY_STACKS) return a->support > b->support;
  return a->fit > b->fit;
}

void trial_compare_slices(struct trial *best, const struct trial *other) {
  if (best->outcome != OUTCOME_PLACED || other->outcome != OUTCOME_PLACED ||
      best->site.identity > IDENTITY_UNVERIFIED || trial_is_better(best, other))
    return;
  const struct objfile_info *a = site_info(&best->site), *b = site_info(&other->site);
  if (a->slice == b->slice || strcmp(a->path, b->path) != 0) return;
  *best = (struct trial){OUTCOME_AMBIGUOUS, .advice = "give --arch",
                         .rejection = "more than one of its slices fits"};
}
