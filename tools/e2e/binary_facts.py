"""What other tools say of the binaries in testdata/objfile, and profiles that sample them."""

from __future__ import annotations

from typing import NamedTuple

from tools.testing import pprof
from tools.testing.case import fixture
from tools.testing.profiles import MappingSpec, chains

SLIDE = 0x7F1234600000


class Fact(NamedTuple):
    """testdata/objfile/record.py says what the fields mean for each kind."""

    first: int
    second: int
    text: str


def facts(name: str, kind: str) -> list[Fact]:
    rows = map(str.split, fixture("objfile/facts.txt").read_text().splitlines())
    found = [Fact(int(r[2], 16), int(r[3], 16), r[4]) for r in rows if r[:2] == [name, kind]]
    assert found, f"no {kind} is recorded for {name}"
    return found


def build_id(name: str) -> str:
    return facts(name, "id")[0].text


def functions(name: str, bias: int, kind: str = "symbol") -> dict[int, str]:
    """Returns the name at the runtime address of each function's start."""
    return {fact.first + bias: fact.text for fact in facts(name, kind)}


def code_mappings(
    name: str, bias: int, page: int = 0x1000, path: str = "", with_id: bool = True
) -> list[MappingSpec]:
    """Returns what a loader maps of the code, with pages of this size."""
    return [
        MappingSpec(
            bias + (address & -page),
            bias + (address + size + page - 1 & -page),
            int(offset, 16) & -page,
            path or f"/app/{name}",
            build_id(name) if with_id else "",
        )
        for address, size, offset in facts(name, "code")
    ]


def names(profile: pprof.Profile) -> dict[int, str]:
    """Returns the outermost name at each address, or "" where there is none."""
    return {address: chain[-1].name if chain else "" for address, chain in chains(profile).items()}
