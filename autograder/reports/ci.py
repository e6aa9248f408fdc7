"""A class's results for a CI service: JUnit XML and a Markdown summary."""

from collections.abc import Sequence
from itertools import accumulate
from xml.etree.ElementTree import Element, SubElement

from autograder.reports.feedback import headline
from autograder.reports.grades import overview
from autograder.reports.markup import md_text, number
from autograder.result import Result
from selfcheck import ci

MOST_BYTES = 900_000  # GitHub drops a summary of over 1 MiB


def junit(results: Sequence[Result]) -> str:
    return ci.junit(map(_suite, results))


def _suite(result: Result) -> Element:
    suite = ci.junit_suite(result.student, result.exercises)
    if result.status != "graded":
        case = SubElement(suite, "testcase", classname=result.student, name="submission")
        kind = "error" if result.status == "grader-error" else "failure"
        SubElement(case, kind, message=result.reason, type=result.status).text = result.reason
    suite.insert(0, properties := Element("properties"))
    for name in ("score", "max_score"):
        SubElement(properties, "property", name=name, value=number(getattr(result, name)))
    return suite


def summary(results: Sequence[Result], notes: Sequence[str]) -> str:
    if len(results) == 1:
        (result,) = results
        blocks = [f"## {md_text(result.student)}", f"**{headline(result)}**"]
        blocks += map(md_text, [*result.attention, *notes])
        return "\n\n".join([*blocks, ci.summary(result.exercises) if result.exercises else ""])
    lines = ["## Grades", "", overview(results), ""]
    lines += [f"Note: {md_text(note[:300])}\n" for note in notes[:25]]
    lines += ["| Student | Score | Mistakes | Needs attention |", "|---|--:|---|---|"]
    for result in sorted(results, key=lambda result: not result.attention):
        score = result.status if result.score is None else number(result.score)
        cells = result.student, score, ", ".join(result.mistakes), " ".join(result.attention)[:300]
        lines.append(f"| {' | '.join(map(md_text, cells))} |")
    fit = sum(size < MOST_BYTES for size in accumulate(len(line.encode()) + 1 for line in lines))
    rest = [f"\nAnd {len(lines) - fit} more, in grades.csv."] * (fit < len(lines))
    return "\n".join(lines[:fit] + rest) + "\n"
