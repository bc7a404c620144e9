"""Go profiles: with their names erased, profix must give back what the Go runtime wrote."""

import copy
import subprocess

from tools.testing import pprof
from tools.testing.case import TestCase, fixture
from tools.testing.profiles import MappingSpec, build_profile, chains, stacks


def erased(profile):
    bare = copy.deepcopy(profile)
    bare.function = []
    for location in bare.location:
        location.line = []
    for mapping in bare.mapping:
        mapping.has_functions = False
    return bare


def calls(frames):
    """Leaves out files: the runtime keeps only the first that it sees for each function."""
    return [(frame.name, frame.line) for frame in frames]


def printed_stacks(name):
    """Returns the stacks of a .frames file, each a list of (kind, address, name, file, line)."""
    blocks = fixture(f"go/{name}").read_text().strip().split("\n\n")
    rows = [[line.split("\t") for line in block.splitlines()] for block in blocks]
    return [[(r[0], int(r[1]), r[2], r[3], int(r[4])) for r in block] for block in rows]


class GoTest(TestCase):
    def refill(self, profile_name, binary, *options):
        """Returns a recorded profile, and what profix makes of it without its names."""
        recorded = pprof.read(fixture(f"go/{profile_name}"))
        return recorded, self.symbolize(erased(recorded), binary, *options)

    def assert_same_calls(self, got, want):
        """Compares each location that the runtime could name."""
        got_chains = chains(got)
        named = {a: frames for a, frames in chains(want).items() if any(f.name for f in frames)}
        self.assertGreater(len(named), 20)
        for address, frames in named.items():
            self.assertEqual(calls(got_chains[address]), calls(frames), hex(address))

    def symbolize_printed(self, name, *options, kinds=("at",), mappings=()):
        """Symbolizes the addresses of a .frames file. Returns its stacks and the result."""
        printed = printed_stacks(f"{name}.frames")
        addresses = [[row[1] for row in stack if row[0] in kinds] for stack in printed]
        profile = build_profile(addresses, mappings)
        return printed, self.symbolize(profile, fixture(f"go/{name}"), *options)

    def symbolize_split_text(self, *options):
        unmoved = MappingSpec(0x1000, 0x80000, 0x1000, "/opt/1.21-arm-split-text")
        return self.symbolize_printed("1.21-arm-split-text", *options, mappings=[unmoved])

    def assert_printed_calls(self, got, printed):
        for frames, stack in zip(stacks(got), printed, strict=True):
            if not any("[" in row[2] for row in stack):  # Type arguments are printed as "[...]".
                self.assertEqual(
                    [(frame.name, frame.file, frame.line) for frame in frames],
                    [row[2:] for row in stack],
                )

    def test_the_demo_gets_the_names_that_the_runtime_recorded(self):
        got = self.symbolize(fixture("demo/cpu.pb.gz"), fixture("demo/server"))
        self.assert_same_calls(got, pprof.read(fixture("demo/expected.pb.gz")))
        self.assertTrue(got.mapping[0].has_functions)
        self.assertTrue(got.mapping[0].has_inline_frames)

    def test_a_stripped_binary_gives_inlined_calls(self):
        for name in ("pie.cpu.pb.gz", "pie.heap.pb.gz"):
            with self.subTest(name):
                want, got = self.refill(name, fixture("go/pie"))
                self.assertIn(3, map(len, chains(want).values()))
                self.assert_same_calls(got, want)

    def test_a_wrapper_is_hidden_as_the_runtime_hides_it(self):
        _, got = self.refill("pie.cpu.pb.gz", fixture("go/pie"))
        names = {tuple(frame.name for frame in stack[:3]) for stack in stacks(got)}
        self.assertIn(("main.spin", "main.counter.run", "main.callThroughWrapper"), names)

    def test_names_do_not_shift_when_c_code_comes_first_in_a_stripped_binary(self):
        subprocess.run(["strip", "-o", "cgo", fixture("go/cgo")], check=True)
        want, got = self.refill("cgo.cpu.pb.gz", "cgo")
        self.assert_same_calls(got, want)
        for _, address, *_ in printed_stacks("cgo.c-frames")[0]:
            self.assertEqual(chains(got)[address], [])

    def test_a_table_that_an_external_linker_merged_into_other_data_is_found(self):
        printed, got = self.symbolize_split_text()
        self.assert_printed_calls(got, printed)

    def test_every_container_gives_the_printed_stacks(self):
        for name in ("1.8", "1.11-386", "1.13", "1.16-plan9", "1.18-s390x", "1.20-windows.exe"):
            with self.subTest(name):
                printed, got = self.symbolize_printed(name)
                self.assert_printed_calls(got, printed)

    def test_functions_have_the_start_lines_that_pgo_needs(self):
        want, got = self.refill("pie.cpu.pb.gz", fixture("go/pie"))
        want_lines, got_lines = (
            {frame.name: frame.start_line for stack in stacks(profile) for frame in stack}
            for profile in (want, got)
        )
        self.assertEqual(want_lines["main.rotate"], 16)  # This one is always inlined.
        self.assertEqual(got_lines, want_lines)

    def test_methods_of_generic_types_keep_their_receivers(self):
        for mode in ("short", "templates", "full", "none"):
            option = f"--demangle={mode}"
            results = {
                "main.(*box[...]).peek": self.symbolize_printed("1.18-s390x", option),
                "main.(*box[go.shape.int]).peek": self.symbolize_split_text(option),
                "main.(*ring[go.shape.struct { main.a string; main.b string }]).put": self.refill(
                    "pie.cpu.pb.gz", fixture("go/pie"), option
                ),
            }
            for name, (_, got) in results.items():
                with self.subTest(name, mode=mode):
                    names = {(f.name, f.system_name) for stack in stacks(got) for f in stack}
                    self.assertIn((name, name), names)

    def test_a_cgo_binary_gives_both_go_and_c_frames(self):
        recorded, refilled = self.refill("cgo.cpu.pb.gz", fixture("go/cgo"))
        completed = self.symbolize(recorded, fixture("go/cgo"))
        want = {}
        for _, address, *frame in printed_stacks("cgo.c-frames")[0]:
            want.setdefault(address, []).append(tuple(frame))
        self.assertIn("scramble", [frames[0][0] for frames in want.values()])
        for got in (refilled, completed):
            self.assert_same_calls(got, recorded)
            for address, frames in want.items():
                self.assertEqual([frame[:3] for frame in chains(got)[address]], frames)

    def test_a_text_profile_has_the_stacks_of_the_protobuf_one(self):
        def in_allocate(profile):
            """The protobuf form leaves out the allocator's own frames."""
            found = set()
            for stack in stacks(profile):
                own = [call for call in calls(stack) if call[0].startswith("main.")]
                if "main.allocate" in dict(own):
                    found.add(tuple(own))
            return found

        want = in_allocate(pprof.read(fixture("go/pie.heap.pb.gz")))
        self.assertIn("main.newPayload", [stack[0][0] for stack in want])
        text = fixture("go/pie.heap.txt").read_text()
        uncommented = "".join(line for line in text.splitlines(True) if not line.startswith("#\t"))
        for name, content in (("named.txt", text), ("bare.txt", uncommented)):
            with self.subTest(name):
                got = self.symbolize(self.write(name, content), fixture("go/pie"))
                self.assertEqual(in_allocate(got), want)

    def test_a_location_for_each_inlined_frame_repeats_no_caller(self):
        for name in ("1.12.cpu.pb.gz", "1.12.heap.pb.gz"):
            with self.subTest(name):
                want, got = self.refill(name, fixture("go/1.12"))
                self.assertEqual(list(map(calls, stacks(got))), list(map(calls, stacks(want))))
                kept = self.symbolize(want, fixture("go/1.12"))
                self.assertEqual(list(map(calls, stacks(kept))), list(map(calls, stacks(want))))
        printed, got = self.symbolize_printed("1.13", kinds=("at", "in"))
        self.assert_printed_calls(got, printed)
