"""The words that checks are written in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

from selfcheck.calls import Answer, Call, Unusable

ROUNDING = 1e-9  # far above float64's error, far below any real mistake


def check(
    *exercises: str, weight: int = 1, mistake: str = "", costs: float = 0
) -> pytest.MarkDecorator:
    """Makes a test a check of each of these functions, or of every function if none is named.

    `weight` is its share of the function's points, relative to the function's other checks.
    A check on how the answer is reached has no weight. Instead it names the `mistake` that a
    failed assertion proves, and the fraction of the function's score that this `costs`.
    """
    return pytest.mark.check(
        *exercises, weight=0 if mistake else weight, mistake=mistake, costs=costs
    )


@dataclass
class Student:
    """The `student` fixture: the one function under test. Call it with positional arguments.

    Which calls a check makes may depend on its examples, but never on an earlier answer.
    """

    ask: Callable[[Call], Answer]
    changed_an_argument: bool = False

    def __call__(self, *args: object) -> Any:
        return self.observe(*args).value()

    def observe(self, *args: object, measured: bool = False) -> Answer:
        answer = self.ask(Call(args, measured))
        if not answer.parts:
            raise Unusable
        self.changed_an_argument |= bool(answer.changed)
        return answer


@dataclass(eq=False)
class close_to:
    """Equals a value of the same shape that is within rounding, at its own size or at `scale`."""

    expected: Any
    scale: float = 1.0
    __array_ufunc__ = None  # makes `array == close_to(...)` come here whole

    def __eq__(self, got: Any) -> bool:
        if isinstance(self.expected, tuple):
            wanted = tuple(close_to(part, self.scale) for part in self.expected)
            return isinstance(got, tuple) and got == wanted
        if isinstance(got, float) and isinstance(self.expected, float | int):
            return bool(abs(got - self.expected) <= ROUNDING * max(self.scale, abs(self.expected)))
        expected = np.asarray(self.expected)
        if isinstance(got, tuple) or np.shape(got) != expected.shape:
            return False
        return bool(abs(got - expected).max() <= ROUNDING * max(self.scale, abs(expected).max()))
