"""Verdicts as JUnit XML, a Markdown summary and GitHub annotations."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from selfcheck.text import explanation, for_log, printable
from selfcheck.verdict import Place, Verdict

LABELS = {"passed": "✅ passed", "wrong": "❌ wrong", "not-started": "⬜ not started"}


def junit_suite(name: str, verdicts: Mapping[str, Verdict]) -> Element:
    suite = Element("testsuite", name=name)
    for function, verdict in verdicts.items():
        case = SubElement(suite, "testcase", classname=name, name=function)
        if verdict.outcome != "passed":
            message = verdict.advice[0].message if verdict.advice else "Not started."
            SubElement(case, "failure", message=message).text = explanation(verdict)
    return suite


def junit(suites: Iterable[Element]) -> str:
    root = Element("testsuites")
    root.extend(suites)
    for group in (root, *root):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            group.set(count, str(len(group.findall(f".//{tag}"))))
    indent(root)
    # XML has no way to write a control character, and one would make the whole file unreadable.
    return f'<?xml version="1.0" encoding="utf-8"?>\n{printable(tostring(root, "unicode"))}\n'


def summary(verdicts: Mapping[str, Verdict]) -> str:
    """Students' text appears only in indented blocks, where Markdown reads nothing as markup."""
    rows, details = ["| Function | Result |", "|---|---|"], []
    for name, verdict in verdicts.items():
        points = f", {verdict.score} / {verdict.max_score}" if verdict.max_score else ""
        rows.append(f"| `{name}` | {LABELS[verdict.outcome]}{points} |")
        if verdict.outcome == "wrong":
            details += [f"### `{name}`", textwrap.indent(printable(explanation(verdict)), "    ")]
    return "\n\n".join(["\n".join(rows), *details]) + "\n"


def annotation(name: str, verdict: Verdict, place: Place | None, folder: Path) -> str:
    fields = {"title": f"{name}, cell {place.cell}" if place and place.cell else name}
    if place:
        fields |= {"file": place.file, "line": str(_line_in_file(place, folder))}
    properties = ",".join(f"{key}={_escaped(text, '%:,')}" for key, text in fields.items())
    return f"::error {properties}::{_escaped(explanation(verdict), '%')}"


def _escaped(text: str, special: str) -> str:
    return re.sub(f"[\n{special}]", lambda found: f"%{ord(found[0]):02X}", for_log(text))


def _line_in_file(place: Place, folder: Path) -> int:
    """GitHub counts a notebook's lines in its JSON, where each line of code has one of its own."""
    if not place.cell:
        return place.line
    lines = (folder / place.file).read_bytes().splitlines()
    starts = [n for n, line in enumerate(lines, 1) if line.lstrip().startswith(b'"source":')]
    if place.cell > len(starts):  # saved with no line breaks
        return 1
    start = starts[place.cell - 1]
    return start + place.line if lines[start - 1].endswith(b"[") else start


def save(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
