"""What is known about one function once it has been checked."""

from dataclasses import dataclass, field
from typing import Literal

Outcome = Literal["passed", "wrong", "not-started"]


@dataclass(frozen=True, slots=True)
class CheckResult:
    title: str
    passed: bool
    public: bool


@dataclass(frozen=True, slots=True)
class Advice:
    message: str
    hint: str = ""
    section: str = ""  # of the handout
    mistake: str = ""  # the id of the mistake that this is about, if it has one


@dataclass(frozen=True, slots=True)
class Example:
    """A call to paste into Python, the right value, and the student's."""

    call: str
    expected: str
    got: str


@dataclass(frozen=True, slots=True)
class Place:
    """A line of the student's own code. `cell` counts a notebook's cells from 1; a file has 0."""

    file: str
    cell: int
    line: int
    code: str

    def __str__(self) -> str:
        cell = f", cell {self.cell}" if self.cell else ""
        return f"{self.file}{cell}, line {self.line}"


@dataclass(slots=True)
class Verdict:
    score: int
    max_score: int
    outcome: Outcome
    checks: list[CheckResult]
    mistakes: list[str] = field(default_factory=list)
    advice: list[Advice] = field(default_factory=list)  # the main message comes first
    observed: str = ""  # what was measured, when the advice does not already say it
    example: Example | None = None
    error: str = ""  # the student's exception
    place: Place | None = None  # where it was raised
    printed: str = ""
    behaviour: str = ""  # equal for students whose wrong answers are equal
