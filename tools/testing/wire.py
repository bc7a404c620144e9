"""The protobuf wire format, for dataclasses whose fields are declared with the functions here."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any, TypeVar, cast

VARINT, FIXED64, BYTES, FIXED32 = 0, 1, 2, 5
_WORD = 1 << 64


@dataclasses.dataclass(kw_only=True)
class Message:
    unknown: bytes = b""  # Fields that the class does not declare, as they were encoded.


M = TypeVar("M", bound=Message)


@dataclasses.dataclass(frozen=True)
class _Field:
    name: str
    number: int
    kind: Any  # "int64", "uint64", "bool", "string" or a Message class.
    repeated: bool


def single(number: int, kind: str | type[Message]) -> Any:
    default = None if isinstance(kind, type) else False if kind == "bool" else 0
    return dataclasses.field(default=default, metadata={"wire": (number, kind, False)})


def repeated(number: int, kind: str | type[Message]) -> Any:
    return dataclasses.field(default_factory=list, metadata={"wire": (number, kind, True)})


@functools.cache
def _fields(message: Any) -> dict[int, _Field]:
    declared = [f for f in dataclasses.fields(message) if f.metadata]
    return {f.metadata["wire"][0]: _Field(f.name, *f.metadata["wire"]) for f in declared}


def varint(value: int) -> bytes:
    value %= _WORD
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def record(number: int, value: int | bytes) -> bytes:
    """Encodes one field. Use it to make `unknown` fields."""
    if isinstance(value, int):
        return varint(number << 3 | VARINT) + varint(value)
    return varint(number << 3 | BYTES) + varint(len(value)) + value


def encode(message: Message, packed: bool = True) -> bytes:
    parts = []
    for field in _fields(cast(Any, type(message))).values():
        value = getattr(message, field.name)
        if not value:
            continue
        values = value if field.repeated else [value]
        if isinstance(field.kind, type):
            values = [encode(item, packed) for item in values]
        elif field.kind == "string":
            values = [item.encode(errors="surrogateescape") for item in values]
        elif field.repeated and packed:
            values = [b"".join(map(varint, values))]
        parts += [record(field.number, item) for item in values]
    return b"".join(parts) + message.unknown


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while at < len(data):
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value % _WORD, at
        shift += 7
    raise ValueError("the input ends inside a varint")


def _records(data: bytes) -> Iterator[tuple[int, Any, bytes]]:
    """Yields each field's number, its value (an int or bytes) and its whole encoding."""
    at = 0
    while at < len(data):
        start = at
        key, at = _read_varint(data, at)
        if key & 7 == VARINT:
            value, at = _read_varint(data, at)
            yield key >> 3, value, data[start:at]
            continue
        if key & 7 == BYTES:
            size, at = _read_varint(data, at)
        elif key & 7 in (FIXED64, FIXED32):
            size = 8 if key & 7 == FIXED64 else 4
        else:
            raise ValueError(f"wire type {key & 7} at byte {start}")
        at += size
        if at > len(data):
            raise ValueError("the input ends inside a field")
        yield key >> 3, data[at - size : at], data[start:at]


def _unpack(data: bytes) -> Iterator[int]:
    at = 0
    while at < len(data):
        value, at = _read_varint(data, at)
        yield value


def _values(field: _Field, raw: Any) -> list[Any]:
    if isinstance(field.kind, type):
        return [decode(field.kind, raw)]
    if field.kind == "string":
        return [raw.decode(errors="surrogateescape")]
    numbers = [raw] if isinstance(raw, int) else _unpack(raw)
    if field.kind == "int64":
        return [number - _WORD if number >> 63 else number for number in numbers]
    return [bool(number) for number in numbers] if field.kind == "bool" else list(numbers)


def decode(kind: type[M], data: bytes) -> M:
    message = kind()
    fields = _fields(cast(Any, kind))
    for number, raw, whole in _records(data):
        field = fields.get(number)
        if field is None:
            message.unknown += whole
        elif field.repeated:
            getattr(message, field.name).extend(_values(field, raw))
        else:
            setattr(message, field.name, _values(field, raw)[-1])
    return message
