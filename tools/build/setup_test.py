"""tools/bazel on machines that lack things. Every program that would install one is a mock."""

import shutil
import subprocess
from pathlib import Path

from tools.testing import TestCase

BAZEL = Path.cwd() / "tools/bazel"

ALL_BUT_LIBELF = """
for package in "${@:4}"; do [[ $package == libelf-dev ]] || echo "$package installed"; done
"""

MICROMAMBA = """
mkdir -p "$5/bin" "$5/share/licenses/libdwarf"
cp "$HOME/bin/bazel" "$5/bin/bazel-real"
"""


class SetupTest(TestCase):
    def setUp(self):
        super().setUp()
        self.write("WORKSPACE", "")
        self.mock("bazel", 'printf "[%s]" "$@"')
        for name in [
            "bash",
            "cksum",
            "cp",
            "dirname",
            "env",
            "find",
            "flock",
            "mkdir",
            "rm",
            "touch",
        ]:
            (self.scratch / "bin" / name).symlink_to(shutil.which(name))

    def mock(self, name, script=""):
        record = f'echo "{name} $*" >>"$HOME/calls"'
        self.write(f"bin/{name}", f"#!/bin/bash\n{record}\n{script}\n").chmod(0o755)

    def mock_debian(self, user_id, dpkg_query=ALL_BUT_LIBELF):
        self.mock("id", f"echo {user_id}")
        self.mock("dpkg-query", dpkg_query)
        self.mock("apt-get")

    def run_bazel(self, status=0):
        self.write("calls", "")
        env = {"PATH": str(self.scratch / "bin"), "HOME": str(self.scratch)}
        command = [BAZEL, "run", "a b"]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.stdout.endswith("[run][a b]"), status == 0)
        return done.stderr, (self.scratch / "calls").read_text()

    def test_root_installs_only_what_is_missing(self):
        self.mock_debian(0)
        said, calls = self.run_bazel()
        self.assertIn("installing with apt: libelf-dev\n", said)
        self.assertRegex(calls, r"apt-get .* install -y --no-install-recommends libelf-dev\n")

    def test_a_user_installs_through_sudo(self):
        self.mock_debian(1000)
        said, calls = self.run_bazel(status=1)
        self.assertIn("sudo is missing", said)
        self.assertIn("libelf-dev", said)
        self.assertNotIn("apt-get", calls)
        self.mock("sudo", '"$@"')
        self.assertRegex(self.run_bazel()[1], r"sudo .* install .* libelf-dev\n")

    def test_a_failed_install_stops_the_run(self):
        self.mock_debian(0)
        self.mock("apt-get", "exit 100")
        self.assertIn("could not install libelf-dev", self.run_bazel(status=1)[0])

    def test_without_conda_bazel_and_libdwarf_come_from_apt(self):
        self.mock_debian(0, dpkg_query="exit 1")
        self.assertIn("bazel-bootstrap libdwarf-dev", self.run_bazel()[0])

    def test_a_bazel_that_hands_back_to_tools_bazel_ends(self):
        self.mock_debian(0)
        (self.scratch / "bin/bazel").rename(self.scratch / "bin/real")
        self.mock("bazel", f'(($# < 9)) && BAZEL_REAL=real exec "{BAZEL}" "$@"')
        self.assertEqual(self.run_bazel()[1].count("--output_base"), 2)

    def test_conda_installs_once(self):
        self.mock_debian(0, dpkg_query='printf "%s installed\\n" "${@:4}"')
        self.mock("micromamba", MICROMAMBA)
        _, calls = self.run_bazel()
        self.assertIn("-c conda-forge bazel=7.7.1 libdwarf=2.1.0", calls)
        self.assertNotIn("bazel-bootstrap", calls)
        said, calls = self.run_bazel()
        self.assertEqual(said, "")
        self.assertNotRegex(calls, "micromamba|apt-get")

    def test_without_apt_what_is_missing_is_named(self):
        self.mock("gcc", "read -r line; [[ $line != *jansson* ]]")
        said, _ = self.run_bazel(status=1)
        self.assertIn("jansson.h (Debian's libjansson-dev)", said)
        self.assertIn("protoc-c", said)
        self.assertNotIn("zlib", said)
