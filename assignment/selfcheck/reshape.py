"""Undoes the usual slips of shape, so that a second mistake beneath one can still be named."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from selfcheck.calls import Answer, Part, complete

Repair = Callable[[np.ndarray, tuple[int, ...]], np.ndarray]
REPAIRS: list[Repair] = [
    lambda got, shape: got.T if got.ndim == 2 else got.reshape(shape),
    lambda got, shape: got.sum(),
    lambda got, shape: got.mean(),
]


def reshaped(answers: Sequence[Answer], expected: Sequence[Answer]) -> Iterator[list[Answer]]:
    """The answers after each repair that gives them the right shapes."""
    pairs = list(zip(answers, expected, strict=True))
    misshapen = {
        index
        for got, right in pairs
        for index, (mine, wanted) in enumerate(zip(got.shapes(), right.shapes(), strict=False))
        if mine != wanted
    }

    def mend(repair: Repair, got: Answer, right: Answer) -> Answer:
        parts = got.parts[: len(right.parts)]
        for index in misshapen.intersection(range(len(parts))):
            parts[index] = _repaired(repair, parts[index], right.parts[index][0] or ())
        return got._replace(parts=parts)

    for repair in REPAIRS:
        with suppress(ValueError), np.errstate(all="ignore"):
            yield [mend(repair, got, right) for got, right in pairs]


def _repaired(repair: Repair, part: Part, shape: tuple[int, ...]) -> Part:
    if not complete(part):
        raise ValueError
    mended = repair(np.reshape(part[1], part[0] or ()), shape)
    if mended.shape != shape:
        raise ValueError
    return shape, mended.ravel().tolist()
