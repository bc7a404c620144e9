"""Profiles without IDs: the right binary must be used, and any other refused."""

from tools.e2e.workload import (
    EvidenceTestCase,
    Image,
    address_stacks,
    binary,
    names_in,
    with_callers_moved,
    with_names,
)
from tools.testing import MappingSpec, build_profile, fixture, pprof, run_profix

X86_64, X86, ARM64 = Image("x86-64"), Image("x86"), Image("arm64")
LIBRARY = Image("libwork.so", "host")


def mapped(image, stacks=None):
    return build_profile(image.stacks if stacks is None else stacks, [image.mapping])


def go_profile(name, *, named):
    """Returns a recorded profile without its build ID."""
    recorded = pprof.read(fixture(f"go/{name}"))
    main = recorded.mapping[0]
    mapping = MappingSpec(main.memory_start, main.memory_limit, main.file_offset, "/srv/program")
    profile = build_profile(address_stacks(recorded), [mapping])
    return with_names(profile, names_in(recorded) if named else {})


class RightBinaryTest(EvidenceTestCase):
    def assert_confirmed(self, profile, path):
        report = self.check(profile, path)
        self.assertEqual(report["identity"], "stacks", report["tried"])

    def test_tail_calls_callbacks_and_signal_handlers(self):
        for image in (X86_64, X86, ARM64):
            with self.subTest(image.path.name):
                self.assertIn("chore", image.names.values())
                self.assert_confirmed(binary(f"{image.path.name}.prof"), image.path)

    def test_only_stacks_that_a_signal_interrupted(self):
        for image in (X86_64, X86, ARM64):
            with self.subTest(image.path.name):
                stacks = [s for s in image.stacks if "chore" in map(image.names.get, s)]
                self.assert_confirmed(mapped(image, stacks), image.path)

    def test_an_unwinder_that_skips_the_first_caller(self):
        for image in (X86_64, ARM64):
            with self.subTest(image.path.name):
                stacks = [s[:1] + s[2:] for s in image.stacks if s[1:] and image.holds(s[1])]
                self.assert_confirmed(mapped(image, stacks), image.path)

    def test_a_leaf_that_is_recorded_twice(self):
        stacks = [(stack[0], stack[0] - 1, *stack[1:]) for stack in X86_64.stacks]
        self.assert_confirmed(mapped(X86_64, stacks), X86_64.path)

    def test_a_little_garbage_at_the_ends_of_stacks(self):
        garbage = [leaf + 1 for (leaf,) in sorted(set(X86_64.leaves))[::40]]
        stacks = X86_64.stacks + [(*X86_64.stacks[0], address) for address in garbage]
        self.assert_confirmed(mapped(X86_64, stacks), X86_64.path)

    def test_return_addresses_that_were_left_whole(self):
        stacks = with_callers_moved(X86_64.stacks, 1)
        self.assert_confirmed(mapped(X86_64, stacks), X86_64.path)

    def test_go_profiles_with_preempted_frames_and_stand_ins(self):
        for name in ("pie.cpu", "pie.heap", "1.12.cpu", "1.12.heap", "cgo.cpu"):
            for named in (False, True):
                with self.subTest(name, named=named):
                    program = fixture(f"go/{name.rpartition('.')[0]}")
                    self.assert_confirmed(go_profile(f"{name}.pb.gz", named=named), program)

    def test_wrong_names_from_another_tool(self):
        profile = with_names(mapped(X86_64), dict.fromkeys(X86_64.names, "main"))
        self.assert_confirmed(profile, X86_64.path)

    def test_a_debug_file_alone_is_used_unverified(self):
        report = self.check(mapped(X86_64), binary("original.debug"))
        self.assertEqual(report["identity"], "unverified")


class WrongBinaryTest(EvidenceTestCase):
    def test_a_program_rebuilt_with_one_more_function_is_refused(self):
        for name in ("x86-64", "x86", "arm64"):
            with self.subTest(name):
                edited = self.copy_fixture(f"evidence/{name}-edited", name)
                run = run_profix(edited, binary(f"{name}.prof"), "-o", "out.pb.gz", status=1)
                self.assertIn("misfits cluster at", run.stderr)
                self.assertFalse((self.scratch / "out.pb.gz").exists())

    def test_a_build_for_another_architecture_is_refused(self):
        for image, other in ((X86_64, ARM64), (ARM64, X86_64)):
            with self.subTest(other.path.name):
                stacks = [[a - image.bias + other.bias for a in stack] for stack in image.stacks]
                report = self.check(mapped(other, stacks), other.path)
                self.assertIn("misfits cluster", str(report["tried"]))

    def test_no_verify_uses_it_anyway(self):
        edited = self.copy_fixture("evidence/x86-64-edited", "x86-64")
        report = self.check(mapped(X86_64), edited, "--no-verify")
        self.assertEqual(report["identity"], "overridden")
        got = self.symbolize(mapped(X86_64), edited, "--no-verify")
        self.assertIn("merge", names_in(got).values())

    def test_go_code_that_moved_is_refused_though_most_callers_fit(self):
        recorded = pprof.read(fixture("go/pie.heap.pb.gz"))
        own = {a for a, name in names_in(recorded).items() if name.startswith("main.")}
        profile = go_profile("pie.heap.pb.gz", named=False)
        for location in profile.location:
            location.address -= 32 * (location.address in own)
        self.assertLess(len(own), len(profile.location) / 2)
        self.assertEqual(self.check(profile, fixture("go/pie"))["status"], "refused")

    def test_names_refuse_it_where_there_are_only_leaves(self):
        profile = with_names(mapped(X86_64, X86_64.leaves), X86_64.names)
        report = self.check(profile, binary("reordered.debug"))
        self.assertIn("0 names agree", str(report["tried"]))
        self.assertEqual(self.check(profile, binary("original.debug"))["identity"], "stacks")

    def test_a_debug_file_is_refused_if_addresses_lie_in_its_padding(self):
        report = self.check(mapped(X86_64), binary("reordered.debug"))
        self.assertIn("padding", str(report["tried"]))


class RecordedPathTest(EvidenceTestCase):
    """The user names no file, so the one at the recorded path must prove itself."""

    def status(self, name, stacks):
        path = self.copy_fixture(f"evidence/{name}", "libwork.so")
        mapping = LIBRARY.mapping._replace(filename=str(path))
        return self.check(build_profile(stacks, [mapping]))["status"]

    def test_two_callers_are_enough(self):
        wanted = ["scramble", "fill", "sort_numbers"]
        stack = next(s[:3] for s in LIBRARY.stacks if list(map(LIBRARY.names.get, s[:3])) == wanted)
        self.assertEqual(self.status("libwork.so", [stack]), "named")

    def test_another_version_of_the_library_is_refused(self):
        self.assertEqual(self.status("libwork-edited.so", LIBRARY.stacks), "refused")

    def test_leaves_that_start_no_instruction_refuse_it(self):
        moved = [(leaf, 0x1000) for (leaf,) in LIBRARY.leaves if LIBRARY.names[leaf] == "merge"]
        self.assertEqual(self.status("libwork.so", moved), "named")
        moved = [(leaf + 16, caller) for leaf, caller in moved]
        self.assertIn(self.status("libwork.so", moved), ("refused", "unverified"))

    def test_with_leaves_only_it_is_used_if_the_user_points_to_it(self):
        self.assertEqual(self.status("libwork.so", LIBRARY.leaves), "unverified")
        report = self.check(mapped(LIBRARY, LIBRARY.leaves), LIBRARY.path)
        self.assertEqual((report["status"], report["identity"]), ("named", "unverified"))
