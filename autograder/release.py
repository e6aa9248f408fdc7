"""Builds the student package with nbgrader."""

import io
import logging
import re
import sys
import tempfile
from itertools import count
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions
from traitlets.config import Config

from autograder import UserError
from autograder.course import SELFCHECK, Course
from autograder.files import in_folder
from autograder.handout import source_notebook
from autograder.output import Output, output_to, write, zipped
from autograder.plan import plan_for
from autograder.release_checks import check_leaks, check_markers, check_scores
from autograder.settings import Limits
from selfcheck import guide

LISTING, RECORDED = "package.txt", "checks/recorded.json"
Files = dict[str, bytes]


def build(course: Course, limits: Limits) -> tuple[Files, Files]:
    """nbgrader's source folder, and the package that it makes of it, checked for leaks and scores.

    In the source only the notebook holds solutions, since nbgrader strips nothing else.
    """
    check_markers(course)
    notebook = f"{course.name}.ipynb"
    source = _listed_files(course) | {
        f"{course.name}.py": _stubs(course),
        notebook: nbformat.writes(source_notebook(course)).encode(),
    }
    _name_left_out(course, source)
    package = _generate_assignment(course.name, source)
    check_leaks(course, package)
    recorded = {RECORDED: guide.dumps(plan_for(course).guides).encode()}
    check_leaks(course, recorded)
    check_scores(course, limits, package, solved_notebook=source[notebook])
    return source | recorded, package | recorded


def _name_left_out(course: Course, shipped: Files) -> None:
    for file in in_folder(course.assignment):
        if file.path in {*shipped, RECORDED} or not file.name or file.path.startswith("venv/"):
            continue
        why = f"solutions/{LISTING} does not list it."
        module = re.escape(file.name.removesuffix(".py"))
        imported = rf'(?m)^ *"?(import {module}|from {module} import)\b'  # in a notebook, quoted
        if file.name.endswith(".py") and re.search(imported.encode(), b"\n".join(shipped.values())):
            raise UserError(f"The package imports {file.path}, but {why}")
        print(f"Left out {file.path}: {why}", file=sys.stderr)


def _listed_files(course: Course) -> Files:
    lines = (course.solutions / LISTING).read_text(encoding="utf-8-sig").splitlines()
    patterns = filter(None, (line.partition("#")[0].strip() for line in lines))
    files = {f"selfcheck/{path.name}": path.read_bytes() for path in SELFCHECK.glob("[!.]*.py")}
    for pattern in patterns:
        for path in filter(Path.is_file, course.assignment.glob(pattern)):
            files[path.relative_to(course.assignment).as_posix()] = path.read_bytes()
    return files


def _stubs(course: Course) -> bytes:
    module = new_notebook(cells=[new_code_cell(course.reference.read_text(encoding="utf-8-sig"))])
    stubs, _ = ClearSolutions(enforce_metadata=False).preprocess(module, {})
    return stubs.cells[0].source.encode()


def _generate_assignment(name: str, source: Files) -> Files:
    log = logging.Logger("nbgrader", logging.ERROR)
    log.addHandler(logging.StreamHandler(errors := io.StringIO()))
    with tempfile.TemporaryDirectory() as root:
        write(Path(root, "source", name), source)
        config = Config()
        config.CourseDirectory.root, config.CourseDirectory.assignment_id = root, name
        config.GenerateAssignment.no_database, config.SaveCells.enabled = True, False
        try:
            GenerateAssignment(CourseDirectory(config=config), config=config, log=log).start()
        except NbGraderException:
            raise UserError(f"nbgrader could not build the release:\n{errors.getvalue()}") from None
        released = Path(root, "release", name, f"{name}.ipynb").read_bytes()
    return source | {f"{name}.ipynb": released}  # it would copy the other files as they are


def release(course: Course, limits: Limits, out: Path) -> None:
    if out.resolve().is_relative_to(course.assignment.resolve()):
        raise UserError("The release cannot be written inside assignment/.")
    ours = [course.name, f"{course.name}.zip"]
    files = {f"{course.name}/{name}": data for name, data in build(course, limits)[1].items()}
    with output_to(out, ours) as output:
        output.add(files | {f"{course.name}.zip": zipped(files)})
        set_aside_if_edited(output, course.name, out)
        output.commit(ours)


def set_aside_if_edited(output: Output, name: str, place: Path) -> None:
    """Staff try the assignment where it lies. Their work must be neither lost nor handed out."""
    folder = output.folder / name
    for path in folder.rglob("*"):
        if not path.is_file() or path.parent.name == "__pycache__":
            continue
        if output.as_written(path.relative_to(output.folder).as_posix()) is None:
            spares = (place / f"{name}.kept-{number}" for number in count(1))
            spare = folder.rename(next(spare for spare in spares if not spare.exists()))
            print(f"{folder} had been changed, so it is now {spare}.", file=sys.stderr)
            return


def refresh(course: Course, limits: Limits) -> list[str]:
    """Makes assignment/ the package again, and returns the names of the files that changed."""
    stale = {
        name: data
        for name, data in sorted(build(course, limits)[1].items())
        if not (path := course.assignment / name).exists() or path.read_bytes() != data
    }
    return list(write(course.assignment, stale))
