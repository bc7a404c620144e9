"""Makes a profile from stacks of addresses, and reads back what its addresses were named."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tools.testing import pprof


class MappingSpec(NamedTuple):
    start: int
    limit: int
    offset: int = 0
    filename: str = ""
    build_id: str = ""


class Frame(NamedTuple):
    name: str
    file: str = ""
    line: int = 0
    column: int = 0
    start_line: int = 0
    system_name: str = ""


def build_profile(
    address_stacks: Iterable[Sequence[int]], mappings: Sequence[MappingSpec] = ()
) -> pprof.Profile:
    """Returns a nameless profile with a sample of weight 1 for each stack, given leaf first."""
    profile = pprof.Profile()
    profile.sample_type.append(pprof.ValueType(profile.intern("samples"), profile.intern("count")))
    for number, spec in enumerate(mappings, 1):
        names = profile.intern(spec.filename), profile.intern(spec.build_id)
        profile.mapping.append(pprof.Mapping(number, spec.start, spec.limit, spec.offset, *names))

    location_ids: dict[int, int] = {}
    for stack in address_stacks:
        ids = [location_ids.setdefault(address, len(location_ids) + 1) for address in stack]
        profile.sample.append(pprof.Sample(ids, [1]))
    for address, number in location_ids.items():
        holders = (m.id for m in profile.mapping if m.memory_start <= address < m.memory_limit)
        profile.location.append(pprof.Location(number, next(holders, 0), address))
    return profile


def _frames_by_location(profile: pprof.Profile) -> dict[int, list[Frame]]:
    functions = {function.id: function for function in profile.function}

    def frame(line: pprof.Line) -> Frame:
        function = functions[line.function_id]
        return Frame(
            profile.string(function.name),
            profile.string(function.filename),
            line.line,
            line.column,
            function.start_line,
            profile.string(function.system_name),
        )

    return {location.id: [frame(line) for line in location.line] for location in profile.location}


def chains(profile: pprof.Profile) -> dict[int, list[Frame]]:
    """Returns the frames at each address, innermost first."""
    frames = _frames_by_location(profile)
    return {location.address: frames[location.id] for location in profile.location}


def stacks(profile: pprof.Profile) -> list[list[Frame]]:
    """Returns each sample's frames, leaf first. A location without lines is one nameless frame."""
    frames = _frames_by_location(profile)
    return [
        [frame for number in sample.location_id for frame in frames[number] or [Frame("")]]
        for sample in profile.sample
    ]
