"""Parses cells into statements, so that a syntax error spoils only the statement that holds it."""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

MAGIC = re.compile(r"(\s*)(?:%time\s+(.*)|(?:\w+\s*=\s*)?[%!].*)")
STARTS_STATEMENT = re.compile(r"(?![\s#)\]}]|(?:else|elif|except|finally)\b).")
UNFINISHED = re.compile("never closed|unterminated triple|unexpected EOF")
UNPARSABLE = (SyntaxError, RecursionError, MemoryError)


class Broken(NamedTuple):
    """A function that does not parse."""

    name: str
    message: str
    line: int


def statements(cells: list[str]) -> Iterator[ast.stmt | Broken]:
    """Lines are numbered straight through all the cells."""
    blocks: list[list[str]] = []
    for cell in cells:
        lines = cell.split("\n")
        if not re.match(r"(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#]", cell):
            blocks.append(lines)
        elif blocks and _continues(blocks[-1], lines):
            blocks[-1] += lines
        else:
            blocks.append(textwrap.dedent(cell).split("\n"))  # as Jupyter does
    offset = 0
    for lines in blocks:
        try:
            yield from _parse(lines, offset)
        except UNPARSABLE:
            yield from _salvage(lines, offset)
        offset += len(lines)


def _continues(previous: list[str], lines: list[str]) -> bool:
    """Whether an indented cell is the second half of a function that was split in two."""
    try:
        last = _parse(previous + lines, 0)[-1]
    except UNPARSABLE:
        return False
    return not (isinstance(last, ast.FunctionDef) and isinstance(last.body[-1], ast.FunctionDef))


def _parse(lines: list[str], offset: int) -> list[ast.stmt]:
    """Drops a magic only where Python rejects the line: `% 2` may well continue an expression."""
    lines = list(lines)
    while True:
        try:
            return ast.parse("\n" * offset + "\n".join(lines)).body
        except SyntaxError as error:
            index = (error.lineno or 0) - offset - 1
            magic = MAGIC.fullmatch(lines[index]) if 0 <= index < len(lines) else None
            if not magic or not magic[1]:
                raise
            lines[index] = magic[1] + (magic[2] or "pass")


def _salvage(lines: list[str], offset: int) -> Iterator[ast.stmt | Broken]:
    """Parses one unindented statement at a time."""
    starts = [i for i, line in enumerate(lines) if STARTS_STATEMENT.match(line)] + [len(lines)]
    done = 0
    for k, start in enumerate(starts[:-1]):
        if start < done:
            continue
        failure: Exception | None = None
        for end in starts[k + 1 :]:
            try:
                yield from _parse(lines[start:end], offset + start)
            except UNPARSABLE as error:
                failure = failure or error
                if UNFINISHED.search(str(error)) or lines[end - 1].startswith("@"):
                    continue
            else:
                done, failure = end, None
            break
        if failure and (function := re.match(r"def\s+(\w+)", lines[start])):
            yield broken(function[1], failure, offset + start + 1)


def broken(name: str, error: Exception, line: int) -> Broken:
    if not isinstance(error, SyntaxError):
        return Broken(name, "the code is nested too deeply", line)
    # Python's own mention of a line would count through all the cells.
    message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    return Broken(name, message, error.lineno or line)
