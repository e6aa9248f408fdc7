"""Writes scores to nbgrader's gradebook, so that formgrader and `nbgrader export` work."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from typing import Any
from warnings import catch_warnings

from nbgrader.api import Gradebook, MissingEntry

from autograder import UserError
from autograder.nbgrader_course import course_directory, released_notebook
from autograder.nbgrader_notebook import check_points, graded_notebook
from autograder.result import Result
from selfcheck.source import read_source

TIMESTAMP = "timestamp.txt"


class NbgraderGradebook:
    def __init__(self, root: Path, name: str) -> None:
        self.directory, self.name = course_directory(root), name
        self.released = released_notebook(self.directory, self.name)
        self.points = {}
        if self.released.exists():
            with self._open() as book, suppress(MissingEntry):
                cells = book.find_notebook(self.name, self.name).grade_cells
                self.points = {cell.name: cell.max_score for cell in cells}
        if not self.points:
            raise UserError(f"In {root}, run `nbgrader generate_assignment {self.name}` first.")

    def _open(self) -> Any:
        return Gradebook(self.directory.db_url, self.directory.course_id)

    def _folder(self, step: str, result: Result) -> Path:
        return Path(self.directory.format_path(step, result.student, self.name))

    def write(self, results: Sequence[Result]) -> None:
        """Manual scores, comments and extra credit stay as they are."""
        for result in results:
            check_points(result, self.points)
        # nbgrader's own way of adding a submission draws harmless warnings from SQLAlchemy.
        with self._open() as book, catch_warnings(action="ignore"):
            known = {entry.student.id for entry in book.assignment_submissions(self.name)}
            for result in results:
                if result.score is not None or result.student in known:
                    self._write_scores(book, result)
                    self._write_notebook(result)

    def _write_scores(self, book: Any, result: Result) -> None:
        # Formgrader lists a submission as graded only if this time is the one in submitted/.
        stamp = self._folder(self.directory.submitted_directory, result) / TIMESTAMP
        time = None
        if result.submitted and stamp.exists():
            time = result.submitted.astimezone(UTC).replace(tzinfo=None)
        book.update_or_create_student(result.student)
        book.update_or_create_submission(self.name, result.student).timestamp = time
        notebook = book.find_submission_notebook(self.name, self.name, result.student)
        for grade in notebook.grades:
            verdict = result.exercises.get(grade.name.removeprefix("check_"))
            # Work that can no longer be graded must not keep an earlier attempt's score.
            grade.auto_score = verdict.score if verdict else None
            grade.needs_manual_grade = result.score is None
        # nbgrader has one figure for a whole submission, so it takes the adjustment too.
        notebook.late_submission_penalty = result.penalty - result.adjustment
        book.db.commit()

    def _write_notebook(self, result: Result) -> None:
        submitted = self._folder(self.directory.submitted_directory, result)
        source, files = None, {}
        with suppress(OSError, ValueError):  # the work came from an LMS, or in a zip
            source = read_source(result.file, (submitted / result.file).read_bytes())
        for name in (TIMESTAMP, "submission_secret.txt"):  # nbgrader returns feedback by these
            with suppress(OSError):
                files[name] = (submitted / name).read_bytes()
        files[self.released.name] = graded_notebook(self.released, result, source).encode()
        autograded = self._folder(self.directory.autograded_directory, result)
        autograded.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (autograded / name).unlink(missing_ok=True)  # autograde leaves its files read-only
            (autograded / name).write_bytes(data)
