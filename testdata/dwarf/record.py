#!/usr/bin/env python3
"""Usage: record.py BINARY. Prints what llvm-symbolizer says of each address in its code.

A line has the start and end of a run of addresses, and their frames, innermost first, each as a
tab and NAME|FILE|LINE|COLUMN|START_LINE.
"""

import itertools
import json
import re
import subprocess
import sys


def output_of(*command: str, stdin: str = "") -> str:
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def chain(answer: str) -> str:
    frames = json.loads(answer)["Symbol"]
    if not frames[-1]["FunctionName"] and not frames[-1]["Line"]:
        return ""
    fields = ("FunctionName", "FileName", "Line", "Column", "StartLine")
    return "".join("\t" + "|".join(str(frame[field]) for field in fields) for frame in frames)


def main() -> None:
    binary = sys.argv[1]
    headers = output_of("llvm-objdump-19", "--section-headers", binary)
    size, start = (int(n, 16) for n in re.findall(r" (?:\.|__)text +(\w+) (\w+)", headers)[0])
    questions = "".join(f"{address:#x}\n" for address in range(start, start + size))
    options = ("--output-style=JSON", "--no-demangle", "--no-debuginfod")
    answers = output_of("llvm-symbolizer-19", f"--obj={binary}", *options, stdin=questions)
    for frames, run in itertools.groupby(map(chain, answers.splitlines())):
        end = start + len(list(run))
        print(f"{start:x} {end:x}{frames}")
        start = end


if __name__ == "__main__":
    main()
