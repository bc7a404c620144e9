"""For the tests that use profix from outside the checkout. They start Bazel themselves."""

import subprocess
from pathlib import Path
from typing import Any

from tools.testing import TestCase, fixture, pprof, stacks

ROOT = Path.cwd()
DEMO_BINARY = fixture("demo/server")
DEMO_PROFILE = fixture("demo/cpu.pb.gz")
DEMO_EXPECTED = fixture("demo/expected.pb.gz")


def run(*command: object, status: int = 0, **options: Any) -> str:
    """Returns standard output and standard error together."""
    done = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        **options,
    )
    if done.returncode != status:
        raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}")
    return str(done.stdout)


def _calls(path: Path) -> list[list[tuple[str, int]]]:
    return [[(frame.name, frame.line) for frame in stack] for stack in stacks(pprof.read(path))]


class OutsideTest(TestCase):
    def assert_is_symbolized_demo(self, path: Path) -> None:
        self.assertEqual(_calls(path), _calls(DEMO_EXPECTED))

    def remove_bazel_outputs_afterwards(self, bazel: Path, workspace: Path) -> None:
        self.addCleanup(run, bazel, "clean", "--expunge", cwd=workspace)
