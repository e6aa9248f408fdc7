"""The reasons to refuse a release."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import closing, suppress

from autograder import UserError
from autograder.course import Course
from autograder.grader import Grader
from autograder.settings import Limits
from selfcheck.source import Source, read_source

MARKERS = ["### BEGIN SOLUTION", "### END SOLUTION"]
LIKE_A_MARKER = re.compile(r"(?i)#\W*(begin|end)\W*s\w*\W*$|#\W*\w*\W*solutions?\W*$|###.*\w")
SOLUTION = re.compile("(.*?)".join(MARKERS), re.DOTALL)
TELLING = 24  # characters, less spaces, from which a line is no coincidence


def check_markers(course: Course) -> None:
    """nbgrader passes over a mistyped marker in silence, and ships what follows it."""
    expected = 0
    for number, line in enumerate(course.reference.read_text(encoding="utf-8").split("\n"), 1):
        if LIKE_A_MARKER.search(line):
            if line.strip() != MARKERS[expected]:
                raise UserError(f"{course.reference}, line {number}: expected {MARKERS[expected]}")
            expected = 1 - expected
    if expected:
        raise UserError(f"{course.reference}: the last solution has no {MARKERS[1]}")


def check_leaks(course: Course, files: Mapping[str, bytes]) -> None:
    secrets = _answers(course) | _hidden_checks(course)
    for name, data in files.items():
        text = _squeezed(_readable(data))
        for secret, what in secrets.items():
            if secret in text:
                raise UserError(f"{name} would give away {what}.")


def check_scores(
    course: Course, limits: Limits, files: Mapping[str, bytes], solved_notebook: bytes
) -> None:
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


def _answers(course: Course) -> dict[str, str]:
    """Text that must be in no shipped file, and what it is."""
    secrets = {}
    for solution in SOLUTION.findall(course.reference.read_text(encoding="utf-8-sig")):
        lines = [code for line in solution.split("\n") if (code := line.partition("#")[0].strip())]
        telling = [line for line in lines if len(_squeezed(line)) >= TELLING]
        for text in filter(None, [*telling, "; ".join(lines)]):
            secrets[_squeezed(text)] = f"an answer: {text}"
    return secrets


def _hidden_checks(course: Course) -> dict[str, str]:
    secrets = {}
    for path in course.hidden_checks.glob("*.py"):
        code = path.read_text(encoding="utf-8-sig")
        for node in ast.parse(code, path).body:
            if isinstance(node, ast.FunctionDef):
                text = _squeezed(ast.get_source_segment(code, node) or node.name)
                secrets[text] = f"{node.name}, from the hidden checks"
    return secrets


def _readable(data: bytes) -> str:
    with suppress(ValueError, KeyError, TypeError):
        return "\n".join("".join(cell["source"]) for cell in json.loads(data)["cells"])
    return data.decode(errors="replace")


def _squeezed(text: str) -> str:
    return re.sub(r"[\s;]", "", text)


def _code(files: Mapping[str, bytes], functions: list[str]) -> list[Source]:
    sources = [
        read_source(n, data)
        for n, data in files.items()
        if n.endswith((".py", ".ipynb")) and data.strip()
    ]
    return [source for source in sources if source.defines(functions)]
