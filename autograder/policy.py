"""From raw score to final score: the roster, late penalties, extensions and manual changes."""

import difflib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from autograder import UserError, dates, sheets
from autograder.gradebooks import Gradebook, label
from autograder.result import Result, Student
from autograder.settings import Late, Settings
from autograder.sheets import heading, id_key, name_key

# What a column holds, and the headings that people give it. The first id names the student.
HEADINGS = {
    "id": "student id studentid userid sid studentnumber studentno idnumber orgdefinedid username "
    "user login loginid netid sisuserid sisloginid email emailaddress studentemail alias aliases",
    "name": "name fullname studentname",
    "name_parts": "firstname givenname first lastname surname familyname last",
    "due": "due duedate newdue newduedate deadline newdeadline extendedto",
    "extra_days": "extradays days extensiondays daysextension",
    "extension": "extension",  # either of the two above
    "adjustment": "adjustment adjust change pointchange pointschange extrapoints bonus",
    "score": "score setscore finalscore manualscore newscore override grade",
    "submitted": "submitted submittedat submissiontime timestamp",
    "reason": "reason reasons comment comments why",
}
MEANING = {word: field for field, words in HEADINGS.items() for word in words.split()}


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


class Policy(Struct):
    late: Late
    roster: dict[str, Student]  # under each of a person's ids, as are the next three
    adjustments: dict[str, list[Adjustment]]
    worksheet_ids: dict[str, list[str]]
    worksheet_times: dict[str, datetime]
    notes: list[str]

    @classmethod
    def load(cls, settings: Settings, gradebook: Gradebook | None = None) -> Self:
        roster = _read_roster(settings.roster) if settings.roster else {}
        policy = cls(settings.late, roster, {}, {}, {}, [])
        # Moodle's download has neither times nor lasting ids, but its worksheet has both.
        for entry in gradebook.entries if gradebook else []:
            if entry.submitted:
                key = id_key(entry.ids[0])
                policy.worksheet_ids[key] = entry.ids[1:]
                with suppress(UserError):  # the time stays unknown, which `unmatched` reports
                    time = dates.parse(entry.submitted, settings.zone, needs_time=True)
                    policy.worksheet_times[key] = time
        if settings.adjustments:
            policy._read_adjustments(settings.adjustments, settings.zone)
        return policy

    def identify(self, student: Student) -> Student:
        """The same student, with the roster's name and any further ids."""
        ids = [*student.aliases, *self.worksheet_ids.get(id_key(student.student), [])]
        name = student.name
        if len(people := self._people(student)) == 1:
            name, ids = people[0].name or name, [*ids, *people[0].aliases]
        aliases = [alias for alias in dict.fromkeys(ids) if alias != student.student]
        return replace(student, name=name, aliases=aliases)

    def missing(self, students: Sequence[Student]) -> list[Student]:
        """Who is on the roster and handed in nothing. An id found only in the adjustments is
        more likely a typo than a student, so `unmatched` reports that instead."""
        seen = {person.student for student in students for person in self._people(student)}
        absent = {p.student: p for p in self.roster.values() if p.student not in seen}.values()
        # Some downloads use ids that no roster has. Their students did hand something in.
        present = Counter(name_key(s.name) for s in students if s.name and not self._people(s))
        wanted = Counter(name_key(person.name) for person in absent)
        return [
            replace(person, aliases=[alias for alias in person.aliases if alias != person.student])
            for person in absent
            if present[name_key(person.name)] < wanted[name_key(person.name)]
        ]

    def unmatched(self, students: Sequence[Student]) -> list[str]:
        """What staff should know about the class as a whole."""
        absent = [s for s in students if isinstance(s, Result) and s.status == "missing"]
        students = [s for s in students if not (isinstance(s, Result) and s.status == "missing")]
        notes, users = list(self.notes), defaultdict(list)
        for student in [*students, *(absent or self.missing(students))]:
            for row in self._rows(student):
                users[row.line].append(student.student)
        for line, row in {r.line: r for rows in self.adjustments.values() for r in rows}.items():
            if not users[line]:
                notes.append(
                    f'Adjustments, line {line}: "{row.ids[0]}" matches nobody, so it was not used. '
                    "Correct the id, or put the student in the roster with every id they have."
                )
            elif len(users[line]) > 1:
                notes.append(f"Adjustments, line {line} applied to {' and '.join(users[line])}.")
        strangers = [label(s.student, s.name) for s in students if len(self._people(s)) != 1]
        if self.roster and strangers:
            notes.append(f"Graded, but not matched to one roster row: {'; '.join(strangers)}.")
        unknown = sum(self._submitted(student) is None for student in students)
        if self.late.due and unknown:
            notes.append(
                f"The submission time is unknown for {unknown} of {len(students)} students, so they"
                ' have no late penalty. Times can go in a "submitted" column of the adjustments.'
            )
        if self.late.penalty_per_day and not self.late.due:
            notes.append("A late penalty is set but late.due is not, so nothing is late.")
        return notes

    def apply(self, result: Result) -> Result:
        """Work out the final score afresh, so that no earlier penalty or adjustment lingers."""
        late, rows, flags = self.late, self._rows(result), []
        change = _combine(rows)
        if clash := _clash(rows):
            flags.append(f"{clash} The last was used.")
        if change.due and late.due and change.due < late.due:
            flags.append("The extension ends before the class's due date, which was used instead.")
        due = max(filter(None, (late.due, change.due)), default=None)
        submitted = None if result.status == "missing" else self._submitted(result)
        days = None
        if due and submitted:
            # An aware datetime counts days by the wall clock, so daylight saving moves no deadline.
            due += timedelta(days=change.extra_days or 0)
            arrived = submitted.astimezone(UTC) - timedelta(minutes=late.grace_minutes)
            arrived = arrived.astimezone(due.tzinfo).replace(second=0, microsecond=0)
            days = max(0, math.ceil((arrived - due) / timedelta(days=1)))
        elif result.marked_late and late.penalty_per_day and change.score is None:
            flags.append("Marked late by the LMS, but not penalised: how late is unknown.")

        raw = result.raw_score or 0
        penalty = round(min((days or 0) * late.penalty_per_day, late.max_penalty, raw), 2)
        score = change.score
        if score is None and result.raw_score is not None:
            score = round(max(0, raw - penalty + (change.adjustment or 0)), 2)
        if score is None and change.adjustment:
            flags.append("The adjustment was not used, as there is no score. Set a score instead.")
        if score is not None and score > result.max_score:
            flags.append(f"The adjusted score, {score:g}, is above the maximum.")
        return replace(
            result,
            score=None if score is None else float(score),
            penalty=float(penalty),
            days_late=days,
            adjustment=0.0 if score is None else float(round(score - (raw - penalty), 2)),
            adjustment_reason=change.reason,
            policy_flags=flags,
        )

    def _keys(self, student: Student) -> list[str]:
        more = self.worksheet_ids.get(id_key(student.student), [])
        return [id_key(text) for text in (student.student, *student.aliases, *more)]

    def _people(self, student: Student) -> list[Student]:
        found = filter(None, map(self.roster.get, self._keys(student)))
        return list({person.student: person for person in found}.values())

    def _rows(self, student: Student) -> list[Adjustment]:
        keys = self._keys(self.identify(student))
        rows = {row.line: row for key in keys for row in self.adjustments.get(key, [])}
        return [rows[line] for line in sorted(rows)]

    def _submitted(self, student: Student) -> datetime | None:
        by_staff = _combine(self._rows(student)).submitted
        return by_staff or student.submitted or self.worksheet_times.get(id_key(student.student))

    def _read_adjustments(self, path: Path, zone: tzinfo | None) -> None:
        header, rows = _read_people(path)
        fields = [MEANING.get(heading(title)) for title in header]
        ignored = [title for title in header if title and heading(title) not in MEANING]
        for field, title in zip(fields, header, strict=True):
            near = difflib.get_close_matches(heading(title), MEANING, n=1, cutoff=0.8)
            if not field and near:
                raise UserError(f'{path}: unknown column "{title}". Is it "{MEANING[near[0]]}"?')
            if (
                field not in (None, "id", "name", "name_parts", "reason")
                and fields.count(field) > 1
            ):
                raise UserError(f'{path}: several columns mean "{field}". Keep one of them.')
        if ignored:
            self.notes.append(f"These columns of {path.name} were not used: {', '.join(ignored)}.")
        for line, ids, cells in rows:
            with sheets.at(path, line):
                row = _adjustment(line, ids, cells, zone)
                if ignored and row == Adjustment(line, ids, row.reason) and cells.get(""):
                    raise UserError(
                        f'"{cells[""]}" is in a column with no meaning ({", ".join(ignored)}). '
                        "Use due, extra_days, adjustment (points to add), score or submitted."
                    )
                for key in map(id_key, ids):
                    self.adjustments.setdefault(key, []).append(row)
                if clash := _clash(self._rows(Student(student=ids[0], aliases=ids))):
                    raise UserError(f"{clash} Keep one of them.")


