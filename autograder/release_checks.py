"""The reasons to refuse a release."""

import json
import re
from collections.abc import Mapping
from contextlib import closing, suppress

from autograder import UserError
from autograder.course import Course
from autograder.grader import Grader
from autograder.plan import plan_for
from autograder.settings import Limits
from selfcheck.source import Source, read_source

MARKERS = ["### BEGIN SOLUTION", "### END SOLUTION"]
TELLING = 24  # characters, less spaces, from which a line is no coincidence


def check_markers(course: Course) -> None:
    """nbgrader passes over a mistyped marker in silence, and ships what follows it."""
    expected = 0
    for number, line in enumerate(course.reference.read_text(encoding="utf-8").split("\n"), 1):
        if re.search(r"(?i)^\s*#+\W*(begin|end)\W*s\w*\W*$|#.*\bsolutions?\W*$|###", line):
            if line.strip() != MARKERS[expected]:
                raise UserError(f"{course.reference}, line {number}: expected {MARKERS[expected]}")
            expected = 1 - expected
    if expected:
        raise UserError(f"{course.reference}: the last solution has no {MARKERS[1]}")


def check_package(
    course: Course, limits: Limits, files: Mapping[str, bytes], solved_notebook: bytes
) -> None:
    secrets = _secrets(course)
    for name, data in files.items():
        text = _squeezed(_readable(data))
        for secret, what in secrets.items():
            if secret in text:
                raise UserError(f"{name} would give away {what}: {secret}")

    # This is the course's own code, so it needs no confining, and releases work on any machine.
    grader = Grader(course, limits, confined=False)
    with closing(grader.sandbox):
        solved = {course.reference.name: course.reference.read_bytes(), "notebook": solved_notebook}
        for name, data in solved.items():
            for function, verdict in grader.verdicts(read_source(name, data), {}).items():
                if verdict.outcome != "passed":
                    why = verdict.error or verdict.advice[0].message
                    raise UserError(f"The reference ({name}) loses points on {function}: {why}")
        for source in _code(files, list(course.rubric)):
            for function, verdict in grader.verdicts(source, {}).items():
                if verdict.outcome != "not-started":
                    raise UserError(
                        f"{source.name} would ship with code in {function}. "
                        "A function's whole body belongs between the solution markers."
                    )


def _secrets(course: Course) -> dict[str, str]:
    """Text that must be in no shipped file, and what it is."""
    plan = plan_for(course)
    secrets: dict[str, str] = {}
    for name, code in plan.reference.functions.items():
        lines = [_squeezed(line.partition("#")[0]) for line in code.partition(":\n")[2].split("\n")]
        telling = [line for line in lines if len(line) >= TELLING]
        secrets |= dict.fromkeys([*telling, "".join(lines)], f"the answer to {name}")
    checks = [check for checks in plan.checks.values() for check in checks]
    public = {check.title for check in checks if check.public}
    hidden = [check for check in checks if not check.public and check.title not in public]
    return secrets | {_squeezed(f'"""{check.title}'): "a hidden check" for check in hidden}


def _readable(data: bytes) -> str:
    with suppress(ValueError, KeyError, TypeError):
        return "\n".join("".join(cell["source"]) for cell in json.loads(data)["cells"])
    return data.decode(errors="replace")


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _code(files: Mapping[str, bytes], functions: list[str]) -> list[Source]:
    sources = [
        read_source(n, data)
        for n, data in files.items()
        if n.endswith((".py", ".ipynb")) and data.strip()
    ]
    return [source for source in sources if source.defines(functions)]
