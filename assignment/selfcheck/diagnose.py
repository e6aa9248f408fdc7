"""Names the mistake behind wrong answers, from behaviour alone, and picks an example of it."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

from selfcheck.calls import Answer, Call, agree, size
from selfcheck.guide import Guide, Kind, Suspect, signature
from selfcheck.measure import measure
from selfcheck.reshape import reshaped
from selfcheck.text import listed, show_answer, show_call
from selfcheck.verdict import Advice, Example, Verdict

LARGEST_EXAMPLE = 120  # numbers in a call that is still worth pasting
ON_PAPER = "Work a small input through on paper, then print each of your steps and compare."

# Says whether a suspect explains the given returned value on every call, not only on the probes.
Confirm = Callable[[Suspect, Sequence[Answer], int], bool]


def differs(got: Answer, expected: Answer, tolerance: float = 1e-9, scale: float = 1.0) -> bool:
    if got.parts == expected.parts:
        return False
    if len(got.parts) != len(expected.parts):
        return True
    pairs = zip(got.parts, expected.parts, strict=True)
    return not all(agree(mine, right, tolerance, scale) for mine, right in pairs)


def wrong_calls(guide: Guide, answers: Sequence[Answer]) -> list[int]:
    """At a kink, another number than the recorded one may be right too."""
    return [
        i
        for i, (got, expected) in enumerate(zip(answers, guide.expected, strict=True))
        if differs(got, expected) and (i not in guide.kinks or got.shapes() != expected.shapes())
    ]


def diagnose(
    verdict: Verdict,
    guide: Guide,
    answers: Sequence[Answer],
    failing: Sequence[int] = (),
    confirm: Confirm = lambda suspect, answers, index: True,
) -> None:
    """Adds to a verdict that already lists the mistakes which its failed checks prove.

    `failing` are further calls that a failed check objected to.
    """
    wrong = sorted(wrong_calls(guide, answers) or failing, key=lambda i: _rank(guide, i))
    kind = _failing_kind(guide, wrong)
    named = _suspected(guide, answers, confirm) or _evident(guide, answers, wrong, kind, confirm)
    verdict.mistakes = list(dict.fromkeys(named + verdict.mistakes))
    verdict.advice = [guide.advice[mistake] for mistake in verdict.mistakes]

    in_detail = named in ([], ["wrong-shape"])
    facts = [measure(guide, answers, wrong, in_detail)] if wrong else []
    if kind and named in ([], [kind.mistake], ["returns-none"]):
        facts.append(f"It only goes wrong when {kind.description}.")
    changed = {name for a in answers for name in guide.parameters[a.changed - 1 : a.changed]}
    facts += [f"It changes {listed(sorted(changed))}."] if changed else []
    verdict.observed = " ".join(filter(None, facts))
    if wrong and not named:
        hint = ON_PAPER if all(answer.parts for answer in answers) else ""
        verdict.advice.insert(0, Advice(verdict.observed, hint, guide.section))
        verdict.observed = ""
    elif not verdict.advice:
        title = next(check.title for check in verdict.checks if not check.passed)
        verdict.advice = [Advice(f"This should hold, and does not: {title}", section=guide.section)]

    if wrong:
        shown = next((i for i in wrong if not answers[i].parts), wrong[0])  # an error comes first
        show(verdict, guide, guide.calls[shown], answers[shown], guide.expected[shown])
        if verdict.example and shown in guide.kinks:
            verdict.observed += " This input is on a kink, so other answers would be right too."
            verdict.observed = verdict.observed.strip()


def show(verdict: Verdict, guide: Guide, call: Call, got: Answer, expected: Answer | None) -> None:
    if not got.parts:
        verdict.error, verdict.place = got.text, got.place
    if size(call.args) <= LARGEST_EXAMPLE and not got.text.startswith("SyntaxError"):
        verdict.printed = got.printed
        right = show_answer(expected) if expected else ""
        verdict.example = Example(show_call(guide.name, call), right, show_answer(got))


def _rank(guide: Guide, i: int) -> tuple[bool, int]:
    """Probes come in teaching order. Other inputs go by size, and all-zero ones teach least."""
    if i < guide.probes:
        return False, i - guide.probes
    first = guide.calls[i].args[0]
    return hasattr(first, "any") and not first.any(), size(guide.calls[i].args)


def _suspected(guide: Guide, answers: Sequence[Answer], confirm: Confirm) -> list[str] | None:
    """The fewest known mistakes that give exactly these answers, or None if none do."""
    options = []
    for index, suspects in enumerate(guide.suspects):
        seen = signature(answers[: guide.probes], index)
        near = {seen - 1, seen, seen + 1}
        fitting: dict[tuple[str, ...], None] = {}
        for suspect in suspects:
            if fitting and len(suspect.mistakes) > len(next(iter(fitting))):
                break
            if near.isdisjoint(suspect.signatures) or suspect.mistakes in fitting:
                continue
            if confirm(suspect, answers, index):
                fitting[suspect.mistakes] = None
        options.append(list(fitting))
    unions = ([*dict.fromkeys(itertools.chain(*ids))] for ids in itertools.product(*options))
    return min(unions, key=len, default=None)


def _evident(
    guide: Guide, answers: Sequence[Answer], wrong: list[int], kind: Kind | None, confirm: Confirm
) -> list[str]:
    """Mistakes that take too many forms to list, but show in the pattern of failures."""
    if wrong and all(answers[i].text == "None" and answers[i].parts for i in wrong):
        return ["returns-none"]
    if kind and kind.mistake:
        return [kind.mistake]
    pairs = [(got, right) for got, right in zip(answers, guide.expected, strict=True) if got.parts]
    misshapen = sum(got.shapes() != right.shapes() for got, right in pairs)
    if 2 * misshapen <= len(pairs) or any(got.text for got, _ in pairs):
        return []
    returned = replace(guide, suspects=guide.suspects[: len(pairs[0][0].parts)])
    beneath = (
        _suspected(returned, mended, confirm) for mended in reshaped(answers, guide.expected)
    )
    return ["wrong-shape", *min((ids for ids in beneath if ids is not None), key=len, default=[])]


def _failing_kind(guide: Guide, wrong: list[int]) -> Kind | None:
    """The narrowest kind of input that holds all the failures, and that mostly fails."""
    if not wrong:
        return None
    telling = {i for i, right in enumerate(guide.expected) if any(right.parts[0][1])} - guide.kinks
    fitting = [
        kind
        for kind in guide.kinds
        if set(wrong) <= set(kind.calls)
        and len(telling.difference(kind.calls)) >= 2
        and len(wrong) >= 0.6 * len(telling.intersection(kind.calls))
    ]
    return min(fitting, key=lambda kind: len(kind.calls), default=None)
