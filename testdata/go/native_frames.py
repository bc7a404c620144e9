"""Prints what llvm-symbolizer says of the C addresses in a Go profile, as README.md describes.

Usage: native_frames.py PROFILE BINARY
"""

import json
import subprocess
import sys

from tools.testing import pprof, profiles


def link_address(binary: str, offset: int) -> int:
    """Returns where the executable segment puts the byte at `offset` in the file."""
    headers = subprocess.check_output(["readelf", "-lW", binary], text=True)
    code = next(line.split() for line in headers.splitlines() if " R E " in line)
    return offset - int(code[1], 16) + int(code[2], 16)


def main(path: str, binary: str) -> None:
    profile = pprof.read(path)
    mapping = profile.mapping[0]
    for address, frames in sorted(profiles.chains(profile).items()):
        if any(frame.name for frame in frames):
            continue
        if not mapping.memory_start <= address < mapping.memory_limit:
            continue
        linked = link_address(binary, address - mapping.memory_start + mapping.file_offset)
        command = ["llvm-symbolizer", "--output-style=JSON", "-e", binary, hex(linked)]
        for depth, frame in enumerate(json.loads(subprocess.check_output(command))[0]["Symbol"]):
            fields = (address, frame["FunctionName"], frame["FileName"], frame["Line"])
            print("in" if depth else "at", *fields, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
