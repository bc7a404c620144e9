"""What happens to the names, flags and other contents that a profile already has."""

import random

from tools.e2e import shop
from tools.e2e.shop import BINARIES, SHOP, STORE, TRUTH, ShopTest
from tools.testing import MappingSpec, build_profile, chains, fixture, pprof, run_profix, stacks

INLINED = max(TRUTH, key=lambda address: len(TRUTH[address]))
STRIPPED = fixture("repair/libstore-stripped.so")


def name(profile, address, *frames):
    location = next(location for location in profile.location if location.address == address)
    for text, file, line in frames:
        index = profile.intern(text)
        id_ = 10 * len(profile.function) + 7
        profile.function.append(pprof.Function(id_, index, index, profile.intern(file)))
        location.line.append(pprof.Line(id_, line))
    return profile


def flags(mapping):
    return [
        mapping.has_functions,
        mapping.has_filenames,
        mapping.has_line_numbers,
        mapping.has_inline_frames,
    ]


class GapTest(ShopTest):
    def test_existing_lines(self):
        chain = TRUTH[INLINED]
        innermost, outermost = chain[0], chain[-1]
        other = [("chosen_by_the_runtime", "own.go", 9)]
        cases = {
            "an empty function is a gap": ([("", "", 0)], chain),
            "a placeholder is a gap": ([("shop+0x1a2b", "", 0)], chain),
            "a symbol gains lines and inlined calls": ([(outermost[0], "", 0)], chain),
            "an innermost name gains its callers": ([(innermost[0], "", 0)], chain),
            "a function with an inlined call's line": ([(outermost[0], *innermost[1:])], chain),
            "another name stays": (other, other),
        }
        for case, (before, after) in cases.items():
            with self.subTest(case):
                result = self.symbolize(name(shop.profile(), INLINED, *before), *BINARIES)
                self.assert_true_names(result, TRUTH | {INLINED: after})
                used = {line.function_id for loc in result.location for line in loc.line}
                self.assertEqual([function.id for function in result.function], sorted(used))
                self.assertEqual(max(used), len(used))

    def test_force_replaces_names(self):
        profile = name(shop.profile(), INLINED, ("stale", "old.c", 1))
        self.assert_true_names(self.symbolize(profile, *BINARIES, "--force"))

    def test_flags_on_the_input_neither_skip_work_nor_survive_untrue(self):
        profile = shop.profile([SHOP.code, STORE.code, MappingSpec(0x1000, 0x2000, 0, "unused")])
        for mapping in profile.mapping:
            mapping.has_functions = mapping.has_line_numbers = True
        result = self.symbolize(profile, *BINARIES)
        self.assert_true_names(result)
        # The program's _start has a symbol and no line.
        want = [[True, False, False, False], [True] * 4, [False] * 4]
        self.assertEqual(list(map(flags, result.mapping)), want)

    def test_partly_named_mapping_is_unflagged_until_a_later_run_completes_it(self):
        partly = self.symbolize(shop.profile(), SHOP.path, STRIPPED)
        named = [bool(chains(partly)[address]) for address in STORE.truth]
        self.assertEqual(set(named), {True, False})
        self.assertEqual(flags(partly.mapping[1]), [False] * 4)
        whole = self.symbolize(partly, *BINARIES)
        self.assert_true_names(whole)
        self.assertEqual(flags(whole.mapping[1]), [True] * 4)

    def test_final_names_the_rest_and_a_later_run_still_improves_it(self):
        profile = build_profile([*shop.STACKS, [0x123]], [SHOP.code, STORE.code])
        final = self.symbolize(profile, SHOP.path, "--final")
        address = min(STORE.truth)
        offset = address - STORE.code.start + STORE.code.offset
        self.assertEqual(chains(final)[address][0].name, f"libstore.so+{offset:#x}")
        self.assertEqual(chains(final)[0x123][0].name, "0x123")
        self.assertTrue(all(mapping.has_functions for mapping in final.mapping))
        self.assertEqual(self.symbolize(final, SHOP.path, "--final"), final)
        later = self.symbolize(final, *BINARIES)
        self.assert_true_names(later, TRUTH | {0x123: [("0x123", "", 0)]})

    def test_named_profile_without_mappings_gets_one_that_is_flagged(self):
        result = self.symbolize(name(build_profile([[0x10]]), 0x10, ("f", "f.py", 3)))
        self.assertEqual([mapping.has_functions for mapping in result.mapping], [True])
        self.assertEqual(result.location[0].mapping_id, result.mapping[0].id)

    def test_mangled_names_already_there(self):
        profile = name(build_profile([[0x10]]), 0x10, ("_ZN2ns3FooIiE3barEi", "", 0))
        short = self.symbolize(profile)
        self.assertEqual(chains(short)[0x10][0].name, "ns::Foo::bar")
        full = self.symbolize(short, "--demangle=full")
        self.assertEqual(chains(full)[0x10][0].name, "ns::Foo<int>::bar(int)")
        self.assertEqual(self.symbolize(full), full)


