"""The penalties and their gradients."""

import numpy as np
from hypothesis import given, settings

from hard_inputs import hard_weights
from selfcheck.checking import ROUNDING, check, close_to
from strategies import PENALTIES, weights

one_largest = weights().filter(
    lambda x: np.sum(abs(x) == abs(x).max()) == 1 and np.count_nonzero(x) > 1
)


def two_ways_to_score_1(x):
    """Weights that lie all on x's largest entry, and weights in proportion to x."""
    largest = abs(x) == abs(x).max()
    return largest / x[largest], x / np.sum(x * x)


@check(*PENALTIES, "l2_gradient", weight=3)
@settings(max_examples=40)
@given(hard_weights)
def test_formula(student, reference, W):
    """It follows its formula for weights of any shape, sign and size."""
    assert student(W) == close_to(reference(W), scale=0)


@check("l1_gradient", weight=3)
@settings(max_examples=40)
@given(hard_weights)
def test_l1_subgradient(student, reference, W):
    """It is a subgradient of L1 for weights of any shape, sign and size."""
    slopes = student(W)
    assert np.where(W == 0, 0, slopes) == close_to(reference(W))
    assert np.all(abs(slopes) <= 1 + ROUNDING)


@check(*PENALTIES)
@given(weights())
def test_signs_do_not_matter(student, W):
    """A weight costs the same whatever its sign, and wherever it stands."""
    assert student(abs(W[::-1])) == close_to(student(W))


@check("l1_penalty")
@given(one_largest)
def test_l1_picks_one_feature(student, x):
    """For the same score, L1 is least with all the weight on the largest feature."""
    sparse, proportional = two_ways_to_score_1(x)
    assert student(sparse) < student(proportional)


@check("l2_penalty")
@given(one_largest)
def test_l2_uses_every_feature(student, x):
    """For the same score, L2 is least with weights in proportion to the features."""
    sparse, proportional = two_ways_to_score_1(x)
    assert student(proportional) < student(sparse)