def _read_people(path: Path) -> tuple[list[str], list[tuple[int, list[str], dict[str, str]]]]:
    """The header, then each row's line, ids and other cells by meaning ("" for no meaning)."""

    def recognise(cells: list[str]) -> int:
        fields = [MEANING[word] for word in map(heading, cells) if word in MEANING]
        return len(fields) if "id" in fields else 0

    header, rows = sheets.read(
        path, recognise, 'the header needs a column of ids, such as "student", "id" or "email".'
    )
    words = [heading(title) for title in header]
    named = any(MEANING.get(word, "").startswith("name") for word in words)
    if "student" in words and {"id", "studentid", "sid"} & set(words) and not named:
        words[words.index("student")] = "name"  # as in a Canvas gradebook
    # In the order of HEADINGS, so that the order of the columns makes no difference.
    rank = {word: place for place, word in enumerate(MEANING)}
    order = sorted(range(len(words)), key=lambda index: rank.get(words[index], 0))
    people = []
    for line, row in rows:
        cells = defaultdict(list)
        for index in order:
            if (text := " ".join(row[index].split())) and text.lower() not in ("-", "n/a"):
                cells[MEANING.get(words[index], "")].append(text)
        ids = [
            part.strip().lstrip("#'") for text in cells.pop("id", []) for part in text.split(";")
        ]
        if ids := [text for text in ids if text]:
            people.append((line, ids, {field: " ".join(cells[field]) for field in cells}))
        elif cells.keys() - {""} and heading(row[0]) != "pointspossible":
            raise UserError(f"{path}, line {line}: there is no id. Add one, or delete the row.")
    return header, people


