"""report.html: what the class misunderstood, and who needs attention."""

import hashlib
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.course import Course
from autograder.reports.grades import averages, distribution, scores
from autograder.reports.markup import TEMPLATES, html
from autograder.result import Result
from selfcheck.verdict import Verdict


@dataclass
class Group:
    """Students with something in common. A click on it narrows the table of students to them."""

    title: str
    number: int
    students: dict[str, Result] = field(default_factory=dict)
    functions: dict[str, Verdict] = field(default_factory=dict)  # the first student's, for each
    message: str = ""
    parts: list["Group"] = field(default_factory=list)


class Groups:
    def __init__(self) -> None:
        self.by_kind: dict[str, dict[str, Group]] = defaultdict(dict)
        self.of_student: dict[str, dict[int, None]] = defaultdict(dict)
        self.count = 0

    def add(self, result: Result, kind: str, title: str, key: str = "") -> Group:
        groups, key = self.by_kind[kind], key or title
        if key not in groups:
            groups[key] = Group(title, self.count)
            self.count += 1
        groups[key].students[result.student] = result
        self.of_student[result.student][groups[key].number] = None
        return groups[key]

    def largest_first(self, kind: str) -> list[Group]:
        return sorted(self.by_kind[kind].values(), key=lambda g: (-len(g.students), g.title))


def class_report(results: Sequence[Result], course: Course, notes: list[str]) -> bytes:
    graded = [result for result in results if result.exercises]
    groups = _grouped(results)
    topics = groups.largest_first("topic")
    for topic in topics:
        topic.parts = groups.largest_first(f"mistake in {topic.title}")
    topics.sort(key=lambda topic: (-len(topic.students), -len(topic.parts[0].students)))
    script = (TEMPLATES / "report.js").read_text(encoding="utf-8")
    return html(
        "report.html",
        title=course.name,
        results=results,
        graded=len(graded),
        scored=len(scores(results)),
        averages=averages(results),
        bands=distribution(results, bands=10),
        notes=notes,
        exercises={
            name: _rates([r.exercises[name] for r in graded]) for name in course.rubric if graded
        },
        topics=topics,
        unnamed=groups.largest_first("unnamed"),
        attention=groups.largest_first("attention"),
        groups_of=groups.of_student,
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _grouped(results: Sequence[Result]) -> Groups:
    groups = Groups()
    for result in results:
        for reason in result.attention:
            groups.add(result, "attention", reason)
        for name, verdict in result.exercises.items():
            for place, advice in enumerate(verdict.advice):
                if advice.mistake:
                    groups.add(result, "topic", advice.section)
                    group = groups.add(result, f"mistake in {advice.section}", advice.mistake)
                elif place == 0 and verdict.outcome == "wrong":
                    group = groups.add(result, "unnamed", name, f"{name} {verdict.behaviour}")
                else:
                    continue
                group.message = group.message or advice.message
                group.functions.setdefault(name, verdict)
    return groups


def _rates(verdicts: list[Verdict]) -> dict[str, object]:
    columns = zip(*(verdict.checks for verdict in verdicts), strict=True)
    return {
        "points": verdicts[0].max_score,
        "mean": sum(verdict.score for verdict in verdicts) / len(verdicts),
        "outcomes": Counter(verdict.outcome for verdict in verdicts),
        "checks": [(column[0], sum(check.passed for check in column)) for column in columns],
    }
