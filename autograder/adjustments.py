"""The adjustments sheet: extensions, submission times and manual changes of score."""

import difflib
import re
from collections import defaultdict
from datetime import datetime, tzinfo
from pathlib import Path

from msgspec import Struct

from autograder import UserError, dates, sheets
from autograder.roster import MEANING, read_people
from autograder.sheets import heading


class Adjustment(Struct):
    """One row of the adjustments sheet."""

    line: int
    ids: list[str]
    reason: str
    due: datetime | None = None
    extra_days: float | None = None
    adjustment: float | None = None
    score: float | None = None
    submitted: datetime | None = None


def read_adjustments(path: Path, zone: tzinfo | None) -> tuple[list[Adjustment], list[str]]:
    """The rows, and notes for staff."""
    header, rows = read_people(path)
    fields = [MEANING.get(heading(title)) for title in header]
    ignored = [title for title in header if title and heading(title) not in MEANING]
    for field, title in zip(fields, header, strict=True):
        near = difflib.get_close_matches(heading(title), MEANING, n=1, cutoff=0.8)
        if not field and near:
            raise UserError(f'{path}: unknown column "{title}". Is it "{MEANING[near[0]]}"?')
        if field not in (None, "id", "name", "name_parts", "reason") and fields.count(field) > 1:
            raise UserError(f'{path}: several columns mean "{field}". Keep one of them.')
    notes = [f"These columns of {path.name} were not used: {', '.join(ignored)}."] * bool(ignored)
    adjustments = []
    for line, ids, cells in rows:
        with sheets.at(path, line):
            row = _adjustment(line, ids, cells, zone)
            if ignored and row == Adjustment(line, ids, row.reason) and cells.get(""):
                raise UserError(
                    f'"{cells[""]}" is in a column with no meaning ({", ".join(ignored)}). '
                    "Use due, extra_days, adjustment (points to add), score or submitted."
                )
        adjustments.append(row)
    return adjustments, notes


def _adjustment(
    line: int, ids: list[str], cells: dict[str, str], zone: tzinfo | None
) -> Adjustment:
    row = Adjustment(line, ids, cells.get("reason", ""))
    for field, text in cells.items():
        if field == "extension":
            is_days = re.fullmatch(r"(?i)[+-]?\d*[.,]?\d+\s*(days?)?", text[:100])
            field = "extra_days" if is_days else "due"
        if field in ("due", "submitted"):
            time = dates.parse(text, zone, needs_time=field == "submitted")
            setattr(row, field, time.astimezone(zone) if zone else time)
        elif field in ("extra_days", "adjustment", "score"):
            unit = "days?" if field == "extra_days" else "points?|pts"
            value = sheets.number(re.sub(f"(?i)({unit})$", "", text))
            lowest = -1000 if field == "adjustment" else 0
            if not lowest <= value <= 1000:
                raise UserError(f'{field} is "{text}", but must be from {lowest} to 1000.')
            setattr(row, field, value)
    return row


def combine(rows: list[Adjustment]) -> Adjustment:
    """One student's rows as one. Point changes add up."""
    reasons = dict.fromkeys(row.reason for row in rows if row.reason)
    total = Adjustment(0, [], "; ".join(reasons), adjustment=sum(r.adjustment or 0 for r in rows))
    for row in rows:
        for field in ("due", "extra_days", "score", "submitted"):
            if (value := getattr(row, field)) is not None:
                setattr(total, field, value)
    return total


def clash(rows: list[Adjustment]) -> str:
    """Why one student's rows can be read in two ways, if they can."""
    given: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        facts: dict[str, list[object]] = {
            "an extension": [row.due, row.extra_days or None],
            "a score": [row.score],
            "a submission time": [row.submitted],
            f"the same {row.adjustment} points ({row.reason})": [row.adjustment or None],
        }
        for what, values in facts.items():
            given[what] += [row.line for value in values if value is not None]
    if given["a score"]:
        given["a score"] += [row.line for row in rows if row.adjustment]
    for what, lines in given.items():
        if len(lines) > 1:
            where = " and line ".join(map(str, sorted(set(lines))))
            return f"The adjustments give {rows[0].ids[0]} {what} twice, on line {where}."
    return ""
