"""Moves a profile of the linux/arm64 build to the addresses of the darwin/arm64 build.

Usage: carry_over.py RECORDED LINUX_BINARY DARWIN_BINARY FOLDER

The darwin binary must have DWARF. Writes FOLDER/cpu.pb.gz and, with the names, expected.pb.gz.
"""

import bisect
import json
import subprocess
import sys
from pathlib import Path

from tools.testing import pprof, profiles

TEXT_ADDRESS = 0x100000000
SLIDE = 0x2A5C000


def functions(binary: str) -> list[tuple[int, str]]:
    listing = subprocess.check_output(["go", "tool", "nm", "-n", binary], text=True)
    rows = (line.split(maxsplit=2) for line in listing.splitlines())
    return [(int(row[0], 16), row[2]) for row in rows if row[1] in ("T", "t")]


def moved_addresses(profile: pprof.Profile, linux: str, darwin: str) -> dict[int, int]:
    """Maps each address to the same offset in the function of the same name, if there is one."""
    source = functions(linux)
    target = {name: address for address, name in functions(darwin)}
    moved = {}
    for location in profile.location:
        start, name = source[bisect.bisect(source, location.address, key=lambda f: f[0]) - 1]
        if name in target:
            moved[location.address] = target[name] + location.address - start
    return moved


def with_same_frames(profile: pprof.Profile, moved: dict[int, int], darwin: str) -> dict[int, int]:
    """Keeps the addresses where DWARF has just the frames that the runtime recorded."""
    command = ["llvm-symbolizer", "--output-style=JSON", "--functions=short", "-e", darwin]
    answers = json.loads(subprocess.check_output([*command, *map(hex, moved.values())]))
    recorded = profiles.chains(profile)
    return {
        old: new
        for (old, new), answer in zip(moved.items(), answers, strict=True)
        if [(frame["FunctionName"], frame["Line"]) for frame in answer["Symbol"]]
        == [(frame.name, frame.line) for frame in recorded[old]]
    }


def is_call(image: bytes, address: int) -> bool:
    """Tells whether `address` is in a BL or BLR instruction."""
    offset = (address - TEXT_ADDRESS) & ~3
    word = int.from_bytes(image[offset : offset + 4], "little")
    return word >> 26 == 0b100101 or word & 0xFFFFFC1F == 0xD63F0000


def keep_true_samples(profile: pprof.Profile, moved: dict[int, int], image: bytes) -> None:
    addresses = {location.id: moved.get(location.address, 0) for location in profile.location}
    total = len(profile.sample)
    profile.sample = [
        sample
        for sample in profile.sample
        if all(addresses[number] for number in sample.location_id)
        and all(is_call(image, addresses[number]) for number in sample.location_id[1:])
    ]
    print(f"kept {len(profile.sample)} of {total} samples", file=sys.stderr)
    used = {number for sample in profile.sample for number in sample.location_id}
    profile.location = [
        pprof.Location(location.id, 1, addresses[location.id] + SLIDE, location.line)
        for location in profile.location
        if location.id in used
    ]


def without_names(named: pprof.Profile) -> pprof.Profile:
    """Starts a new string table, so that no name is left anywhere in the file."""
    bare = pprof.Profile(
        sample=named.sample,
        location=[pprof.Location(each.id, 1, each.address) for each in named.location],
        duration_nanos=named.duration_nanos,
        period=named.period,
    )
    for kind, unit in (("samples", "count"), ("cpu", "nanoseconds")):
        bare.sample_type.append(pprof.ValueType(bare.intern(kind), bare.intern(unit)))
    bare.period_type = bare.sample_type[-1]
    return bare


def main(recorded: str, linux: str, darwin: str, folder: str) -> None:
    profile = pprof.read(recorded)
    moved = with_same_frames(profile, moved_addresses(profile, linux, darwin), darwin)
    keep_true_samples(profile, moved, Path(darwin).read_bytes())

    # The mapping is the __TEXT segment, as the runtime would record it.
    commands = subprocess.check_output(["llvm-objdump", "-p", darwin], text=True)
    size = int(commands.split("segname __TEXT")[1].split("vmsize")[1].split()[0], 16)
    start = TEXT_ADDRESS + SLIDE
    for name, result in (("cpu", without_names(profile)), ("expected", profile)):
        path = result.intern("/opt/logs/bin/server")
        result.mapping = [pprof.Mapping(1, start, start + size, 0, path)]
        pprof.write(Path(folder, f"{name}.pb.gz"), result)


if __name__ == "__main__":
    main(*sys.argv[1:])
