"""From raw score to final score: who is who, late penalties, extensions and manual changes."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, timedelta
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from autograder import UserError, dates, sheets
from autograder.adjustments import Adjustment, clash, combine, read_adjustments
from autograder.gradebooks import Gradebook, label
from autograder.result import Result, Student
from autograder.roster import Roster
from autograder.settings import Late, Settings
from autograder.sheets import id_key, name_key, unrelated


class Policy(Struct):
    """Call `identify` on each student first: the other methods rely on what it adds."""

    late: Late
    roster: Roster
    in_gradebook: dict[str, Student] = {}  # by the id that the LMS's download uses
    adjustments: dict[str, list[Adjustment]] = {}  # under each id in the row
    notes: list[str] = []

    @classmethod
    def load(cls, settings: Settings, gradebook: Gradebook | None = None) -> Self:
        policy = cls(settings.late, Roster.read(settings.roster) if settings.roster else Roster())
        for entry in gradebook.entries if gradebook and not gradebook.format.by_name else []:
            known = Student(student=entry.ids[0], name=entry.name)
            policy.in_gradebook[id_key(known.student)] = known
            # Moodle's download has neither times nor lasting ids, but its worksheet has both.
            if entry.submitted:
                known.aliases = entry.ids[1:]
                with suppress(UserError):  # the time stays unknown, which `unmatched` reports
                    known.submitted = dates.parse(entry.submitted, settings.zone, needs_time=True)
        if settings.adjustments:
            rows, policy.notes = read_adjustments(settings.adjustments, settings.zone)
            for row in rows:
                for key in map(id_key, row.ids):
                    policy.adjustments.setdefault(key, []).append(row)
                who = policy.identify(Student(student=row.ids[0], aliases=row.ids))
                with sheets.at(settings.adjustments, row.line):
                    if conflict := clash(policy._rows(who)):
                        raise UserError(f"{conflict} Keep one of them.")
        return policy

    def identify(self, student: Student) -> Student:
        """The same student, with the name, further ids and submission time that the sheets give."""
        known = self.in_gradebook.get(id_key(student.student), student)
        if unrelated(known.name, student.name):
            known = student  # Moodle numbers a team's work by team, which is nobody's own number
        who = replace(student, name=known.name or student.name)
        who.aliases = [*student.aliases, *known.aliases]
        if len(people := self.roster.people(who)) == 1:
            who.name = people[0].name or who.name
            who.aliases += [people[0].student, *people[0].aliases]
        who.aliases = [alias for alias in dict.fromkeys(who.aliases) if alias != who.student]
        who.submitted = combine(self._rows(who)).submitted or student.submitted or known.submitted
        return who

    def missing(self, students: Sequence[Student]) -> list[Student]:
        """Who is on the roster and handed in nothing. An id found only in the adjustments is
        more likely a typo than a student, so `unmatched` reports that instead."""
        roster = self.roster
        seen = {person.student for student in students for person in roster.people(student)}
        absent = {p.student: p for p in roster.by_id.values() if p.student not in seen}.values()
        # Some downloads use ids that no roster has. Their students did hand something in.
        present = Counter(name_key(s.name) for s in students if s.name and not roster.people(s))
        wanted = Counter(name_key(person.name) for person in absent)
        return [p for p in absent if present[name_key(p.name)] < wanted[name_key(p.name)]]

    def unmatched(self, results: Sequence[Result]) -> list[str]:
        """What staff should know about the class as a whole."""
        students = [result for result in results if result.status != "missing"]
        notes, users = list(self.notes), defaultdict(list)
        for student in results:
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
        strangers = [label(s.student, s.name) for s in students if len(self.roster.people(s)) != 1]
        if self.roster.by_id and strangers:
            notes.append(f"Graded, but not matched to one roster row: {'; '.join(strangers)}.")
        unknown = sum(student.submitted is None for student in students)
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
        change = combine(rows)
        if conflict := clash(rows):
            flags.append(f"{conflict} The last was used.")
        if change.due and late.due and change.due < late.due:
            flags.append("The extension ends before the class's due date, which was used instead.")
        due = max(filter(None, (late.due, change.due)), default=None)
        days = None
        if due and result.submitted:
            # An aware datetime counts days by the wall clock, so daylight saving moves no deadline.
            due += timedelta(days=change.extra_days or 0)
            arrived = result.submitted.astimezone(UTC) - timedelta(minutes=late.grace_minutes)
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

    def _rows(self, student: Student) -> list[Adjustment]:
        keys = self.roster.keys(student)
        rows = {row.line: row for key in keys for row in self.adjustments.get(key, [])}
        return [rows[line] for line in sorted(rows)]
