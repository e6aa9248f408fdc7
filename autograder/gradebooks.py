"""Fill our column of the gradebook that was downloaded from an LMS, and leave the rest alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from msgspec import Struct

from autograder import UserError, sheets
from autograder.result import Result, Student
from autograder.sheets import heading, id_key, name_key, unrelated


class Format(Struct, frozen=True):
    """One LMS's sheet. Headings are as `sheets.heading` gives them."""

    name: str
    marks: str  # headings that it always has, with | between alternatives
    ids: str  # headings of the columns that identify a student
    column: str  # a grade column's heading, capturing its title and perhaps its maximum
    title: str = ""  # our column's title, where the sheet is for one assignment
    by_name: bool = False  # the ids in this LMS's download of submissions are not in this sheet
    teams: bool = False  # that download gives a team's number in place of a student's
    creates: bool = False  # an upload with a new column creates the assignment
    quote_all: bool = False


FORMATS = [
    Format(
        "Canvas gradebook",
        marks="student|lastname id section",
        ids="id sisuserid sisloginid integrationid",
        column=r"(?P<title>.*?)(\s*\(\d+\))?",
        creates=True,
    ),
    Format(
        "Moodle grading worksheet",
        marks="identifier grade lastmodifiedgrade",
        ids="identifier emailaddress idnumber username",
        column=r"(?P<title>grade)",
        title="Grade",
        teams=True,
    ),
    Format(
        "Brightspace grade export",
        marks="orgdefinedid|username endoflineindicator",
        ids="orgdefinedid username email",
        column=r"(?P<title>.*) Points Grade(\s*<Numeric MaxPoints:(?P<max>[\d.,]+).*>)?",
        by_name=True,
    ),
    Format(
        "Moodle grade export",
        marks="firstname lastname|surname emailaddress|idnumber",
        ids="emailaddress idnumber username",
        column=r"(Assignment: )?(?P<title>.*?)( \(Real\))?",
        by_name=True,
    ),
    Format(
        "Blackboard Grade Center",
        marks="username lastname|firstname|studentid",
        ids="username studentid",
        column=r"(?P<title>.*?)\s*(\[Total Pts: (?P<max>[\d.,]+)( Score)?\])?\s*\|\s*\d+",
        quote_all=True,
    ),
]
NAMES = ("student", "fullname", "firstname", "lastname", "surname")
EXCUSED = ("ex", "excused", "exempt", "n/a")
NOTES = {
    "ambiguous": "Not entered, as the row is not certain (give their ids in the roster)",
    "absent": "Not entered, as they are not in the gradebook",
    "excused": "Left alone, as they are excused or their grade is locked",
    "blank": "Left as they were, as we have no score for them",
    "replaced": "An earlier grade was replaced",
    "named": "Matched by name alone, so check them",
}


class Entry(Struct):
    """One student's row."""

    row: int
    ids: list[str]
    name: str
    maximum: float | None
    locked: bool
    submitted: str  # as Moodle's worksheet spells it


class Filled(Struct):
    name: str
    data: bytes
    notes: list[str]


