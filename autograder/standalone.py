"""A course together with the engine, so that it grades the same on any machine."""

from pathlib import Path

from autograder import UserError
from autograder.bundle import COURSE, PROJECT, files_in
from autograder.course import BUNDLED, ENGINE, SELFCHECK, Course
from autograder.output import write

NEEDS_THE_TESTS = b"\n# For working on hingekit itself."  # the Makefile, from here to its end


def standalone(course: Course) -> dict[str, bytes]:
    engine = files_in(ENGINE.parent, [ENGINE.name])
    paths = {name: path for name, path in engine.items() if not name.startswith(COURSE)}
    paths |= files_in(BUNDLED, PROJECT) | files_in(course.root, COURSE)
    for name, path in files_in(SELFCHECK.parent, [SELFCHECK.name]).items():
        paths[f"assignment/{name}"] = path  # the one that goes with this engine
    files = {name: path.read_bytes() for name, path in paths.items()}
    return files | {"Makefile": files["Makefile"].partition(NEEDS_THE_TESTS)[0]}


def init(folder: Path) -> None:
    files = standalone(Course(BUNDLED))
    for name in files:
        path = folder / name
        if taken := [p for p in path.parents if p.is_file()] or [path] * path.exists():
            raise UserError(f"{taken[0]} already exists. Choose a new or empty folder.")
    write(folder, files)
