"""Builds nbgrader's source notebook from the handout's text and the reference's functions."""

import ast
import re
from itertools import takewhile

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from autograder import UserError
from autograder.course import Course

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def source_notebook(course: Course) -> NotebookNode:
    """A cell that holds only `# exercise: NAME` becomes that function and its check cell."""
    path, functions = course.solutions / "handout.md", _functions(course)
    cells, waiting = [], dict(course.rubric)
    for cell in jupytext.reads(path.read_text(encoding="utf-8-sig"), "md").cells:
        marker = re.fullmatch(r"# *exercise: *(\w+)", cell.source.strip())
        if not marker:
            cell.metadata.clear()
            cells.append(cell)
            continue
        if (name := marker[1]) not in waiting:
            why = "appears twice" if name in course.rubric else "is not in rubric.toml"
            raise UserError(f"{path}: the exercise {name} {why}.")
        if name not in functions:
            raise UserError(f"{course.reference} does not define the exercise {name}.")
        points = waiting.pop(name).points
        test = f'check("{name}")  # {points} points'
        cells.append(_cell(functions[name], name, solution=True))
        cells.append(_cell(test, f"check_{name}", grade=True, locked=True, points=points))
    for name in waiting:
        raise UserError(
            f"{path} has no place for the exercise {name}. "
            f"Add a python block that holds only `# exercise: {name}`."
        )
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # random by default, and releases must be reproducible
    return new_notebook(cells=cells, metadata=METADATA)


def _functions(course: Course) -> dict[str, str]:
    """Each function's text. The closing marker is a comment, so it lies past the node's end."""
    code = course.reference.read_text(encoding="utf-8-sig")
    lines, functions = code.split("\n"), {}
    for node in ast.parse(code).body:
        if isinstance(node, ast.FunctionDef):
            start = min([node.lineno, *(line.lineno for line in node.decorator_list)]) - 1
            tail = takewhile(lambda line: not line[:1].strip(), lines[node.end_lineno :])
            functions[node.name] = "\n".join([*lines[start : node.end_lineno], *tail]).rstrip()
    return functions


def _cell(source: str, grade_id: str, **roles: object) -> NotebookNode:
    plain = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": plain | roles | {"grade_id": grade_id}})
