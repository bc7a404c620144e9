"""Runs profix as a user would, in a folder and an environment of the test's own."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.testing import pprof

_ROOT = Path.cwd()
PROFIX = _ROOT / "profix"

# Under a sanitizer profix cannot start within a limit on address space.
SANITIZED = "PROFIX_SANITIZER" in os.environ


def fixture(path: str) -> Path:
    """Returns testdata/`path`. Under Bazel it is a symbolic link; see TestCase.copy_fixture."""
    found = _ROOT / "testdata" / path
    if not found.exists():
        raise FileNotFoundError(found)
    return found


@dataclass(frozen=True)
class Run:
    returncode: int
    stdout: bytes
    stderr: str

    @property
    def text(self) -> str:
        return self.stdout.decode()


def run_profix(
    *arguments: object,
    status: int | None = 0,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = 120,
    **options: Any,
) -> Run:
    """Fails the test unless profix exits with `status`, where None accepts any.

    `env` adds to the environment, and `options` go to subprocess.run.
    """
    command = [str(PROFIX), *map(str, arguments)]
    done = subprocess.run(
        command,
        input=stdin,
        env={**os.environ, **(env or {})},
        timeout=timeout,
        capture_output=True,
        check=False,
        **options,
    )
    run = Run(done.returncode, done.stdout, done.stderr.decode(errors="backslashreplace"))
    if status not in (None, run.returncode):
        raise AssertionError(f"{command} exited with {run.returncode}, not {status}:\n{run.stderr}")
    return run


class TestCase(unittest.TestCase):
    """Each test runs in `self.scratch`, a new empty folder."""

    scratch: Path

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(dir=os.environ.get("TEST_TMPDIR"))
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, _ROOT)
        self.scratch = Path(folder.name).resolve()
        os.chdir(self.scratch)

    def write(self, name: str, content: bytes | str | pprof.Profile) -> Path:
        """Makes a file in the scratch folder, and the folders above it."""
        if isinstance(content, pprof.Profile):
            content = pprof.encode(content)
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def copy_fixture(self, path: str, name: str | None = None) -> Path:
        """Makes a writable copy of a fixture file or folder in the scratch folder."""
        source = fixture(path)
        name = name or source.name
        if source.is_dir():
            return Path(shutil.copytree(source, self.scratch / name, copy_function=shutil.copyfile))
        return self.write(name, source.read_bytes())

    def symbolize(
        self, profile: Path | pprof.Profile, *arguments: object, **options: Any
    ) -> pprof.Profile:
        """Runs `profix ARGUMENTS PROFILE` and returns the profile that it wrote."""
        if isinstance(profile, pprof.Profile):
            profile = self.write("input.pb.gz", profile)
        return pprof.decode(run_profix(*arguments, profile, "-o", "-", **options).stdout)
