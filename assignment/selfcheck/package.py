"""Finds the student's work in the folder that this package sits in."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from selfcheck.guide import Guide, load
from selfcheck.plugin import Work
from selfcheck.program import Program
from selfcheck.source import read_source

FOLDER = Path(__file__).resolve().parent.parent
FILES = ("svm.py", "svm.ipynb")


@cache
def guides() -> Mapping[str, Guide]:
    return load(FOLDER / "checks" / "recorded.json")


def work_in(file: str) -> Work:
    """Loads a file the way the grader does. Raises ValueError if it cannot be read."""
    siblings = {
        path.stem: read_source(path.name, data)
        for path in FOLDER.glob("*.py")
        if path.name != file and (data := path.read_bytes()).strip()
    }
    program = Program(read_source(file, (FOLDER / file).read_bytes()), siblings)
    return Work(guides(), lambda name: program.load(name) if program.started(name) else None)


def best_work() -> tuple[Work, str]:
    """The file that holds more of the work, and a line that says which it is."""
    found, problems = {}, []
    for file in FILES:
        try:
            found[file] = work_in(file)
        except (OSError, ValueError) as error:
            problems.append(f"Could not read {file}: {getattr(error, 'strerror', error)}.")
    if not found:
        raise ValueError(" ".join(problems))
    started = {file: sum(map(work.started, guides())) for file, work in found.items()}
    if sum(map(bool, started.values())) > 1:
        file = max(found, key=lambda f: (sum(map(found[f].looks_right, guides())), started[f]))
        return found[file], f"Both files hold work. Checking {file}, which is further along."
    file = max(found, key=started.__getitem__)
    if not started[file]:
        problems.append(f"No work yet in {' or '.join(found)}. Did you save?")
        return found[file], " ".join(problems)
    return found[file], f"Checking {file}."
