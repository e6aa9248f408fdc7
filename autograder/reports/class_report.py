"""report.html: what the class misunderstood, and who needs attention."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.course import Course
from autograder.reports.grades import distribution, overview
from autograder.reports.markup import html
from autograder.result import Result
from selfcheck.verdict import Advice, Verdict


@dataclass
class Group:
    """Students who fail in the same way."""

    advice: Advice
    sample: Verdict
    functions: dict[str, None] = field(default_factory=dict)
    students: dict[str, Result] = field(default_factory=dict)


def class_report(results: Sequence[Result], course: Course, notes: list[str]) -> bytes:
    graded = [result for result in results if result.exercises]
    named: dict[str, Group] = {}
    unnamed: dict[str, Group] = {}
    for result in graded:
        for name, verdict in result.exercises.items():
            groups = [
                named.setdefault(advice.mistake, Group(advice, verdict))
                for advice in verdict.advice
                if advice.mistake
            ]
            if verdict.outcome == "wrong" and not groups:
                key = f"{name} {verdict.behaviour}"
                groups = [unnamed.setdefault(key, Group(verdict.advice[0], verdict))]
            for group in groups:
                group.functions[name] = None
                group.students[result.student] = result
    return html(
        "report.html",
        title=course.name,
        results=results,
        overview=overview(results),
        bands=distribution(results, bands=10),
        notes=notes,
        graded=len(graded),
        exercises={
            name: _rates([r.exercises[name] for r in graded]) for name in course.rubric if graded
        },
        named=_largest_first(named),
        unnamed=_largest_first(unnamed),
    )


def _rates(verdicts: list[Verdict]) -> dict[str, object]:
    columns = zip(*(verdict.checks for verdict in verdicts), strict=True)
    return {
        "points": verdicts[0].max_score,
        "mean": sum(verdict.score for verdict in verdicts) / len(verdicts),
        "outcomes": Counter(verdict.outcome for verdict in verdicts),
        "checks": [(column[0], sum(check.passed for check in column)) for column in columns],
    }


def _largest_first(groups: dict[str, Group]) -> list[tuple[str, Group]]:
    return sorted(groups.items(), key=lambda item: (-len(item[1].students), item[0]))
