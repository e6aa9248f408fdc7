"""Says what can be measured about wrong answers, whether or not the mistake has a name."""

from collections.abc import Sequence

import numpy as np

from selfcheck.calls import Answer, agree, complete, usable
from selfcheck.guide import Guide
from selfcheck.text import listed


def measure(guide: Guide, answers: Sequence[Answer], wrong: list[int], in_detail: bool) -> str:
    """One sentence. Without `in_detail`, only a constant offset or factor is worth saying."""
    plain = [i for i in range(len(answers)) if i not in guide.kinks]
    if all(answers[i].shapes() == guide.expected[i].shapes() for i in [*plain, *wrong]):
        differing = [
            index
            for index in range(len(guide.returns))
            if not all(
                agree(answers[i].parts[index], guide.expected[i].parts[index]) for i in wrong
            )
        ] or [0]
        facts = [_relation(guide, answers, plain, index) for index in differing]
        if not in_detail:
            return " ".join(filter(None, facts))
        return " ".join(
            fact or _difference(guide, answers, wrong, index)
            for fact, index in zip(facts, differing, strict=True)
        )
    if not in_detail:
        return ""
    first = next(i for i in [*wrong, *plain] if answers[i].shapes() != guide.expected[i].shapes())
    got, expected = answers[first], guide.expected[first]
    if not got.parts:
        if got.text.startswith("NotImplementedError"):
            return "Your function still reaches a `raise NotImplementedError()` line."
        if got.text.startswith("SyntaxError"):
            return "Python cannot read this code, so it could not be run."
        everywhere = not any(answer.parts for answer in answers)
        return f"Your function stops with an error{'' if everywhere else ' on some inputs'}."
    if None in got.shapes():
        return "Your function sometimes returns something other than numbers."
    shapes = [" and ".join(map(str, answer.shapes())) for answer in (got, expected)]
    return f"Your function can return the shape {shapes[0]} where {shapes[1]} is wanted."


def _relation(guide: Guide, answers: Sequence[Answer], calls: list[int], index: int) -> str:
    """How one returned value relates to the right one, if it does so alike on every input."""
    parts = [answers[i].parts[index] for i in calls]
    if not all(map(usable, parts)):
        return ""
    yours = f"Your {guide.returns[index]}"
    got = np.concatenate([numbers for _, numbers in parts])
    right = np.concatenate([guide.expected[i].parts[index][1] for i in calls])
    if np.allclose(got, right, rtol=1e-9, atol=1e-9):
        return ""
    if got.min() == got.max():
        return f"{yours} is {got[0] + 0:g} whatever the input."

    ordinary = np.abs(right) < 1e4  # an offset drowns in the rounding of huge values
    typical = np.argmin(np.where(right == 0, np.inf, np.abs(np.abs(right) - 1)))
    gap, factor = got[typical] - right[typical], got[typical] / right[typical]
    offsets = {f"{abs(gap):g}": np.full(len(got), abs(gap))}
    for position, name in enumerate(guide.parameters):
        if isinstance(guide.arguments(0)[position], float):
            values = [guide.arguments(i)[position] for i in calls]
            offsets[name] = np.repeat(values, [len(numbers) for _, numbers in parts])
    for name, offset in offsets.items():
        if np.allclose((got - right)[ordinary], np.sign(gap) * offset[ordinary], atol=1e-9):
            direction = "high" if gap > 0 else "low"
            return f"{yours} is exactly {name} too {direction} on every input we tried."
    if np.allclose(got, factor * right, rtol=1e-7, atol=1e-9):
        return f"{yours} is exactly {factor:.10g} times the right one on every input we tried."
    return ""


def _difference(guide: Guide, answers: Sequence[Answer], wrong: list[int], index: int) -> str:
    yours = f"Your {guide.returns[index]}"
    pairs = [(answers[i].parts[index], guide.expected[i].parts[index]) for i in wrong]
    if not all(usable(got) for got, _ in pairs):
        if all(complete(got) for got, _ in pairs):
            return f"{yours} can be nan or infinite. Look for a division by zero."
        return f"{yours} is not made of numbers."
    if all(agree(got, right, tolerance=1e-4, scale=0) for got, right in pairs):
        return f"{yours} is close, but not exact. Look for rounding, float32 or a small epsilon."
    (shape, got), (_, right) = pairs[0]
    if shape and len(shape) == 2 and wrong[0] < guide.probes:
        rows = np.flatnonzero(~np.isclose(got, right).reshape(shape).all(axis=1))
        if 0 < len(rows) < shape[0]:
            where = f"rows {listed(rows)} differ" if len(rows) > 1 else f"row {rows[0]} differs"
            return f"{yours} is wrong. In the example below, only {where}."
    gaps = np.concatenate([np.subtract(got, right) for (_, got), (_, right) in pairs])
    if not shape and gaps.min() < 0 < gaps.max():
        return f"{yours} is wrong: too high on some inputs, and too low on others."
    if not shape and len(wrong) > 3:
        return f"{yours} is too {'high' if gaps.max() > 0 else 'low'} wherever it is wrong."
    return f"{yours} is wrong."
