"""Grades the one submission in Gradescope's folder, and prints its results.json."""

import json
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from autograder import SETTINGS
from autograder.collect import one_student
from autograder.course import Course
from autograder.grader import Grader
from autograder.policy import Policy
from autograder.reports.feedback import notes
from autograder.result import Result, Student
from autograder.settings import Settings, load
from selfcheck.text import explanation, printable
from selfcheck.verdict import Verdict

# Gradescope's default for the top-level output would read a student's file name as HTML.
PLAIN: dict[str, Any] = dict.fromkeys(
    ("output_format", "test_output_format", "test_name_format"), "text"
)


def grade(root: Path) -> dict[str, Any]:
    settings = load(root / "source" / SETTINGS)
    policy = Policy.load(settings)
    raw = _graded(root, root / "submission", settings)
    members = _members(root) if settings.late.due or settings.adjustments else []
    each = (policy.apply(replace(raw, **asdict(policy.identify(who)))) for who in members)
    # A group has one score, so one member's extension counts for all.
    result = max(each, key=lambda result: result.score or 0, default=policy.apply(raw))
    return results(result, settings.gradescope.hidden_checks)


def _graded(root: Path, work: Path, settings: Settings) -> Result:
    grader = Grader(Course(root / "source"), settings.limits)
    with closing(grader.sandbox):
        return grader.grade(one_student(work).submissions[0])[0]


def _members(root: Path) -> list[Student]:
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    time = datetime.fromisoformat(metadata["created_at"])
    return [Student(student=user["email"], submitted=time) for user in metadata["users"]]


def results(result: Result, hidden: str) -> dict[str, Any]:
    """Points rest on the hidden checks, so whatever tells of points has their visibility."""
    about = printable("\n".join(notes(result)))
    tests = [_scored(name, v) | {"visibility": hidden} for name, v in result.exercises.items()]
    if not tests:
        about = printable(f"Nothing could be graded. {result.reason} Please submit again.")
    elif hidden != "visible":
        tests[:0] = [_public(name, verdict) for name, verdict in result.exercises.items()]
        tests.append({"name": "About your score", "output": about, "visibility": hidden})
        about = printable(f"Checked {result.file}. Your score also depends on hidden checks.")
    return PLAIN | {
        "score": result.score or 0,
        "output": about,
        "extra_data": {"status": result.status, "attention": [*map(printable, result.attention)]},
        "tests": tests,
    }


def _scored(name: str, verdict: Verdict) -> dict[str, Any]:
    said = explanation(verdict) or f"All {len(verdict.checks)} checks passed."
    return {"name": name, "score": verdict.score, "max_score": verdict.max_score, "output": said}


def _public(name: str, verdict: Verdict) -> dict[str, Any]:
    passed = all(check.passed for check in verdict.checks if check.public)
    return {
        "name": f"{name}: public checks",
        "status": "passed" if passed else "failed",
        "output": "Passed." if passed else explanation(verdict),
        "visibility": "visible",
    }


def rehearse(root: Path) -> None:
    """For setup.sh: draws the examples once, and fails the build if grading would not work."""
    result = _graded(root, Course(root / "source").reference, load(root / "source" / SETTINGS))
    if result.raw_score != result.max_score:
        sys.exit(f"The reference earns {result.raw_score} here, not {result.max_score}.")


if __name__ == "__main__":
    if sys.argv[1:] == ["--rehearse"]:
        rehearse(Path.cwd())
    else:
        print(json.dumps(grade(Path.cwd()), indent=1))
