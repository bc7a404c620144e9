"""profile.proto, field for field. Strings are indices: see Profile.string and Profile.intern."""

from __future__ import annotations

import gzip
from dataclasses import dataclass
from pathlib import Path

from tools.testing import wire
from tools.testing.wire import Message, repeated, single


@dataclass
class ValueType(Message):
    type: int = single(1, "int64")
    unit: int = single(2, "int64")


@dataclass
class Label(Message):
    key: int = single(1, "int64")
    str: int = single(2, "int64")
    num: int = single(3, "int64")
    num_unit: int = single(4, "int64")


@dataclass
class Sample(Message):
    location_id: list[int] = repeated(1, "uint64")
    value: list[int] = repeated(2, "int64")
    label: list[Label] = repeated(3, Label)


@dataclass
class Mapping(Message):
    id: int = single(1, "uint64")
    memory_start: int = single(2, "uint64")
    memory_limit: int = single(3, "uint64")
    file_offset: int = single(4, "uint64")
    filename: int = single(5, "int64")
    build_id: int = single(6, "int64")
    has_functions: bool = single(7, "bool")
    has_filenames: bool = single(8, "bool")
    has_line_numbers: bool = single(9, "bool")
    has_inline_frames: bool = single(10, "bool")


@dataclass
class Line(Message):
    function_id: int = single(1, "uint64")
    line: int = single(2, "int64")
    column: int = single(3, "int64")


@dataclass
class Location(Message):
    id: int = single(1, "uint64")
    mapping_id: int = single(2, "uint64")
    address: int = single(3, "uint64")
    line: list[Line] = repeated(4, Line)
    is_folded: bool = single(5, "bool")


@dataclass
class Function(Message):
    id: int = single(1, "uint64")
    name: int = single(2, "int64")
    system_name: int = single(3, "int64")
    filename: int = single(4, "int64")
    start_line: int = single(5, "int64")


@dataclass
class Profile(Message):
    sample_type: list[ValueType] = repeated(1, ValueType)
    sample: list[Sample] = repeated(2, Sample)
    mapping: list[Mapping] = repeated(3, Mapping)
    location: list[Location] = repeated(4, Location)
    function: list[Function] = repeated(5, Function)
    string_table: list[str] = repeated(6, "string")
    drop_frames: int = single(7, "int64")
    keep_frames: int = single(8, "int64")
    time_nanos: int = single(9, "int64")
    duration_nanos: int = single(10, "int64")
    period_type: ValueType | None = single(11, ValueType)
    period: int = single(12, "int64")
    comment: list[int] = repeated(13, "int64")
    default_sample_type: int = single(14, "int64")
    doc_url: int = single(15, "int64")

    def string(self, index: int) -> str:
        return self.string_table[index]

    def intern(self, text: str) -> int:
        """Returns the index of `text`, adding it to the string table if need be."""
        if not self.string_table:
            self.string_table.append("")
        if text not in self.string_table:
            self.string_table.append(text)
        return self.string_table.index(text)


def decode(data: bytes) -> Profile:
    """Accepts gzipped and plain input."""
    return wire.decode(Profile, gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)


def encode(profile: Profile, *, packed: bool = True, gzipped: bool = True) -> bytes:
    data = wire.encode(profile, packed)
    return gzip.compress(data, compresslevel=1, mtime=0) if gzipped else data


def read(path: Path | str) -> Profile:
    return decode(Path(path).read_bytes())


def write(path: Path, profile: Profile) -> Path:
    path.write_bytes(encode(profile))
    return path
