"""Read spreadsheets as people save them, and write CSV that is safe to open in Excel."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from autograder import UserError

Row = tuple[int, list[str]]  # a line number and its cells
MAX_MB = 20
MAX_ROWS = 100_000
TITLE_ROWS = 30  # how far down the header may be
# Where commas are decimal marks Excel splits a line at semicolons, which start cells of their own.
# East Asian editions of Excel also take the full-width signs.
FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
PLAIN_NUMBER = re.compile(r"[+-]?[\d.,]*%?")


def read(
    path: Path, recognise: Callable[[list[str]], int], expected: str
) -> tuple[list[str], list[Row]]:
    """The header, which is the row that `recognise` rates highest, and the rows below it."""

    def find_header(rows: Iterable[Row]) -> tuple[int, int]:
        rated = ((recognise(cells), line) for line, cells in islice(rows, TITLE_ROWS))
        return max(rated, key=lambda pair: pair[0], default=(0, 0))

    try:
        if path.stat().st_size > MAX_MB * 2**20:
            raise UserError(f"{path} is over the limit of {MAX_MB} MB.")
        if path.suffix.lower() == ".xlsx":
            tabs = [tab for tab in _workbook(path) if find_header(tab)[0]]
            if len(tabs) > 1:
                raise UserError(f"{path} has several tabs that fit. Save the right one by itself.")
            rows = tabs[0] if tabs else []
        else:
            text = path.read_text(encoding="utf-8-sig")
            separator = max(",;\t|", key=lambda mark: find_header(_csv(path, text, mark))[0])
            rows = list(islice(_csv(path, text, separator, strict=True), MAX_ROWS + 1))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(
            f'{path} is not UTF-8 text. Open it in a spreadsheet and save it as "CSV UTF-8".'
        ) from None
    if len(rows) > MAX_ROWS:
        raise UserError(f"{path} is over the limit of {MAX_ROWS:,} rows.")
    rating, start = find_header(rows)
    if not rating:
        raise UserError(f"{path}: {expected}")
    header = [cell.strip() for cell in dict(rows)[start]]
    while not header[-1]:
        header.pop()
    body = [row for row in rows if row[0] > start and [c.strip() for c in row[1]] != header]
    for line, cells in body:
        if extra := "".join(cells[len(header) :]).strip():
            raise UserError(
                f'{path}, line {line}: "{extra[:80]}" is past the last heading. Add a heading, '
                "or put double quotes around a cell that contains the separator."
            )
    return header, [(line, (cells + [""] * len(header))[: len(header)]) for line, cells in body]


def _csv(path: Path, text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise UserError(f"{path}, line {line}: {error}. Check its double quotes.") from None


def _workbook(path: Path) -> list[list[Row]]:
    import openpyxl

    tabs = []
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(item.file_size for item in archive.infolist()) > MAX_MB * 2**20:
                raise ValueError(f"it unpacks to over {MAX_MB} MB")
        with (
            warnings.catch_warnings(action="ignore"),  # about styles, which we do not need
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            for tab in book.worksheets:
                tab.reset_dimensions()  # some programs misstate them
                rows = enumerate(([_shown(cell) for cell in row] for row in tab.iter_rows()), 1)
                tabs.append([(line, cells) for line, cells in rows if "".join(cells).strip()])
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise UserError(f'{path} cannot be read ({error}). Save it as "CSV UTF-8".') from None
    return tabs


def _shown(cell: Any) -> str:
    """A workbook cell as its author saw it: a day is not midnight, and 10% is not 0.1 points."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time() and "h" not in cell.number_format:
        return str(value.date())
    if isinstance(value, int | float) and "%" in cell.number_format:
        return f"{value * 100:g}%"
    return _text(value)


@contextmanager
def at(path: Path, line: int) -> Iterator[None]:
    """Say where in a sheet any UserError came from."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}, line {line}: {error}") from None


def number(text: str) -> float:
    clean = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", unicodedata.normalize("NFKC", text).strip())
    # Three digits after a comma could be thousands.
    if not re.fullmatch(r"[+-]?(\d{1,6}|\d{0,6}(\.\d+|,(?!\d{3}$)\d+))(E[+-]0\d)?", clean):
        raise UserError(f'"{text[:80]}" is not a plain number. Write it like 5, -2 or 2.5.')
    return float(clean.replace(",", "."))


def heading(text: str) -> str:
    """A column's heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


def id_key(text: str) -> str:
    """An id without its case, Brightspace's #, or what spreadsheets do to long numbers."""
    key = unicodedata.normalize("NFKC", text).casefold().strip().lstrip("#'")
    if re.fullmatch(r"\d{1,3}([,. ]\d{3})+", key):
        key = re.sub(r"\D", "", key)
    number = re.fullmatch(r"(\d{1,30})([.,]0+)?", key)
    return str(int(number[1])) if number else key


def name_key(text: str) -> str:
    """A name without its case or word order, since "Family, Given" is as common as the reverse."""
    words = unicodedata.normalize("NFKC", text).casefold().replace(",", " ").split()
    return " ".join(sorted(words))


def unrelated(name: str, other: str) -> bool:
    """Whether both names are known and neither holds a word of the other, however it is spaced."""
    one, two = ([*filter(None, map(heading, name_key(text).split()))] for text in (name, other))
    shared = any(word in "".join(b) for a, b in ((one, two), (two, one)) for word in a)
    return bool(one and two) and not shared


def defuse(text: str) -> str:
    """Put an apostrophe wherever a spreadsheet would see a formula begin."""
    return text if PLAIN_NUMBER.fullmatch(text) else FORMULA.sub("'", text)


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    return encode([defuse(_text(cell)) for cell in row] for row in rows)


def encode(rows: Iterable[Sequence[str]], quote_all: bool = False) -> bytes:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    text = out.getvalue()
    # Excel needs the byte-order mark to read UTF-8, and scripts are better off without it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")


def _text(value: object) -> str:
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
