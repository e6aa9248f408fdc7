"""Adds the assignment to an nbgrader course."""

import os
import sys
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import Config, PyFileConfigLoader

from autograder import UserError
from autograder.course import ENGINE, Course
from autograder.output import output_to
from autograder.release import build, set_aside_if_edited
from autograder.settings import Limits

CONFIG = "nbgrader_config.py"
# These lines never change, so that installing again, or moving the course, needs no edit of them.
LOAD_HOOK = """
# Added by hingekit, for the {name} assignment alone. Keep it last.
import os, runpy
runpy.run_path(os.path.join(os.path.dirname(__file__), "{hook}"), {{"c": get_config()}})
"""


def course_directory(root: Path) -> CourseDirectory:
    """The course's own folder names and database, as its settings give them."""
    if not root.is_dir():
        raise UserError(f"There is no nbgrader course at {root}.")
    config = Config()
    if (root / CONFIG).exists():
        try:
            config = PyFileConfigLoader(CONFIG, str(root.resolve())).load_config()
        except Exception as error:
            raise UserError(f"{root / CONFIG} does not load: {error!r}") from None
    config.CourseDirectory.root = str(root.resolve() / config.CourseDirectory.get("root", ""))
    return CourseDirectory(config=config)


def released_notebook(directory: CourseDirectory, name: str) -> Path:
    return Path(directory.format_path(directory.release_directory, ".", name), f"{name}.ipynb")


def install(course: Course, limits: Limits, root: Path, settings: Path | None) -> Path:
    directory, name = course_directory(root), course.name
    files, _ = build(course, limits)
    source = Path(directory.format_path(directory.source_directory, ".", name))
    with output_to(source.parent, [source.name]) as output:
        output.add({f"{source.name}/{file}": data for file, data in files.items()})
        set_aside_if_edited(output, source.name, Path(directory.root))
        output.commit([source.name])

    hook = root / f"hingekit_{name}.py"
    released = os.path.relpath(released_notebook(directory, name), directory.root)
    command = [sys.executable, "-P", "-m", "autograder.nbgrader_notebook"]
    command.append(str(settings.resolve()) if settings else "")
    call = f"\n\nconfigure(c, {name!r}, {released!r}, {command!r})\n"
    hook.write_bytes((ENGINE / "nbgrader_hook.py").read_bytes() + call.encode())
    with (root / CONFIG).open("a+b") as config:
        config.seek(0)
        if hook.name.encode() not in config.read():
            config.write(LOAD_HOOK.format(name=name, hook=hook.name).encode())
    return source