def _read_roster(path: Path) -> dict[str, Student]:
    roster: dict[str, Student] = {}
    for line, ids, cells in _read_people(path)[1]:
        # The id becomes the name of a folder if this student hands in nothing.
        safe = re.sub(r"^\.|[^\w.@+-]", "_", ids[0])[:60]
        safe = safe if safe == ids[0] else f"{safe}-{line}"
        person = Student(
            student=safe, name=cells.get("name") or cells.get("name_parts", ""), aliases=ids
        )
        for text in ids:
            other = roster.setdefault(id_key(text), person)
            if (other.name, other.aliases) != (person.name, person.aliases):
                raise UserError(
                    f'{path}, line {line}: "{text}" is also an id of '
                    f"{label(other.student, other.name)}. Give each student one row."
                )
    return roster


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


def _combine(rows: list[Adjustment]) -> Adjustment:
    """One student's rows as one. Point changes add up."""
    reasons = dict.fromkeys(row.reason for row in rows if row.reason)
    total = Adjustment(0, [], "; ".join(reasons), adjustment=sum(r.adjustment or 0 for r in rows))
    for row in rows:
        for field in ("due", "extra_days", "score", "submitted"):
            if (value := getattr(row, field)) is not None:
                setattr(total, field, value)
    return total


def _clash(rows: list[Adjustment]) -> str:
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
