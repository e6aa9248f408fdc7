"""One run of `hingekit grade`: collect, grade, report."""

import sys
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import asdict, replace

from autograder import UserError
from autograder.batch import Worker, grade_all
from autograder.collect import Submission, collect, give_folder_names
from autograder.course import Course
from autograder.extract import CODE
from autograder.files import DAMAGED_ZIP
from autograder.gradebooks import Gradebook
from autograder.grader import graded_with
from autograder.output import Output, output_to
from autograder.policy import Policy
from autograder.reports.class_report import class_report
from autograder.reports.feedback import CODE_PAGE, student_files
from autograder.reports.grades import grades_csv
from autograder.result import Result, Student
from autograder.settings import Limits, Settings
from autograder.sheets import id_key
from selfcheck.verdict import CheckResult

STAMPS = ".hingekit-submissions.json"  # a checksum of what each student handed in
CLASS_FILES = ["grades.csv", "report.html", "gradebook.csv", STAMPS]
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
    if out.resolve() == path.resolve() or path.resolve().is_relative_to(out.resolve() / "students"):
        raise UserError(f"The results in {out} would land on the submissions. Use another folder.")
    book = Gradebook.load(gradebook, settings.gradebook_column) if gradebook else None
    policy = Policy.load(settings, book)
    collection = collect(path, course.name, settings.zone, skip=out)
    if not collection.submissions:
        raise UserError(f"There are no submissions in {path}.")
    submissions = _whole_class(collection.submissions, policy)
    stamps = {s.who.student: _stamp(s, settings.limits) for s in submissions}

    with output_to(out, ["students", *CLASS_FILES]) as output:
        results: list[Result] = []
        entries = ["students"]
        if student is not None:
            chosen = _chosen(submissions, student)
            _refuse_if_changed(output, stamps, chosen.who.student)
            others = [submission.who for submission in submissions if submission is not chosen]
            version = graded_with(course, settings.limits)
            results, entries = _carried_over(others, output, policy, version)
            submissions = [chosen]
            entries.append(f"students/{chosen.who.student}")
        worker = Worker(course, settings.limits, confined, policy, output.new)
        with closing(grade_all(worker, submissions, jobs)) as graded:
            for result, written in _with_progress(graded, len(submissions)):
                results.append(_compact(result))
                output.written |= written
        results.sort(key=lambda result: result.student)

        notes = collection.notes + policy.unmatched(results)
        if book:
            filled = book.fill(results)
            notes += filled.notes
            output.add({filled.name: filled.data})
        output.add(
            {
                "grades.csv": grades_csv(results, list(course.rubric)),
                "report.html": class_report(results, course, notes),
                STAMPS: msgspec.json.encode(stamps),
            }
        )
        output.commit([*entries, *CLASS_FILES])
    notes += [f"Your own version of a result file is now {out / name}." for name in output.renamed]
    if gone := len({n.split("/")[1] for n in output.earlier if "/" in n} - stamps.keys()):
        notes.append(f"Removed the earlier results of {gone} who are not in these submissions.")
    return Graded(collection.layout, results, notes)


def _whole_class(submissions: list[Submission], policy: Policy) -> list[Submission]:
    for submission in submissions:
        submission.who = policy.identify(submission.who)
    missing = list(map(Submission, policy.missing([s.who for s in submissions])))
    give_folder_names(missing, beside=submissions)
    return submissions + missing


def _stamp(submission: Submission, limits: Limits) -> int:
    """Changes with anything in a student's files that could change their result."""
    listing = [(file.path, file.size, file.link) for file in submission.files]
    stamp = zlib.crc32(ascii((listing, submission.set_aside)).encode())
    for file in submission.files:
        if 0 < file.size <= limits.file_mb * 10**6 and (
            CODE.fullmatch(file.name) or file.name.lower().endswith(".zip")
        ):
            with suppress(*DAMAGED_ZIP):
                stamp = zlib.crc32(file.read(), stamp)
    return stamp


def _compact(result: Result) -> Result:
    """Most of a result is its checks' titles, so the whole class shares one copy of each."""
    for verdict in result.exercises.values():
        verdict.checks = list(map(_shared, verdict.checks))
    return result


@cache
def _shared(check: CheckResult) -> CheckResult:
    return check


def _chosen(submissions: list[Submission], student: str) -> Submission:
    found = [s for s in submissions if s.who.student == student] or [
        s for s in submissions if id_key(student) in map(id_key, [s.who.student, *s.who.aliases])
    ]
    if len(found) != 1:
        raise UserError(
            f'{len(found)} students have the id "{student}". Use an id from grades.csv.'
        )
    return found[0]


def _refuse_if_changed(output: Output, stamps: dict[str, int], chosen: str) -> None:
    """Regrading one student must neither leave another's result stale nor take it away."""
    earlier = msgspec.json.decode(output.as_written(STAMPS) or b"{}")
    for student in sorted((earlier.keys() | stamps.keys()) - {chosen}):
        if student not in stamps:
            raise _stale(student, "is no longer among the submissions")
        if student not in earlier:
            raise _stale(student, f"has no result in {output.folder} yet")
        if earlier[student] != stamps[student]:
            raise _stale(student, "has other files than at the last run")


def _carried_over(
    students: list[Student], output: Output, policy: Policy, version: str
) -> tuple[list[Result], list[str]]:
    """The other students' stored results under today's policy, and the folders that change."""
    results, entries = [], []
    for who in students:
        entry = f"students/{who.student}"
        if not (data := output.as_written(f"{entry}/result.json")):
            raise _stale(who.student, "has a result.json that was edited or removed")
        stored = msgspec.json.decode(data, type=Result)
        if stored.graded_with != version:
            raise _stale(who.student, "was not graded with today's checks, points and limits")
        result = policy.apply(replace(_compact(stored), **asdict(who)))
        results.append(result)
        # Equal times in other zones compare equal, but are written differently.
        if result != stored or str(result.submitted) != str(stored.submitted):
            entries.append(entry)
            output.add(student_files(result, None))
            if page := output.as_written(f"{entry}/{CODE_PAGE}"):
                output.add({f"{entry}/{CODE_PAGE}": page})
    return results, entries


def _stale(student: str, why: str) -> UserError:
    return UserError(f"{student} {why}, so one student cannot be regraded alone. Grade the class.")


def _with_progress(items: Iterable[T], total: int) -> Iterable[T]:
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, since the workers are still to be forked
    return tqdm(items, "Grading", total, leave=False, unit=" students")
