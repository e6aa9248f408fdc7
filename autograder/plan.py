"""The plan: every example and call that a submission will face. Drawn once, then cached."""

import hashlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from autograder import UserError
from autograder.catalogue import Form, Reference
from autograder.course import Course
from selfcheck.guide import Guide

PLANS_KEPT = 20


class Trial(NamedTuple):
    """One run of a check's body, and which of the exercise's calls it makes."""

    arguments: dict[str, Any]
    calls: set[int]

    def run(self, body: Callable[..., None], student: object, reference: object) -> None:
        fixtures = {"student": student, "reference": reference}
        body(**{name: fixtures.get(name, value) for name, value in self.arguments.items()})


@dataclass
class Check:
    module: str
    function: str
    title: str
    public: bool
    weight: int
    mistake: str
    costs: float
    generated: bool  # by Hypothesis
    trials: list[Trial]


@dataclass
class Plan:
    reference: Reference
    forms: list[tuple[str, Form]]  # of every known mistake, with its id
    equally_right: list[Form]
    guides: dict[str, Guide]
    checks: dict[str, list[Check]]

    def edited(self, name: str, forms: Sequence[int], other_way: bool) -> dict[str, str] | None:
        """The code behind a function, with these forms and perhaps the other choice at kinks."""
        edits = [self.forms[form][1] for form in forms] + self.equally_right * other_way
        return self.reference.edited(edits, self.reference.reach[name])

    @property
    def examples(self) -> int:
        return sum(len(c.trials) for checks in self.checks.values() for c in checks if c.generated)


def plan_for(course: Course) -> Plan:
    if not __debug__:
        raise UserError(
            "Python is ignoring `assert`, so every check would pass. Unset PYTHONOPTIMIZE."
        )
    # Examples are instances of the checks' own classes, so those must be importable from here on.
    sys.path[:0] = {str(course.public_checks), str(course.hidden_checks)} - set(sys.path)
    return _cached(course, course.fingerprint)


@cache
def _cached(course: Course, fingerprint: str) -> Plan:
    path = user_cache_path("hingekit") / f"{fingerprint}.plan"
    with suppress(OSError):
        saved = path.read_bytes()
        if saved[:32] == hashlib.sha256(saved[32:]).digest():
            return pickle.loads(saved[32:])
    data = _record(course)
    with suppress(OSError):  # with nowhere to keep it, the next run is slower but no different
        _keep(path, hashlib.sha256(data).digest() + data)
    return pickle.loads(data)


def _record(course: Course) -> bytes:
    """In a process of its own, so that no setting or plugin of the caller's can shape the draw."""
    environment = {
        k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "HYPOTHESIS_"))
    }
    environment |= {"PYTHONHASHSEED": "0", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-P", "-m", "autograder.record", str(course.root), "plan"]
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if run.returncode:
            raise UserError(
                f"The course in {course.root} is faulty.\n{run.stdout}{run.stderr}".strip()
            )
        return Path(folder, "plan").read_bytes()


def _keep(path: Path, data: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(data)
    Path(file.name).replace(path)
    for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-PLANS_KEPT]:
        old.unlink()
