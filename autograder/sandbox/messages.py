"""What crosses the boundary. Pickles go in; only typed, size-capped plain data comes out."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from selfcheck.calls import Answer
from selfcheck.source import Source
from selfcheck.verdict import Place

LARGEST_MESSAGE = 4_000_000


class Job(NamedTuple):
    """What a child gets first. Then each request is a function's name and helpers to borrow."""

    source: Source
    siblings: dict[str, Source]
    modules: list[str]  # to import before files are closed off


class Confined(Struct, tag=True):
    """Sent before the submission is so much as parsed, so it can be believed."""

    failure: str = ""


class Parsed(Struct, tag=True):
    """Sent before any student code runs."""

    uses: dict[str, list[str]]  # for each exercise that is started, the names that it relies on


class Answered(Struct, tag=True):
    answers: list[Answer]


class Stopped(Struct, tag=True):
    out_of_memory: bool
    place: Place | None


class NeedsModule(Struct, tag=True):
    name: str


class Array(Struct):
    dtype: Literal["f", "i"]
    shape: tuple[int, ...]
    data: bytes

    def value(self) -> object:
        return np.frombuffer(self.data, self.dtype + "8").reshape(self.shape)[()]


Plain = Array | str | int | float


class CallsHelper(Struct, tag=True):
    name: str
    args: list[Plain]
    kwargs: dict[str, Plain]


Message = Confined | Parsed | Answered | Stopped | NeedsModule | CallsHelper


def plain(value: object) -> Plain:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str | int | float):
        return value
    array = np.asarray(value)
    if array.dtype.kind in "iu":
        return Array("i", array.shape, array.astype(np.int64, copy=False).tobytes())
    return Array("f", array.shape, array.astype(np.float64, copy=False).tobytes())


def framed(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data
