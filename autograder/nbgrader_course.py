"""Adds the assignment to an nbgrader course."""

import sys
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import Config, PyFileConfigLoader

from autograder import UserError
from autograder.course import ENGINE, Course
from autograder.output import output_to
from autograder.release import package, source_files
from autograder.settings import Limits

CONFIG, HOOK = "nbgrader_config.py", "hingekit_hook.py"
HIDDEN_TEST = """\
import os, runpy
points = None
if os.environ.get("NBGRADER_EXECUTION") == "autograde":
    verdicts = globals().setdefault("hingekit_verdicts", {{}})
    points = runpy.run_path({hook!r})["points"]("{{name}}", {command!r}, verdicts)
points"""
CONFIGURE = """
# Added by hingekit, for the {name} assignment alone. Keep it last.
import runpy; runpy.run_path({hook!r})["configure"](get_config(), {name!r}, {released!r})
"""


def course_directory(root: Path) -> CourseDirectory:
    """The course's own folder names and database, as its settings give them."""
    if not root.is_dir():
        raise UserError(f"There is no nbgrader course at {root}.")
    config = Config()
    if (root / CONFIG).exists():
        config = PyFileConfigLoader(CONFIG, str(root)).load_config()
    config.CourseDirectory.root = str(root.resolve() / config.CourseDirectory.get("root", ""))
    return CourseDirectory(config=config)


def released_notebook(directory: CourseDirectory, name: str) -> Path:
    return Path(directory.format_path(directory.release_directory, ".", name), f"{name}.ipynb")


def install(course: Course, limits: Limits, root: Path, settings: Path | None) -> Path:
    directory, hook = course_directory(root), root.resolve() / HOOK
    package(course, limits)  # refuses whatever a release would
    command = [sys.executable, "-P", "-m", "autograder", "grade"]
    command += ["--settings", str(settings.resolve())] if settings else []
    files = source_files(course, HIDDEN_TEST.format(hook=str(hook), command=command))
    source = Path(directory.format_path(directory.source_directory, ".", course.name))
    with output_to(source.parent, [source.name]) as output:
        output.add({f"{source.name}/{name}": data for name, data in files.items()})
        output.commit([source.name])
    hook.write_bytes((ENGINE / "nbgrader_hook.py").read_bytes())
    released = str(released_notebook(directory, course.name))
    lines = CONFIGURE.format(name=course.name, hook=str(hook), released=released)
    with (root / CONFIG).open("a+", encoding="utf-8") as config:
        config.seek(0)
        if lines not in config.read():
            config.write(lines)
    return source
