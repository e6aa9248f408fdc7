"""The checks on vectorizing again, on inputs that no student can have a shortcut for."""

import numpy as np

from growth import lines_stay_flat, memory_stays_linear
from selfcheck.calls import Unusable
from selfcheck.checking import check, close_to
from strategies import VECTORIZED, Problem

W, ROWS = np.split(3 * np.sin(np.arange(20) ** 2).round(12).reshape(10, 2), [3])


def repeated(N):
    """Nearly the same seven examples over and over, so that only the size sets these apart."""
    X = np.resize(ROWS, (N, 2)) + np.arange(N)[:, None] * 2.0**-20
    return Problem(W, X, np.resize([0, 2, 1, 0, 2, 2, 1], N))


SMALL, FEW, MANY = map(repeated, (7, 69, 276))


@check(*VECTORIZED, mistake="shape-assumed", costs=0.6)
def test_right_while_measured(student, reference):
    """What is right for a handful of examples stays right for the many that are measured."""

    def is_right(problem, measured):
        try:
            answer = student.observe(*problem, measured=measured).value()
        except Unusable:
            return False
        return answer == close_to(reference(*problem))

    # Else a loop for small inputs, and anything at all for large ones, would pass as vectorized.
    small, few, many = is_right(SMALL, False), is_right(FEW, True), is_right(MANY, True)
    assert (few and many) or not small


@check(*VECTORIZED, mistake="loops-over-examples", costs=0.6)
def test_no_loop_over_examples(student):
    """More examples do not make more lines of Python run, on other data too."""
    assert lines_stay_flat(student, FEW, MANY)


@check(*VECTORIZED, mistake="quadratic-memory", costs=0.2)
def test_no_square_array(student):
    """Memory grows in proportion to the number of examples, on other data too."""
    assert memory_stays_linear(student, FEW, MANY)
