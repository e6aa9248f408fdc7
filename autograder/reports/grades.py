"""grades.csv, and the table that closes a run."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

from autograder.gradebooks import label
from autograder.reports.markup import number
from autograder.result import Result
from autograder.sheets import to_csv
from selfcheck.text import for_log

MOST_LISTED = 25


def grades_csv(results: Sequence[Result], exercises: list[str]) -> bytes:
    first = ["student", "status", "score", "max_score"]
    last = ["name", "raw_score", "penalty", "adjustment", "days_late"]
    rows = [
        [
            *(getattr(result, column) for column in first),
            *(result.exercises[name].score if result.exercises else None for name in exercises),
            *(getattr(result, column) for column in last),
            result.submitted.isoformat() if result.submitted else "unknown",
            " ".join(result.attention),
        ]
        for result in results
    ]
    return to_csv([[*first, *exercises, *last, "submitted", "attention"], *rows])


def scores(results: Sequence[Result]) -> list[float]:
    return [result.score for result in results if result.score is not None]


def averages(results: Sequence[Result]) -> dict[str, str]:
    scored = scores(results)
    return {"mean": f"{fmean(scored):.1f}", "median": number(median(scored))} if scored else {}


def overview(results: Sequence[Result]) -> str:
    counts = f"{len(scores(results))} of {len(results)} students have a score"
    figures = ", ".join(map(" ".join, averages(results).items()))
    return f"{counts}: {figures}." if figures else f"{counts}."


def distribution(results: Sequence[Result], bands: int) -> dict[str, int]:
    """How many students are in each band of scores. Full marks have a band of their own."""
    most = results[0].max_score
    starts = sorted({most * band // bands for band in range(bands + 1)})
    labels = [f"{a}-{b - 1}" for a, b in pairwise(starts)] + [str(most)]
    counts = dict.fromkeys(labels, 0)
    for score in scores(results):
        counts[labels[sum(score >= start for start in starts) - 1]] += 1
    return counts


def closing_table(results: Sequence[Result], notes: Sequence[str]) -> str:
    lines = []
    if len(results) <= MOST_LISTED:
        width = max(len(result.student[:30]) for result in results)
        for result in results:
            about = ", ".join(result.mistakes) if result.status == "graded" else result.status
            lines.append(
                f"  {result.student[:30]:{width}}  {number(result.score):>5}  {about}".rstrip()
            )
    if len(results) > 1:
        counts = distribution(results, bands=5)
        tallest = max(1, *counts.values())
        lines += ["", overview(results)]
        for band, count in reversed(counts.items()):
            lines.append(f"  {band:>6} {count:5}  {'#' * -(-30 * count // tallest)}".rstrip())
    with_reason = defaultdict(list)
    for result in results:
        for reason in result.attention:
            with_reason[reason].append(label(result.student, result.name))
    needy = [
        f"{', '.join(who) if len(who) <= 3 else f'{len(who)} students'}: {reason}"
        for reason, who in with_reason.items()
    ]
    for title, items in {"Needs attention": needy, "Notes": notes}.items():
        lines += ["", f"{title}:"] * bool(items)
        lines += [f"  - {textwrap.shorten(item, 300)}" for item in items[:MOST_LISTED]]
        lines += [f"  and {len(items) - MOST_LISTED} more, in report.html"] * (
            len(items) > MOST_LISTED
        )
    return for_log("\n".join(lines).strip("\n"))
