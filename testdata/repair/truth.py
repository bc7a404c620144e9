"""Turns the output of a run of shop into run.json, with llvm-symbolizer's frames for each address,
and into profiles for the fuzzer to start from."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from tools.testing import MappingSpec, build_profile, pprof


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def frames(binary: str, address: int) -> list[tuple[str, str, int]]:
    answer = output("llvm-symbolizer-19", "--output-style=JSON", "--obj", binary, hex(address))
    found = json.loads(answer)[0]["Symbol"]
    return [(f["FunctionName"], Path(f["FileName"]).name, f["Line"]) for f in found]


def image(name: str, run: str, addresses: set[int]) -> dict[str, Any]:
    rows = re.findall(rf"^(\w+)-(\w+) (....) (\w+) .*/{name}$", run, re.M)
    ranges = [(int(start, 16), int(limit, 16), int(offset, 16)) for start, limit, _, offset in rows]
    code = next(range_ for range_, row in zip(ranges, rows, strict=True) if "x" in row[2])
    bias = ranges[0][0]
    notes = output("llvm-readelf-19", "--notes", name)
    return {
        "bias": bias,
        "first": ranges[0],
        "code": code,
        "build_id": notes.partition("Build ID: ")[2].split()[0],
        "frames": {a: frames(name, a - bias) for a in sorted(addresses) if code[0] <= a < code[1]},
    }


def main() -> None:
    run = sys.stdin.read()
    lines = re.findall(r"^stack (.*)$", run, re.M)
    stacks = [[int(word, 16) - 1 for word in line.split()] for line in lines]
    addresses = {address for stack in stacks for address in stack}
    images = {name: image(name, run, addresses) for name in ("shop", "libstore.so")}
    folder = Path(__file__).parent
    (folder / "run.json").write_text(json.dumps({"stacks": stacks, "images": images}) + "\n")

    mappings = [MappingSpec(*image["code"])._replace(filename=n) for n, image in images.items()]
    mapped, unmapped = (
        pprof.encode(build_profile(stacks[:8], given), gzipped=False) for given in (mappings, [])
    )
    (folder / "mapped.pb").write_bytes(mapped)
    (folder / "concatenated.pb").write_bytes(unmapped + mapped)


if __name__ == "__main__":
    main()
