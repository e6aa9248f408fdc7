"""Facts about the two penalties."""

import numpy as np
from hypothesis import given

from selfcheck.checking import ROUNDING, check, close_to
from strategies import weights

SPARSE = np.array([[1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]])
SPREAD = np.array([[0.25, 0.25, 0.25, 0.25], [0.0, 0.0, 0.0, 0.0]])


@check("l1_penalty")
def test_l1_ties(student):
    """[1, 0, 0, 0] and [0.25, 0.25, 0.25, 0.25] tie under L1: both cost 1."""
    assert student(SPARSE) == close_to(1)
    assert student(SPREAD) == close_to(1)


@check("l1_penalty")
@given(weights().filter(lambda W: np.count_nonzero(W) > 1))
def test_l1_prefers_sparse_weights(student, W):
    """L1 prefers sparse weights: at equal length, one non-zero entry costs less than several."""
    sparse = np.zeros_like(W)
    sparse[0, 0] = np.linalg.norm(W)
    assert student(sparse) < student(W) - ROUNDING


@check("l2_penalty")
def test_l2_breaks_the_tie(student):
    """Under L2, [1, 0, 0, 0] costs 1 and [0.25, 0.25, 0.25, 0.25] costs 0.25."""
    assert student(SPARSE) == close_to(1)
    assert student(SPREAD) == close_to(0.25)


@check("l2_penalty")
@given(weights().filter(lambda W: np.ptp(W) > 0))
def test_l2_prefers_spread_weights(student, W):
    """L2 prefers spread weights: sharing the same total evenly costs less."""
    assert student(np.full_like(W, W.mean())) < student(W) - ROUNDING


@check("l1_gradient")
@given(weights())
def test_l1_slopes(student, W):
    """No slope of L1 is steeper than 1, not even where a weight is 0."""
    assert np.all(abs(student(W)) <= 1 + ROUNDING)


@check("l1_gradient", "l2_gradient")
@given(weights())
def test_penalties_pull_towards_zero(student, W):
    """A step against the gradient moves every non-zero weight towards 0."""
    assert np.all((student(W) * W)[W != 0] > 0)
