"""Cycles in debug information, and paths that name no regular file, must end quickly."""

import os
import pty
import resource
from pathlib import Path

from tools.e2e.shipping import ShippingCase, profile_of
from tools.testing import SANITIZED, MappingSpec, build_profile, chains, fixture, pprof, run_profix


def limit_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))


BOUNDS = {"timeout": 30, "preexec_fn": limit_memory}


class DeadEndCase(ShippingCase):
    def check(self, profile, *arguments):
        """What `profix check` prints, within a bound on time and memory."""
        given = self.write("input.pb.gz", profile)
        return run_profix("check", given, *arguments, **BOUNDS).text


class CycleTest(DeadEndCase):
    def test_inlined_calls(self):
        program = fixture("dwarf/built/endless")
        mapping = MappingSpec(0x551000, 0x552000, 0x1000, str(program))
        given = self.write("input.pb.gz", build_profile([[0x551000], [0x551001]], [mapping]))
        for options in (), ("--cache", "cache"), ("--cache", "cache"):
            run = run_profix(program, given, "-v", "-o", "-", *options, **BOUNDS)
            found = chains(pprof.decode(run.stdout)).values()
            self.assertEqual([[f.name for f in chain] for chain in found], [["circular"], ["deep"]])
            self.assertIn("the frames that it describes are missing", run.stderr)

    def test_debug_file_that_links_to_itself(self):
        self.ship({"bin/app": "app", "bin/app.debug": "app", "bin/.debug/app.debug": "app"})
        text = self.check(profile_of(), "-b", "bin/app")
        self.assertRegex(text, r"bin/app\.debug.*CRC is")

    def test_dwz_file_that_links_to_itself(self):
        self.ship({"bin/app": "dwz", "bin/common.debug": "dwz"})
        Path("root").mkdir()
        text = self.check(profile_of("dwz"), "-b", "bin/app", "--sysroot", "root")
        self.assertRegex(text, r"bin/common\.debug.*build ID is")


class SpecialFileTest(DeadEndCase):
    def test_mapping_that_names_a_device(self):
        screen, terminal = pty.openpty()  # Reading it would wait for ever.
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        text = self.check(profile_of(path=os.ttyname(terminal)))
        self.assertRegex(text, f"{os.ttyname(terminal)}.*is not a regular file")

    def test_fifo_in_place_of_a_further_file(self):
        for program, further in (
            ("app", "app.debug"),
            ("dwz", "common.debug"),
            ("split", "work.dwo"),
            ("split", "split.dwp"),
        ):
            with self.subTest(further):
                self.start_afresh()
                self.ship({f"bin/{program}": program})
                os.mkfifo(f"bin/{further}")
                text = self.check(profile_of(program), "-b", f"bin/{program}")
                self.assertRegex(text, f"{further}.*is not a regular file")
