"""Finds the student's work in the folder that this package sits in."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from selfcheck.guide import Guide, load
from selfcheck.plugin import Work
from selfcheck.program import Program
from selfcheck.source import read_source

FOLDER = Path(__file__).resolve().parent.parent
MODULE, NOTEBOOK = "svm.py", "svm.ipynb"


@cache
def guides() -> Mapping[str, Guide]:
    return load(FOLDER / "checks" / "recorded.json")


def work_in(file: str) -> Work:
    """Loads a file the way the grader does. Raises ValueError if it cannot be read."""
    siblings = {}
    for path in set(FOLDER.glob("*.py")) - {FOLDER / file}:
        with suppress(OSError, ValueError):  # such as an empty file, or an editor's lock
            siblings[path.stem] = read_source(path.name, path.read_bytes())
    program = Program(read_source(file, (FOLDER / file).read_bytes()), siblings)
    return Work(guides(), lambda name: program.load(name) if program.started(name) else None)


def best_work() -> tuple[Work, str]:
    """The file that holds more of the work, and a heading that says which it is."""
    found, problems = {}, []
    for file in (MODULE, NOTEBOOK):
        try:
            found[file] = work_in(file)
        except FileNotFoundError:
            continue  # either file is enough
        except (OSError, ValueError) as error:
            problems.append(f"Could not read {file}: {getattr(error, 'strerror', error)}.")
    if not found:
        raise ValueError(" ".join(problems) or f"There is no {MODULE} or {NOTEBOOK} in {FOLDER}.")
    started = {file: sum(map(work.started, guides())) for file, work in found.items()}
    file = max(found, key=started.__getitem__)
    if sum(map(bool, started.values())) > 1:
        file = max(found, key=lambda f: (sum(map(found[f].looks_right, guides())), started[f]))
        heading = f"Both files hold work, and only one is graded. Checking {file}, the better one."
    elif started[file]:
        heading = f"Checking {file}."
    else:
        heading = f"No work yet in {' or '.join(found)}. Did you save?"
    return found[file], "\n".join([*problems, heading])
