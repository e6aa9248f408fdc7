"""Verdicts as plain text."""

import re
import textwrap
from collections.abc import Iterable

import numpy as np

from selfcheck.calls import Answer, Call, Part, complete
from selfcheck.verdict import Verdict

# Control characters drive terminals, and the direction marks make text read as other text.
UNPRINTABLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    return UNPRINTABLE.sub("\ufffd", text)


def for_log(text: str) -> str:
    """Safe for a terminal or a CI log, where `::` and `##[` would start commands."""
    text = re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", printable(text))
    return re.sub(r"##(?=\w*\[)", "## ", text)


def listed(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def show_call(name: str, call: Call) -> str:
    args = (f"np.array({a.tolist()})" if isinstance(a, np.ndarray) else repr(a) for a in call.args)
    return f"{name}({', '.join(args)})"


def show_answer(answer: Answer) -> str:
    if not answer.parts:
        return "an error"
    shown = [answer.text or _show_part(part) for part in answer.parts]
    return shown[0] if len(shown) == 1 or answer.text else f"({', '.join(shown)})"


def _show_part(part: Part) -> str:
    shape, numbers = part
    if shape is None:
        return "not a number"
    if not complete(part) or len(numbers) > 60:
        return f"an array of shape {shape}"[:100]
    rounded = [float(f"{x:.10g}") + 0.0 for x in numbers]
    return repr(np.reshape(rounded, shape).tolist())


def evidence(verdict: Verdict) -> str:
    """Everything that holds the student's own text. Show it as text, never as markup."""
    blocks = []
    if verdict.place:
        blocks.append(f"{verdict.place}\n    {verdict.place.code}\n{verdict.error}".rstrip())
    elif verdict.error:
        blocks.append(verdict.error)
    if example := verdict.example:
        rows = {"Try it:": example.call, "expected": example.expected, "got": example.got}
        blocks.append("\n".join(f"{label:9} {value}" for label, value in rows.items() if value))
    if verdict.printed:
        blocks.append("Your code printed:\n" + textwrap.indent(verdict.printed, "    "))
    return printable("\n\n".join(blocks))


def explanation(verdict: Verdict) -> str:
    paragraphs = []
    for advice in verdict.advice:
        section = f'(Handout: "{advice.section}")' if advice.section else ""
        paragraphs.append(" ".join(filter(None, (advice.message, advice.hint, section))))
    paragraphs.append(verdict.observed)
    prose = "\n".join(textwrap.fill(paragraph, 92) for paragraph in paragraphs if paragraph)
    return "\n\n".join(filter(None, (prose, evidence(verdict))))
