"""Facts about the hinge loss."""

import numpy as np
from hypothesis import given

from selfcheck.checking import ROUNDING, check, close_to
from strategies import (
    EVERY_LOSS,
    LOSSES,
    examples,
    margins,
    problems,
    separated_problems,
    shifts,
    stretches,
)

# The scores of a cat, a car and a frog picture, from Stanford's CS231n. With X the identity,
# they are the columns of W.
SCORES = np.array([[3.2, 5.1, -1.7], [1.3, 4.9, 2.0], [2.2, 2.5, -3.1]])
PICTURES = (SCORES.T.copy(), np.eye(3), np.arange(3))


@check("hinge_loss")
def test_worked_examples(student):
    """The cat, the car and the frog cost 2.9, 0 and 12.9, and a margin of 10 can cost 8."""
    for label, loss in enumerate([2.9, 0, 12.9]):
        assert student(SCORES[label], label) == close_to(loss)
    assert student(np.array([13.0, -7.0, 11.0]), 0, 10.0) == close_to(8)


@check(*LOSSES)
def test_worked_mean(student):
    """The cat, the car and the frog cost 15.8 / 3 on average."""
    assert student(*PICTURES) == close_to(15.8 / 3)


@check("squared_hinge_loss")
def test_worked_squares(student):
    """Squared, the cat, the car and the frog cost (8.41 + 0 + 83.25) / 3 on average."""
    assert student(*PICTURES) == close_to((8.41 + 83.25) / 3)


@check("hinge_loss")
@given(examples(), margins)
def test_one_loss_is_never_negative(student, example, delta):
    """The loss is never negative."""
    assert student(*example, delta) >= -ROUNDING


@check(*EVERY_LOSS)
@given(problems(), margins)
def test_loss_is_never_negative(student, problem, delta):
    """The loss is never negative."""
    assert student(*problem, delta) >= -ROUNDING


@check("hinge_loss")
@given(examples())
def test_including_the_correct_class_adds_exactly_1(student, example):
    """Including the correct class, as one more class with its score, adds exactly 1."""
    scores, label = example
    with_copy = np.append(scores, scores[label])
    assert student(with_copy, label) == close_to(student(scores, label) + 1)


@check("hinge_loss")
@given(examples(), shifts)
def test_only_differences_matter(student, example, shift):
    """Adding a constant to every score changes nothing."""
    scores, label = example
    assert student(scores + shift, label) == close_to(student(scores, label))


@check(*EVERY_LOSS)
@given(problems())
def test_zero_weights(student, problem):
    """With W = 0 all scores are equal, and the loss is C - 1."""
    W, X, y = problem
    assert student(np.zeros_like(W), X, y) == close_to(len(W) - 1)


@check(*EVERY_LOSS)
@given(separated_problems(), stretches)
def test_scaling_up_changes_nothing_once_margins_are_met(student, problem, stretch):
    """Scaling W up changes nothing once all margins are above 1: the loss stays 0."""
    W, X, y = problem
    assert student(W, X, y) == close_to(0)
    assert student(stretch * W, X, y) == close_to(0)
