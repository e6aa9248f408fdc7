"""Writes scores to nbgrader's gradebook, so that formgrader and `nbgrader export` work."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_output
from nbgrader.api import Gradebook

from autograder import UserError
from autograder.nbgrader_course import course_directory, released_notebook
from autograder.nbgrader_hook import inert
from autograder.result import Result
from selfcheck.source import read_source
from selfcheck.text import explanation


class NbgraderGradebook:
    def __init__(self, root: Path, name: str) -> None:
        self.directory, self.name = course_directory(root), name
        self.released = released_notebook(self.directory, name)
        if not self.released.exists():
            raise UserError(f"In {root}, run `nbgrader generate_assignment {name}` first.")

    def write(self, results: Sequence[Result]) -> None:
        """Manual scores, comments and extra credit stay as they are."""
        scored = [result for result in results if result.score is not None]
        with Gradebook(self.directory.db_url, self.directory.course_id) as book:
            for result in scored:
                book.update_or_create_student(result.student)
                time = result.submitted and result.submitted.astimezone(UTC).replace(tzinfo=None)
                known = {"timestamp": time} if time else {}
                submission = book.update_or_create_submission(self.name, result.student, **known)
                (notebook,) = submission.notebooks
                for grade in notebook.grades:
                    verdict = result.exercises.get(grade.name.removeprefix("check_"))
                    if verdict and verdict.max_score != grade.max_score:
                        raise UserError(
                            f"nbgrader has other points for {grade.name}. Release it again."
                        )
                    grade.auto_score = verdict.score if verdict else 0
                    grade.needs_manual_grade = False
                # nbgrader has one figure for a whole submission, so it takes the adjustment too.
                notebook.late_submission_penalty = result.penalty - result.adjustment
                book.db.commit()
                self._write_notebook(result)

    def _write_notebook(self, result: Result) -> None:
        """Formgrader shows this: the student's code, if the course has it, then our feedback."""
        directory, cells = self.directory, []
        submitted, autograded = (
            Path(directory.format_path(step, result.student, self.name))
            for step in (directory.submitted_directory, directory.autograded_directory)
        )
        with suppress(OSError, ValueError):
            source = read_source(result.file, (submitted / result.file).read_bytes())
            cells = [new_code_cell(text) for _, text in source.cells]
        notebook = inert(cells, nbformat.read(self.released, 4))
        for cell in notebook.cells:
            name = cell.metadata.get("nbgrader", {}).get("grade_id", "").removeprefix("check_")
            if verdict := result.exercises.get(name):
                text = f"{verdict.score} / {verdict.max_score}\n{explanation(verdict)}"
                cell.outputs = [new_output("stream", name="stdout", text=text)]
        autograded.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, autograded / self.released.name)
