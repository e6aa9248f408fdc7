"""What each student's folder holds."""

import msgspec

from autograder.reports.markup import html, md_block, md_text, number, plural
from autograder.result import Result
from selfcheck.source import Source
from selfcheck.text import evidence

CODE_PAGE = "code.html"


def student_files(result: Result, source: Source | None) -> dict[str, bytes]:
    files = {
        "result.json": msgspec.json.format(msgspec.json.encode(result), indent=1) + b"\n",
        "feedback.md": markdown(result).encode(),
        "feedback.html": html(
            "feedback.html", result=result, headline=headline(result), notes=notes(result)
        ),
    }
    if source:
        files[CODE_PAGE] = html(CODE_PAGE, student=result.student, source=source)
    return {f"students/{result.student}/{name}": data for name, data in files.items()}


def headline(result: Result) -> str:
    if result.score is None:
        return "Not graded"
    return f"Score: {number(result.score)} / {result.max_score}"


def notes(result: Result) -> list[str]:
    """How the score came about. These hold file names, which students choose."""
    said = []
    if result.reason:
        said.append(
            result.reason + " Please get in touch with the course staff." * (result.score is None)
        )
    if result.file:
        said.append(f"Graded from {result.file}, on {result.examples:,} generated examples.")
        worth_saying = ("scored", "could not be")
        others = [
            (path, why) for path, why in result.other_files.items() if why.startswith(worth_saying)
        ]
        said += [f"{path} {why}." for path, why in others[:10]]
    if result.raw_score is not None and result.score != result.raw_score:
        said.append(f"The functions earned {result.raw_score}.")
    if result.penalty:
        days, points = plural(result.days_late or 0, "day"), plural(result.penalty, "point")
        said.append(f"Handed in {days} late: {points} off.")
    if result.adjustment:
        reason = f" ({result.adjustment_reason})" if result.adjustment_reason else ""
        said.append(f"Adjusted by the course staff: {result.adjustment:+g}{reason}.")
    return said


def markdown(result: Result) -> str:
    blocks = [f"# Feedback for {md_text(result.name or result.student)}", f"**{headline(result)}**"]
    blocks += map(md_text, notes(result))
    for name, verdict in result.exercises.items():
        blocks.append(f"## `{name}`: {verdict.score} / {verdict.max_score}")
        for advice in verdict.advice:
            section = f'(Handout: "{advice.section}")' if advice.section else ""
            blocks.append("\n".join(filter(None, (advice.message, advice.hint, section))))
        if not verdict.advice:
            blocks.append(f"All {len(verdict.checks)} checks passed.")
        blocks += filter(None, [verdict.observed, (shown := evidence(verdict)) and md_block(shown)])
    return "\n\n".join(blocks) + "\n"
