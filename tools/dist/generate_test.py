"""The help text, the manual and the completions say the same."""

import re
import subprocess
from pathlib import Path

from tools.testing import TestCase, run_profix

ROOT = Path.cwd()
COMMANDS = ["symbolize", "convert", "check", "lookup"]


def generate(kind):
    return subprocess.check_output([ROOT / "tools/dist/generate", kind], text=True)


def options_in_help(command):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", run_profix(command, "--help").text, re.MULTILINE)


def complete(*words):
    call = """
        COMP_WORDS=(profix "$@") COMP_CWORD=$#
        _profix profix "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\\n' "${COMPREPLY[@]}"
    """
    lines = subprocess.check_output(["bash", "-c", generate("bash") + call, "-", *words], text=True)
    return sorted(filter(None, lines.splitlines()))


class GenerateTest(TestCase):
    def test_the_page_in_docs_is_current(self):
        self.assertEqual(
            (ROOT / "docs/command-line.md").read_text(),
            generate("markdown"),
            "run: tools/bazel run //tools/dist:update_docs",
        )

    def test_every_option_of_the_help_is_everywhere(self):
        texts = [generate("man").replace("\\-", "-"), generate("markdown"), generate("zsh")]
        for command in COMMANDS:
            options = options_in_help(command)
            self.assertIn("--jobs", options)
            self.assertEqual(complete(command, "--"), sorted(options))
            for text in texts:
                self.assertEqual([option for option in options if option not in text], [])

    def test_bash_completes_by_position(self):
        self.write("cpu 1.pb.gz", "")
        self.write("cache/entry", "")
        cases = [
            (["c"], ["cache", "check", "convert", "cpu 1.pb.gz"]),
            (["check", "c"], ["cache", "cpu 1.pb.gz"]),
            (["-p", "c"], ["cache"]),
            (["--format", ""], ["folded", "pprof"]),
            (["--demangle", "=", "t"], ["templates"]),
            (["--jobs", ""], []),
            (["lookup", "--demangle", "cp"], ["cpu 1.pb.gz"]),
        ]
        for words, expected in cases:
            with self.subTest(words):
                self.assertEqual(complete(*words), expected)
