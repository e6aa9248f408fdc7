"""The losses, against the reference and against the handout's facts."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hard_inputs import (
    every_shape,
    hard_examples,
    large_problems,
    rough_problems,
    rounding_scale,
    special_problems,
    uneven_margins,
)
from selfcheck.checking import ROUNDING, check, close_to
from strategies import (
    EVERY_LOSS,
    LOSSES,
    arrays,
    examples,
    margins,
    problems,
    separated_problems,
    stretches,
)


@check("hinge_loss", weight=3)
@settings(max_examples=40)
@given(hard_examples(), uneven_margins)
def test_one_loss_follows_the_formula(student, reference, example, delta):
    """The loss follows its formula for tiny, huge, tied and many scores."""
    scores, _ = example
    assert student(*example, delta) == close_to(reference(*example, delta), rounding_scale(scores))


@check("hinge_loss")
@settings(max_examples=2)
@given(every_shape)
def test_one_loss_for_any_size(student, reference, small):
    """The formula holds for any number of classes."""
    for W, X, y in small:
        for scores, label in zip(X @ W.T, y.tolist(), strict=True):
            assert student(scores, label) == close_to(reference(scores, label))


@check("hinge_loss")
@given(examples(), st.sampled_from([0.25, -0.5, 1.0]))
def test_nudging_a_met_margin(student, example, nudge):
    """Nudging a score whose margin is comfortably met leaves the loss unchanged."""
    scores, label = example
    far_behind = scores[label] - 3
    before = student(np.append(scores, far_behind), label)
    assert student(np.append(scores, far_behind + nudge), label) == close_to(before)


@check("hinge_loss")
@given(examples(), st.sampled_from([1e3, 1e6, 1e12]))
def test_no_upper_bound(student, example, height):
    """The loss has no upper bound."""
    scores, label = example
    assert student(np.append(scores, scores[label] + height), label) >= height


@check(*EVERY_LOSS, weight=2)
@given(rough_problems(), uneven_margins)
def test_formula(student, reference, problem, delta):
    """The loss follows its formula for any weights, data and margin."""
    assert student(*problem, delta) == close_to(reference(*problem, delta))


@check(*EVERY_LOSS, weight=2)
@settings(max_examples=30)
@given(special_problems, margins)
def test_formula_in_special_cases(student, reference, problem, delta):
    """The formula holds for tiny and huge values, for ties and absent classes."""
    assert student(*problem, delta) == close_to(reference(*problem, delta))


@check(*EVERY_LOSS)
@settings(max_examples=2)
@given(every_shape, large_problems)
def test_formula_for_any_size(student, reference, small, large):
    """The formula holds for one example or hundreds, and any number of features and classes."""
    for problem in (*small, large):
        assert student(*problem) == close_to(reference(*problem))


@check(*LOSSES)
@settings(max_examples=10)
@given(separated_problems())
def test_scaling_down_breaks_margins(student, problem):
    """Scaling W far enough down makes a zero loss positive again."""
    W, X, y = problem
    assert student(W / 1024, X, y) > 0


@check(*LOSSES)
@settings(max_examples=10)
@given(problems(), margins, stretches)
def test_margin_sets_the_scale(student, problem, delta, a):
    """Scaling W and delta together scales the loss by the same factor."""
    W, X, y = problem
    assert student(a * W, X, y, a * delta) == close_to(a * student(W, X, y, delta))


@check(*EVERY_LOSS)
@settings(max_examples=10)
@given(problems())
def test_order_does_not_matter(student, problem):
    """Reordering examples and classes, or adding one vector to every row of W, changes nothing."""
    W, X, y = problem
    moved = np.roll(W, 1, axis=0) + X[0], X[::-1].copy(), (y[::-1] + 1) % len(W)
    assert student(*moved) == close_to(student(W, X, y))


@check(*LOSSES)
@settings(max_examples=10)
@given(problems(D=2, C=3), arrays(3, 2))
def test_convex(student, problem, other):
    """The loss is convex in W."""
    W, X, y = problem
    ends = student(W, X, y) + student(other, X, y)
    assert student((W + other) / 2, X, y) <= ends / 2 + ROUNDING


@check(*LOSSES)
@settings(max_examples=10)
@given(problems(C=2))
def test_two_classes(student, problem):
    """With two classes it is the binary SVM's loss."""
    W, X, y = problem
    binary = np.maximum(0, 1 - (2 * y - 1) * (X @ (W[1] - W[0])))
    assert student(W, X, y) == close_to(binary.mean())


@check("squared_hinge_loss")
def test_large_violations_cost_more(student):
    """One violation of 3 costs more than two of 2, though the plain hinge says the opposite."""
    x, y = np.ones((1, 1)), np.zeros(1, dtype=np.int64)
    one_large, two_small = np.array([[0.0], [2.0], [-1.0]]), np.array([[0.0], [1.0], [1.0]])
    assert student(one_large, x, y) > student(two_small, x, y)
