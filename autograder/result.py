"""The one record that joins grading to reporting. `result.json` is this record, as JSON."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from selfcheck.verdict import Verdict

Status = Literal[
    "graded", "missing", "no-work", "unreadable", "too-large", "ambiguous", "grader-error"
]


class Student(Struct, kw_only=True):
    """Who handed in, and when, as far as the download says."""

    student: str  # the id: unique in the class and safe as a folder name
    name: str = ""
    aliases: list[str] = []  # other ids of the same person, such as an email address
    submitted: datetime | None = None  # with its time zone; None when unknown
    marked_late: bool = False  # by an LMS that gives no time


class Result(Student, kw_only=True):
    format: int = 1
    status: Status
    reason: str = ""  # why the status is not "graded"
    score: float | None = None  # raw_score - penalty + adjustment; None is never a zero
    max_score: int
    raw_score: int | None = None
    penalty: float = 0
    days_late: int | None = None  # None when the time or the due date is unknown
    adjustment: float = 0
    adjustment_reason: str = ""
    file: str = ""  # the file that counted
    other_files: dict[str, str] = {}  # every other file, and why it did not count
    examples: int = 0
    exercises: dict[str, Verdict] = {}
    flags: list[str] = []  # for staff, from grading
    policy_flags: list[str] = []  # for staff, from the late policy and adjustments
    graded_with: str = ""  # changes with the checks, reference, rubric, limits and libraries

    @property
    def attention(self) -> list[str]:
        """Why staff should look at this student."""
        return [text for text in (self.reason, *self.flags, *self.policy_flags) if text]

    @property
    def mistakes(self) -> list[str]:
        named = (mistake for verdict in self.exercises.values() for mistake in verdict.mistakes)
        return list(dict.fromkeys(named))