class NothingLostTest(ShopTest):
    def rich_profile(self, rng):
        """A random part of the run, with every field of the format and unknown ones."""
        profile = build_profile([*rng.choices(shop.STACKS, k=20), []], [SHOP.code, STORE.code])
        text = profile.intern

        def unknown():
            return bytes([0xA0, 0x06, rng.randrange(128), 0xAA, 0x06, 2, 0, rng.randrange(256)])

        profile.sample_type.append(pprof.ValueType(text("delta"), text("ns"), unknown=unknown()))
        for sample in profile.sample:
            sample.value = [rng.randrange(9), rng.randrange(-(2**63), 2**63)]
            sample.label = [
                pprof.Label(text("user"), text(rng.choice(["é", "a\0b"])), unknown=unknown()),
                pprof.Label(text("zero")),
                pprof.Label(text("size"), 0, rng.randrange(-9, 9), text("bytes")),
            ][: rng.randrange(4)]
            sample.location_id = [id_ * 1000 for id_ in sample.location_id]
        for location in profile.location:
            location.id *= 1000
        for record in *profile.sample, *profile.location, *profile.mapping, profile:
            record.unknown = unknown()
        profile.comment = [text("one"), text("two")]
        profile.drop_frames, profile.keep_frames = text("malloc"), text("main")
        profile.time_nanos, profile.duration_nanos, profile.period = rng.getrandbits(62), 5, 7
        profile.period_type = pprof.ValueType(text("cpu"), text("ns"))
        profile.default_sample_type, profile.doc_url = text("samples"), text("about:blank")
        return profile

    def test_reading_what_was_written_gives_the_same_profile(self):
        for seed in range(12):
            with self.subTest(seed):
                profile = self.rich_profile(random.Random(seed))
                data = pprof.encode(profile, packed=seed % 2 == 0, gzipped=seed % 4 < 2)
                self.assertEqual(
                    pprof.decode(run_profix("convert", "-", stdin=data).stdout), profile
                )

    def test_symbolizing_only_adds_and_twice_equals_once(self):
        for seed in range(12):
            with self.subTest(seed):
                profile = self.rich_profile(random.Random(seed))
                once = run_profix(*BINARIES, "-", stdin=pprof.encode(profile)).stdout
                self.assertEqual(run_profix(*BINARIES, "-", stdin=once).stdout, once)
                result = pprof.decode(once)
                self.assertTrue(all(location.line for location in result.location))
                result.function = []
                del result.string_table[len(profile.string_table) :]
                for location in result.location:
                    location.line = []
                for mapping in result.mapping:
                    mapping.has_functions = mapping.has_filenames = False
                    mapping.has_line_numbers = mapping.has_inline_frames = False
                self.assertEqual(result, profile)

    def test_a_slide_of_addresses_and_mappings_changes_no_name(self):
        want = stacks(self.symbolize(shop.profile(), *BINARIES))
        rng = random.Random(1)
        for trial in range(12):
            profile = shop.profile([SHOP.code, STORE.code if trial % 2 else STORE.without_id()])
            slides = [rng.randrange(-(2**34), 2**34) * 0x1000 for _ in profile.mapping]
            for mapping, slide in zip(profile.mapping, slides, strict=True):
                mapping.memory_start += slide
                mapping.memory_limit += slide
            for location in profile.location:
                location.address += slides[location.mapping_id - 1]
            with self.subTest(slides):
                self.assertEqual(stacks(self.symbolize(profile, *BINARIES)), want)
