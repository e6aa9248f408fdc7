"""Checks that every function gets, and the two on vectorizing."""

import numpy as np

from selfcheck.checking import check, close_to
from strategies import VECTORIZED


@check(weight=3)
def test_recorded_answers(student, recorded):
    """Small inputs give the recorded answers."""
    for args, answer in recorded:
        assert student(*args) == close_to(answer)


@check(mistake="mutates-input", costs=0.2)
def test_arguments_come_back_unchanged(student, recorded):
    """The arguments come back unchanged."""
    for args, _ in recorded:
        student.observe(*args)
    assert not student.changed_an_argument


def growing_problem(N):
    W = np.resize([0.5, -1.0, 0.25, 2.0, -0.75], (3, 2))
    return W, np.resize([1.0, -0.5, 2.0, 0.25, -1.5, 0.75, -2.0], (N, 2)), np.arange(N) % 3


@check(*VECTORIZED, mistake="loops-over-examples", costs=0.6)
def test_no_loop_over_examples(student):
    """More examples do not make more lines of Python run."""
    few, many = (student.observe(*growing_problem(N), measured=True) for N in (64, 256))
    assert many.lines - few.lines < (256 - 64) / 4


@check(*VECTORIZED, mistake="quadratic-memory", costs=0.2)
def test_no_square_array(student):
    """Memory grows in proportion to the number of examples, not to its square."""
    few, many = (student.observe(*growing_problem(N), measured=True) for N in (64, 256))
    assert many.peak_bytes < max(5 * few.peak_bytes, 256 * 256)
