"""The notebook that nbgrader reads scores from and formgrader shows. Nothing in it is ever run.

It is built as plain JSON, since importing nbformat takes longer than grading a student.
"""

import json
import re
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from autograder import UserError, settings
from autograder.collect import one_student
from autograder.course import BUNDLED, Course
from autograder.grader import Grader
from autograder.result import Result
from selfcheck.source import Source
from selfcheck.text import explanation, for_log
from selfcheck.verdict import Verdict

Cell = dict[str, Any]


def check_points(result: Result, points: Mapping[str, float]) -> None:
    """`points` are what nbgrader has for each of its graded cells."""
    ours = {f"check_{name}": verdict.max_score for name, verdict in result.exercises.items()}
    if ours and ours != points:
        raise UserError(
            "nbgrader's exercises or points are not those of rubric.toml. Run `hingekit nbgrader`, "
            "then `nbgrader generate_assignment` with --force."
        )


def graded_notebook(released: Path, result: Result, source: Source | None) -> str:
    """The student's code, with each function's score and feedback under its last definition.

    Their Markdown is left out, since formgrader would render whatever markup it holds.
    """
    notebook = json.loads(released.read_bytes())
    roles = _roles(notebook)
    texts = [text for _, text in source.cells] if source else []
    pieces = (piece.strip("\n") for text in texts for piece in re.split(r"(?m)^(?=def )", text))
    cells = [_cell(piece) for piece in pieces if piece.strip()]
    for name, verdict in result.exercises.items():
        found = [i for i, cell in enumerate(cells) if re.match(rf"def {name}\b", cell["source"])]
        at = found[-1] if found else len(cells)
        code = cells[at]["source"] if found else f"# {name}"
        check = _cell(f'check("{name}")', nbgrader=roles[f"check_{name}"])
        cells[at : at + 1] = [_cell(code, nbgrader=roles[name]), check | _outputs(verdict)]
    notebook["cells"] = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    return json.dumps(notebook, indent=1)


def _roles(notebook: dict[str, Any]) -> dict[str, dict[str, Any]]:
    roles = (cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"])
    return {role["grade_id"]: role for role in roles if "grade_id" in role}


def _cell(code: str, **metadata: object) -> Cell:
    return {
        "cell_type": "code",
        "source": code,
        "metadata": metadata | {"tags": ["skip-execution"]},
        "execution_count": None,
        "outputs": [],
    }


def _outputs(verdict: Verdict) -> Cell:
    """nbgrader takes a plain number for the score, and anything else for full marks."""
    text = f"{verdict.score} / {verdict.max_score}\n{explanation(verdict)}"
    score = {"data": {"text/plain": str(verdict.score)}, "metadata": {}, "execution_count": None}
    feedback = {"output_type": "stream", "name": "stdout", "text": text}
    return {"outputs": [feedback, {"output_type": "execute_result", **score}]}


def main(settings_file: str, released: str, submitted: str) -> None:
    """For nbgrader_hook.py: grades one folder and prints its notebook."""
    course, limits = Course(BUNDLED), settings.Limits()
    if settings_file:
        course, limits = Course.beside(path := Path(settings_file)), settings.load(path).limits
    grader = Grader(course, limits)
    with closing(grader.sandbox):
        result, source = grader.grade(one_student(Path(submitted)).submissions[0])
    if result.status != "graded":
        raise UserError(result.reason)
    roles = _roles(json.loads(Path(released).read_bytes()))
    check_points(result, {name: role["points"] for name, role in roles.items() if role["grade"]})
    for flag in result.flags:
        print(for_log(f"hingekit: {flag}"), file=sys.stderr)
    print(graded_notebook(Path(released), result, source))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except UserError as error:
        sys.exit(for_log(str(error)))
