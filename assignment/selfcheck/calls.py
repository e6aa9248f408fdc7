"""Calls a function, and turns whatever happens into plain data."""

import io
import linecache
import math
import re
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from traceback import walk_tb
from types import FrameType
from typing import Any, NamedTuple
from warnings import catch_warnings

import numpy as np

from selfcheck.verdict import Place

MOST_NUMBERS = 2000  # in one array of an answer; a larger one is reported by its shape alone
LARGEST = 1e100  # keeps the checks' own arithmetic from overflowing


class Unusable(Exception):
    """The student's function gave nothing that a check can work with."""


class Call(NamedTuple):
    args: tuple[Any, ...]
    measured: bool = False  # also count executed lines and memory

    def key(self) -> tuple[Any, ...]:
        args = ((a.shape, a.tobytes()) if isinstance(a, np.ndarray) else a for a in self.args)
        return (self.measured, *args)


def size(value: object) -> int:
    """How many numbers an input holds."""
    return sum(map(size, value)) if isinstance(value, tuple) else getattr(value, "size", 1)


# A returned number or array: its shape and entries. For anything else: None and no entries.
Part = tuple[tuple[int, ...] | None, list[float]]


class Answer(NamedTuple):
    parts: list[Part]  # one, or several for a function that returns a tuple; none if it raised
    text: str = ""  # the exception, or what was returned in place of numbers
    place: Place | None = None
    changed: int = 0  # which argument, counting from 1, if any
    lines: int = 0
    peak_bytes: int = 0
    printed: str = ""

    def shapes(self) -> list[tuple[int, ...] | None]:
        return [shape for shape, _ in self.parts]

    def value(self) -> Any:
        if not self.parts or not all(map(usable, self.parts)):
            raise Unusable
        values = [np.array(numbers).reshape(shape or ())[()] for shape, numbers in self.parts]
        return values[0] if len(values) == 1 else tuple(values)


def usable(part: Part) -> bool:
    return complete(part) and sum(map(abs, part[1])) < LARGEST  # false for nan too


def complete(part: Part) -> bool:
    shape, numbers = part
    if shape is None or len(shape) > 8:
        return False
    return min(shape, default=1) > 0 and math.prod(shape) == len(numbers)


def agree(got: Part, expected: Part, tolerance: float = 1e-9, scale: float = 1.0) -> bool:
    """Equal to within `tolerance` of the largest expected entry, or of `scale` if that is more."""
    if got == expected:
        return True
    if got[0] != expected[0] or len(got[1]) != len(expected[1]):
        return False
    return math.dist(got[1], expected[1]) <= tolerance * max(scale, math.hypot(*expected[1]))


def observe(function: Callable[..., Any], call: Call, several: bool) -> Answer:
    """`several` says that the function should return a tuple of values."""
    args = [a.copy() if type(a) is np.ndarray else a for a in call.args]
    lines = peak = 0
    try:
        if call.measured:
            value, lines, peak = _measure(function, args)
        else:
            value = function(*args)
        if several and isinstance(value, tuple | list):
            parts = [_part(item) for item in value[:9]]
        else:
            parts = [_part(value)]
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        return failure(error)
    changed = 0
    for i, mine in enumerate(call.args):
        theirs = args[i]
        if mine is not theirs and (
            mine.tobytes() != theirs.tobytes() or mine.shape != theirs.shape
        ):
            changed = i + 1
    text = "" if parts and parts[0][0] is not None else _kind(value)
    return Answer(parts or [(None, [])], text, None, changed, lines, peak)


def _part(value: object) -> Part:
    if isinstance(value, float):
        return (), [float(value)]
    try:
        array = np.asarray(value)
        if value is None or array.dtype.kind not in "fiubO":
            return None, []
        small = array.size <= MOST_NUMBERS
        return array.shape, array.astype(float, copy=False).ravel().tolist() if small else []
    except (ValueError, TypeError):  # ragged, or not numbers
        return None, []


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__[:40]}"


def _measure(function: Callable[..., Any], args: list[Any]) -> tuple[Any, int, int]:
    lines = 0

    def count(frame: FrameType, event: str, arg: object) -> Any:
        nonlocal lines
        lines += 1
        return count

    previous = sys.gettrace()
    tracemalloc.start()
    sys.settrace(count)
    try:
        value = function(*args)
        if sys.gettrace() is not count or not tracemalloc.is_tracing():
            raise RuntimeError("this function switched off the measuring of its lines or memory")
        return value, lines, tracemalloc.get_traced_memory()[1]
    finally:
        sys.settrace(previous)
        tracemalloc.stop()


def failure(error: BaseException) -> Answer:
    """An exception, placed on the student's own line."""
    place = None
    for frame, line in walk_tb(error.__traceback__):
        if program := frame.f_globals.get("__program__"):
            # A name is missing because the statement that sets it failed: that is the real error.
            cause = isinstance(error, NameError) and frame.f_globals["__errors__"].get(error.name)
            if cause and not isinstance(cause, NameError):
                return failure(cause)
            place = program.place(line)
        elif frame.f_globals.get("__name__") == "__main__":  # a running notebook
            code = linecache.getline(frame.f_code.co_filename, line).strip()
            place = Place(f"the cell of {frame.f_code.co_name}", 0, line, code)
    text = (
        f"{type(error).__name__}: {error}".removesuffix(": ")[:400]
        .encode(errors="replace")
        .decode()
    )
    # Addresses differ between runs, and the same work must get the same feedback.
    return Answer([], re.sub(r" at 0x[0-9a-f]+", "", text), vars(error).get("place", place))


class Printed(io.RawIOBase):
    """Keeps the start of what is written to it."""

    def __init__(self, limit: int) -> None:
        self.limit, self.start, self.full = limit, b"", False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if not self.full:
            self.start += bytes(data[: self.limit + 1])
            self.full = len(self.start) > self.limit
        return len(data)

    def add_to(self, answer: Answer) -> Answer:
        """Gives an answer what was printed since the last one."""
        if not self.start:
            return answer
        lines = self.start[: self.limit].decode(errors="replace").rstrip().split("\n")
        cut = self.full or len(lines) > 20
        self.start, self.full = b"", False
        return answer._replace(printed="\n".join(lines[:20] + ["... (cut short)"] * cut))


def print_if_heard(*args: object, **kwargs: Any) -> None:
    """The student's `print`. Formatting arrays that nobody will read could use up their time."""
    stream = kwargs.get("file") or sys.stdout
    if not getattr(getattr(stream, "buffer", None), "full", False):
        print(*args, **kwargs)


@contextmanager
def quietly(limit: int) -> Iterator[Printed]:
    """Catches prints and ignores warnings: neither is a mistake."""
    printed = Printed(limit)
    stream = io.TextIOWrapper(printed, "utf-8", errors="replace", write_through=True)  # type: ignore[type-var]
    with (
        redirect_stdout(stream),
        redirect_stderr(stream),
        catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        np.printoptions(threshold=30, edgeitems=2),  # else printing an array is a loop over it
    ):
        yield printed
