"""Builds the student package with nbgrader."""

import io
import logging
import re
import tempfile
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
from autograder.handout import source_notebook
from autograder.output import output_to, write, zipped
from autograder.plan import plan_for
from autograder.release_checks import check_markers, check_package
from autograder.settings import Limits
from selfcheck import guide

NOT_SHIPPED = re.compile(r"(^|/)(__pycache__|\.(?!github/|gitlab-ci\.yml$|gitignore$))")
Files = dict[str, bytes]


def source_files(course: Course, hidden_test: str = "") -> Files:
    """nbgrader's source folder. Only its notebook holds solutions, as nbgrader strips only that."""
    check_markers(course)
    files = {
        name: path.read_bytes()
        for path in sorted(course.assignment.rglob("*"))
        if not NOT_SHIPPED.search(name := path.relative_to(course.assignment).as_posix())
        if path.is_file() and not name.startswith("selfcheck/")
    }
    files |= {f"selfcheck/{path.name}": path.read_bytes() for path in SELFCHECK.glob("*.py")}
    module = new_notebook(cells=[new_code_cell(course.reference.read_text(encoding="utf-8"))])
    stubs, _ = ClearSolutions(enforce_metadata=False).preprocess(module, {})
    return files | {
        f"{course.name}.py": stubs.cells[0].source.encode(),
        f"{course.name}.ipynb": nbformat.writes(source_notebook(course, hidden_test)).encode(),
        "checks/recorded.json": guide.dumps(plan_for(course).guides).encode(),
    }


def package(course: Course, limits: Limits) -> Files:
    """Every file that a student receives, checked for leaks and for the right scores."""
    source = source_files(course)
    with tempfile.TemporaryDirectory() as root:
        write(Path(root, "source", course.name), source)
        _generate_assignment(root, course.name)
        released = {name: Path(root, "release", course.name, name).read_bytes() for name in source}
    check_package(course, limits, released, solved_notebook=source[f"{course.name}.ipynb"])
    return dict(sorted(released.items()))


def _generate_assignment(root: str, name: str) -> None:
    config = Config()
    config.CourseDirectory.root, config.CourseDirectory.assignment_id = root, name
    config.GenerateAssignment.no_database, config.SaveCells.enabled = True, False
    log = logging.Logger("nbgrader", logging.ERROR)
    log.addHandler(logging.StreamHandler(errors := io.StringIO()))
    try:
        GenerateAssignment(CourseDirectory(config=config), config=config, log=log).start()
    except NbGraderException:
        raise UserError(f"nbgrader could not build the release:\n{errors.getvalue()}") from None


def release(course: Course, limits: Limits, out: Path) -> None:
    if course.assignment.resolve() in (out.resolve(), *out.resolve().parents):
        raise UserError("The release cannot be written inside assignment/.")
    files = {f"{course.name}/{name}": data for name, data in package(course, limits).items()}
    ours = [course.name, f"{course.name}.zip"]
    with output_to(out, ours) as output:
        output.add(files | {f"{course.name}.zip": zipped(files)})
        output.commit(ours)


def refresh(course: Course, limits: Limits) -> list[str]:
    """Makes assignment/ the package again, and returns the names of the files that changed."""
    stale = {
        name: data
        for name, data in package(course, limits).items()
        if not (path := course.assignment / name).exists() or path.read_bytes() != data
    }
    return list(write(course.assignment, stale))
