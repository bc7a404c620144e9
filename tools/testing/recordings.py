"""Reads what tests need to know of a gperftools CPU profile and of the ELF file that it is of."""

from __future__ import annotations

import bisect
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

from tools.testing.profiles import MappingSpec

Stack = tuple[int, ...]
PAGE = 0x1000


def read_cpu_profile(path: Path) -> tuple[list[Stack], dict[str, int]]:
    """Returns the stacks, with callers less one, and where each file begins, by its base name."""
    data = path.read_bytes()
    code, size = ("Q", 8) if data.startswith(bytes(8)) else ("I", 4)
    words = struct.unpack_from(f"<{len(data) // size}{code}", data)
    stacks, at = [], 5
    while words[at] != 0:
        leaf, *callers = words[at + 2 : at + 2 + words[at + 1]]
        stacks += [(leaf, *(address - 1 for address in callers))] * words[at]
        at += 2 + words[at + 1]
    bases: dict[str, int] = {}
    for line in data[(at + 3) * size :].decode().splitlines():
        bases.setdefault(line.rpartition("/")[2], int(line.partition("-")[0], 16))
    return stacks, bases


def _rows(*command: str | Path) -> list[list[str]]:
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [line.split() for line in output.splitlines()]


def code_segment(binary: Path) -> MappingSpec:
    """Returns the mapping that the loader makes for the code of `binary`, if its bias is 0."""
    rows = _rows("readelf", "--program-headers", "--wide", binary)
    row = next(row for row in rows if row[:1] == ["LOAD"] and "E" in row[6:-1])
    offset, address, size = (int(row[column], 16) for column in (1, 2, 5))
    limit = -(-(address + size) // PAGE) * PAGE
    return MappingSpec(address // PAGE * PAGE, limit, offset // PAGE * PAGE, binary.name)


def function_finder(binary: Path) -> Callable[[int], str]:
    """Returns a function from link-time address to symbol, which gives "" where there is none."""
    rows = _rows("readelf", "--symbols", "--wide", binary)
    functions = sorted(
        (int(row[1], 16), int(row[2], 0), row[7]) for row in rows if row[3:4] == ["FUNC"]
    )

    def find(address: int) -> str:
        start, size, name = functions[bisect.bisect_left(functions, (address + 1,)) - 1]
        return name if 0 <= address - start < size else ""

    return find
