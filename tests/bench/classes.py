"""A generated class: no two students wrote the same code, and half of them made mistakes."""

import ast
import json
import random
import runpy
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.kit import ROOT, STUBS
from tests.mutants import mutants
from tests.oracle import is_right
from tests.second_mistakes import FORMS
from tests.strength import SOLUTIONS, edited

NAMES = list(SOLUTIONS[0].functions)
NOTEBOOK = (ROOT / "assignment/svm.ipynb").read_text(encoding="utf-8")
STUB = "    # YOUR CODE HERE\n    raise NotImplementedError()"
SPELLINGS = ["{}", "{}", "{}_", "{}1", "{}2", "my_{}", "the_{}", "cur_{}", "{}_val", "tmp_{}"]


class Student(NamedTuple):
    path: Path
    code: str  # the same functions as a plain module, whichever way they were handed in
    mistakes: dict[str, str]  # by function: the mistake's id, or "" if it has no name


def make_class(folder, size, seed):
    """Writes one file for each student, and returns the students by id.

    Every four in a row are a right file, a wrong file, a right notebook and a wrong notebook, and
    a smaller class is the start of a larger one with the same seed.
    """
    folder.mkdir(parents=True, exist_ok=True)
    draw, students, seen = random.Random(seed), {}, set()
    while (number := len(students)) < size:
        functions = {name: draw.choice(_right(name)) for name in NAMES}
        mistakes = {}
        for name in draw.sample(NAMES, number % 2 * draw.randint(1, 3)):
            mistakes[name], functions[name] = _wrong(name, draw)
        bodies = [_body(code, draw) for code in functions.values()]
        if (code := _filled(STUBS, bodies)) in seen:
            continue
        seen.add(code)
        in_notebook = number % 4 >= 2
        path = folder / f"example-{number:04}.{'ipynb' if in_notebook else 'py'}"
        path.write_text(_notebook(bodies) if in_notebook else code, encoding="utf-8")
        students[path.stem] = Student(path, code, mistakes)
    return students


@cache
def _right(name):
    styles = ast.parse(Path(__file__).with_name("styles.py").read_text()).body
    more = [ast.unparse(node) for node in styles if getattr(node, "name", "") == name]
    return [solution.functions[name] for solution in SOLUTIONS] + more


def _wrong(name, draw):
    if draw.random() < 0.8:
        return draw.choice(_named(name))
    while True:
        solution, code = draw.choice(_mutants(name))
        if not is_right(name, solution.load(name, solution.functions | {name: code}), trials=12):
            return "", code


@cache
def _named(name):
    reference = SOLUTIONS[0]
    return [(form[0], edited(name, form)) for form in FORMS if name in form[1]] + [
        (mistake.id, reference.edited([form], [name])[name])
        for mistake in runpy.run_path(str(ROOT / "solutions/mistakes.py"))["MISTAKES"]
        for form in mistake.forms
        if form.fits(name, reference.functions[name])
    ]


@cache
def _mutants(name):
    """Not those of the `def` line, since a student keeps the stub's."""
    return [
        (solution, code)
        for solution in SOLUTIONS
        for code in sorted(mutants(solution.functions[name]))
        if _statements(code) != _statements(solution.functions[name])
    ]


def _statements(code):
    return list(map(ast.dump, ast.parse(code).body[0].body))


def _body(code, draw):
    """What goes in the stub's place, with this student's own names for the local variables."""
    function = ast.parse(code).body[0]
    uses = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    arguments = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    local = {node.id for node in uses if isinstance(node.ctx, ast.Store)} - arguments
    renamed = {name: draw.choice(SPELLINGS).format(name) for name in sorted(local)}
    for node in uses:
        node.id = renamed.get(node.id, node.id)
    return ast.unparse(function).split("\n", 1)[1]


def _filled(text, bodies):
    for body in bodies:
        assert STUB in text
        text = text.replace(STUB, body, 1)
    return text


def _notebook(bodies):
    notebook = json.loads(NOTEBOOK)
    cells = {
        cell["metadata"].get("nbgrader", {}).get("grade_id"): cell for cell in notebook["cells"]
    }
    for name, body in zip(NAMES, bodies, strict=True):
        cells[name]["source"] = _filled("".join(cells[name]["source"]), [body]).splitlines(True)
    return json.dumps(notebook, indent=1)
