"""Builds nbgrader's source notebook from the handout's text and the reference's functions."""

import ast
import re

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from autograder import UserError
from autograder.course import Course

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def source_notebook(course: Course, hidden_test: str = "") -> NotebookNode:
    """`hidden_test` is run in each check cell by `nbgrader autograde`, with {name} filled in."""
    code = course.reference.read_text(encoding="utf-8")
    functions = {
        node.name: "\n".join(
            code.split("\n")[node.lineno - 1 : (node.end_lineno or 0) + 1]
        ).rstrip()
        for node in ast.parse(code).body
        if isinstance(node, ast.FunctionDef)
    }
    text = (course.solutions / "handout.md").read_text(encoding="utf-8")
    cells, placed = [], []
    for cell in jupytext.reads(text, "md").cells:
        if not (marker := re.fullmatch(r"# exercise: (\w+)", cell.source.strip())):
            cell.metadata.clear()
            cells.append(cell)
            continue
        placed.append(name := marker[1])
        if name in course.rubric:
            points = course.rubric[name].points
            test = f'check("{name}")  # {points} points'
            if hidden_test:
                test += f"\n### BEGIN HIDDEN TESTS\n{hidden_test}\n### END HIDDEN TESTS"
            cells.append(_cell(functions[name], name, solution=True))
            cells.append(
                _cell(
                    test.replace("{name}", name),
                    f"check_{name}",
                    grade=True,
                    locked=True,
                    points=points,
                )
            )
    if sorted(placed) != sorted(course.rubric):
        odd = min(
            {*placed} ^ {*course.rubric} or {name for name in placed if placed.count(name) > 1}
        )
        raise UserError(
            f"handout.md needs one `# exercise:` cell for each exercise, and no more: see {odd}."
        )
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # random by default, and releases must be reproducible
    return new_notebook(cells=cells, metadata=METADATA)


def _cell(source: str, grade_id: str, **roles: object) -> NotebookNode:
    plain = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": plain | roles | {"grade_id": grade_id}})
