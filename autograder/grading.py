"""One run of `hingekit grade`: collect, grade, report."""

import sys
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import asdict, replace

from autograder import UserError
from autograder.batch import Worker, grade_all
from autograder.collect import Submission, collect
from autograder.course import Course
from autograder.gradebooks import Gradebook
from autograder.grader import graded_with
from autograder.output import Output, output_to
from autograder.policy import Policy
from autograder.reports.class_report import class_report
from autograder.reports.feedback import CODE_PAGE, student_files
from autograder.reports.grades import grades_csv
from autograder.result import Result
from autograder.settings import Settings
from autograder.sheets import id_key

CLASS_FILES = ["grades.csv", "report.html", "gradebook.csv"]
T = TypeVar("T")


@dataclass
class Graded:
    layout: str
    results: list[Result]
    notes: list[str]


def grade_class(
    path: Path,
    out: Path,
    course: Course,
    settings: Settings,
    *,
    jobs: int = 1,
    confined: bool = True,
    gradebook: Path | None = None,
    student: str | None = None,
) -> Graded:
    """Everything that can be wrong with the inputs is found before any grading starts."""
    if out.resolve() == path.resolve():
        raise UserError("The output folder cannot be the submissions folder.")
    book = Gradebook.load(gradebook, settings.gradebook_column) if gradebook else None
    policy = Policy.load(settings, book)
    collection = collect(path, course.name, settings.zone, skip=out)
    if not collection.submissions:
        raise UserError(f"There are no submissions in {path}.")
    submissions = collection.submissions
    for submission in submissions:
        submission.who = policy.identify(submission.who)
    submissions += map(Submission, policy.missing([s.who for s in submissions]))

    with output_to(out, ["students", *CLASS_FILES]) as output:
        results: list[Result] = []
        entries = ["students"]
        if student is not None:
            chosen = _chosen(submissions, student)
            stamp = graded_with(course, settings.limits)
            others = [submission for submission in submissions if submission is not chosen]
            results, entries = _carried_over(others, output, policy, stamp)
            submissions = [chosen]
            entries.append(f"students/{chosen.who.student}")
        worker = Worker(course, settings.limits, confined, policy, output.new)
        with closing(grade_all(worker, submissions, jobs)) as graded:
            for result, written in _with_progress(graded, len(submissions)):
                results.append(result)
                output.written |= written
        results.sort(key=lambda result: result.student)
        present = {f"students/{result.student}" for result in results}
        if student is not None:
            earlier = {
                name.rpartition("/")[0] for name in output.earlier if name.startswith("students/")
            }
            entries += sorted(earlier - present)

        notes = collection.notes + policy.unmatched(results)
        if book:
            filled = book.fill(results)
            notes += filled.notes
            output.add({filled.name: filled.data})
        output.add(
            {
                "grades.csv": grades_csv(results, list(course.rubric)),
                "report.html": class_report(results, course, notes),
            }
        )
        output.commit([*entries, *CLASS_FILES])
    return Graded(collection.layout, results, notes)


def _chosen(submissions: list[Submission], student: str) -> Submission:
    found = [s for s in submissions if s.who.student == student] or [
        s for s in submissions if id_key(student) in map(id_key, [s.who.student, *s.who.aliases])
    ]
    if len(found) != 1:
        raise UserError(
            f'{len(found)} students have the id "{student}". Use an id from grades.csv.'
        )
    return found[0]


def _carried_over(
    submissions: list[Submission], output: Output, policy: Policy, stamp: str
) -> tuple[list[Result], list[str]]:
    """The other students' stored results under today's policy, and the folders that change."""
    results, entries = [], []
    for submission in submissions:
        entry = f"students/{submission.who.student}"
        try:
            stored = msgspec.json.decode(
                (output.folder / entry / "result.json").read_bytes(), type=Result
            )
        except (OSError, ValueError):
            stored = None
        if (
            not stored
            or stored.graded_with != stamp
            or stored.submitted != submission.who.submitted
        ):
            raise UserError(
                f"{submission.who.student} has no up-to-date result in {output.folder}: the class, "
                "the checks or the limits have changed. Grade the whole class."
            )
        results.append(policy.apply(replace(stored, **asdict(submission.who))))
        if results[-1] != stored:
            entries.append(entry)
            output.add(student_files(results[-1], None))
            if (page := output.folder / entry / CODE_PAGE).exists():
                output.add({f"{entry}/{CODE_PAGE}": page.read_bytes()})
    return results, entries


def _with_progress(items: Iterable[T], total: int) -> Iterable[T]:
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, since the workers are still to be forked
    return tqdm(items, "Grading", total, leave=False, unit=" students")