class Gradebook(Struct):
    format: Format
    header: list[str]
    rows: list[list[str]]
    entries: list[Entry]
    column: int
    created: bool  # our column was not in the download

    @classmethod
    def load(cls, path: Path, column: str) -> Self:
        header, rows = sheets.read(
            path,
            lambda cells: _recognise(cells) is not None,
            "this is not a gradebook from Canvas, Moodle, Blackboard or Brightspace with English "
            "headings. docs/gradebooks.md says what to download.",
        )
        form = _recognise(header)
        assert form
        index, stated = _find_column(path, form, header, form.title or column)
        if created := index == len(header):
            header, rows = [*header, column], [(line, [*cells, ""]) for line, cells in rows]
        headings, entries = [heading(cell) for cell in header], []
        if "scale" in headings and form.title:
            raise UserError(f"{path}: set the assignment's grade type to Point, not Scale.")
        for row, (line, cells) in enumerate(rows):
            cell = dict(zip(headings, map(str.strip, cells), strict=True))
            if "identifier" in cell:
                cell["identifier"] = re.sub(r"^\D+", "", cell["identifier"])  # "Participant 7731"
            ids = [cell[key] for key in form.ids.split() if cell.get(key)]
            if heading(cells[0]) == "pointspossible":
                stated = cells[index].strip()
            with sheets.at(path, line):
                text = cell.get("maximumgrade", stated)
                maximum = sheets.number(text) if text else None
            if not ids:
                continue
            name = " ".join(cell[key] for key in NAMES if cell.get(key))
            locked = cell.get("gradecanbechanged", "").lower() == "no"
            locked |= cells[index].strip().lower() in EXCUSED
            submitted = cell.get("lastmodifiedsubmission", "")
            entries.append(Entry(row, ids, name, maximum, locked, submitted))
        return cls(form, header, [cells for _, cells in rows], entries, index, created)

    def fill(self, results: Sequence[Result]) -> Filled:
        rows = [list(map(self._defuse, self.header, cells)) for cells in self.rows]
        scores, listed = self._match(results)
        notes = []
        for entry in self.entries:
            result, old = scores.get(entry.row), rows[entry.row][self.column].strip()
            who = label(entry.ids[0], entry.name)
            if entry.locked or result is None or result.score is None:
                listed["excused" if entry.locked else "blank"].append(who)
                continue
            maximum = entry.maximum or result.max_score
            new = round(result.score * maximum / result.max_score, 2)
            rows[entry.row][self.column] = f"{new:.10g}"
            if re.fullmatch(r"\d+([.,]\d+)?", old) and float(old.replace(",", ".")) != new:
                listed["replaced"].append(f"{who} had {old}")
            if maximum != result.max_score:
                notes.append(f"Scores were scaled to the gradebook's maximum of {maximum:g}.")
            elif not entry.maximum and not self.created:
                notes.append(f"The gradebook gives no maximum, so scores are out of {maximum}.")
        if self.created:
            notes.append(
                f'There was no column "{self.header[-1]}", so uploading will create an assignment. '
                "To fill an existing one, set gradebook_column to its name."
            )
            for cells in rows:
                if results and heading(cells[0]) == "pointspossible":
                    cells[self.column] = str(results[0].max_score)
        notes += [f"{NOTES[key]}: {'; '.join(listed[key])}." for key in NOTES if listed[key]]
        data = sheets.encode([self.header, *rows], self.format.quote_all)
        return Filled("gradebook.csv", data, list(dict.fromkeys(notes)))

    def _match(self, results: Sequence[Result]) -> tuple[dict[int, Result], dict[str, list[str]]]:
        """The result for each row that has exactly one, and who is to be listed under NOTES."""
        with_id, with_name = defaultdict(list), defaultdict(list)
        for entry in self.entries:
            with_name[name_key(entry.name)].append(entry)
            for key in map(id_key, entry.ids):
                with_id[key].append(entry)
        namesakes = Counter(name_key(result.name) for result in results)
        claims, listed = defaultdict(list), defaultdict[str, list[str]](list)
        for result in results:
            if result.score is None:
                continue
            name = name_key(result.name)
            found = [e for e in with_id[id_key(result.student)] if not self._chance(result, e)]
            found += [entry for alias in result.aliases for entry in with_id[id_key(alias)]]
            if by_name := bool(not found and name and self.format.by_name):
                found = with_name[name]
            if len({entry.row for entry in found}) == 1 and not (by_name and namesakes[name] > 1):
                claims[found[0].row].append((result, by_name))
            else:
                listed["ambiguous" if found else "absent"].append(
                    label(result.student, result.name)
                )
        for rivals in claims.values():
            for result, by_name in rivals:
                if by_name or len(rivals) > 1:
                    kind = "ambiguous" if len(rivals) > 1 else "named"
                    listed[kind].append(label(result.student, result.name))
        return {row: rivals[0][0] for row, rivals in claims.items() if len(rivals) == 1}, listed

    def _chance(self, student: Student, entry: Entry) -> bool:
        """Whether an LMS's internal number merely equals somebody else's student number."""
        if self.format.teams:
            return unrelated(entry.name, student.name)
        differ = student.name and entry.name and name_key(student.name) != name_key(entry.name)
        return bool(self.format.by_name and student.student.isdigit() and differ)

    def _defuse(self, title: str, cell: str) -> str:
        # The LMS reads ids and staff feedback back in, so an apostrophe there would do damage.
        plain_id = heading(title) in self.format.ids.split() and re.fullmatch(r"[\w.@+-]+", cell)
        return cell if plain_id or heading(title).startswith("feedback") else sheets.defuse(cell)


def label(student: str, name: str) -> str:
    return f"{student} ({name})" if name else student


def _recognise(header: list[str]) -> Format | None:
    headings = set(map(heading, header))
    for form in FORMATS:
        if all(headings.intersection(mark.split("|")) for mark in form.marks.split()):
            return form
    return None


def _find_column(path: Path, form: Format, header: list[str], title: str) -> tuple[int, str]:
    """Our column's place, which is past the end if it is to be added, and its stated maximum."""
    columns = {
        index: match
        for index, cell in enumerate(header)
        if (match := re.fullmatch(form.column, cell[:500], re.IGNORECASE))
        and heading(cell) not in (*NAMES, *form.ids.split())
    }
    wanted = title.casefold().split()
    ours = [
        index
        for index, match in columns.items()
        if wanted in (match["title"].casefold().split(), match[0].casefold().split())
    ]
    if len(ours) > 1:
        choices = " or ".join(f'"{header[index]}"' for index in ours)
        raise UserError(f'{path} has several "{title}" columns. Set gradebook_column to {choices}.')
    if ours:
        return ours[0], columns[ours[0]].groupdict().get("max") or ""
    if form.creates:
        return len(header), ""
    titles = ", ".join(f'"{match["title"]}"' for match in columns.values()) or "none"
    raise UserError(
        f'{path}: this {form.name} has no points column "{title}". Create it in the LMS and '
        f"download again, or set gradebook_column to another. It has: {titles}."
    )
