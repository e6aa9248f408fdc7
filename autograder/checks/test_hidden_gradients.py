"""The gradient and the objective. Every valid subgradient passes."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hard_inputs import (
    any_strength,
    every_shape,
    large_problems,
    near_kinks,
    nudges,
    rough,
    rough_problems,
    rounding_scale,
    special_problems,
    uneven_margins,
)
from selfcheck.checking import check, close_to
from strategies import (
    kinked_objectives,
    kinked_problems,
    margins,
    penalties,
    problems,
    shifts,
    strengths,
)
from subgradients import kink_directions, within, zero_directions


def is_subgradient(student, reference, problem, delta):
    expected = reference(*problem, delta)
    excess = student(*problem, delta) - expected
    return within(excess, kink_directions(*problem, delta), scale=abs(problem.X).max())


@check("svm_gradient", weight=3)
@given(rough_problems(), uneven_margins)
def test_gradient(student, reference, problem, delta):
    """It is the gradient of the loss for any weights, data and margin."""
    assert is_subgradient(student, reference, problem, delta)


@check("svm_gradient", weight=2)
@settings(max_examples=30)
@given(special_problems, margins)
def test_gradient_in_special_cases(student, reference, problem, delta):
    """It is right for tiny and huge values, for ties and absent classes."""
    assert is_subgradient(student, reference, problem, delta)


@check("svm_gradient")
@settings(max_examples=2)
@given(every_shape, large_problems)
def test_gradient_for_any_size(student, reference, small, large):
    """It is right for one example or hundreds, and for any number of features and classes."""
    for problem in (*small, large):
        assert is_subgradient(student, reference, problem, 1.0)


@check("svm_gradient", weight=2)
@settings(max_examples=30)
@given(kinked_problems() | near_kinks)
def test_gradient_at_kinks(student, reference, kinked):
    """On a kink it is a valid subgradient, and just beside one it is the exact gradient."""
    assert is_subgradient(student, reference, *kinked)


@check("svm_gradient")
@settings(max_examples=10)
@given(kinked_objectives(), nudges)
def test_default_margin(student, reference, objective, nudge):
    """When delta is not given, the margin is exactly 1."""
    W, b, X, y = objective
    problem = *with_bias_feature(W, b + nudge * (np.arange(len(b)) == y[0]), X), y
    assert within(student(*problem) - reference(*problem), kink_directions(*problem, 1.0))


def with_bias_feature(W, b, X):
    """The bias is the weight of a last feature that is always 1."""
    return np.column_stack([W, b]), np.column_stack([X, np.ones(len(X))])


def with_bias(problem):
    return rough(len(problem.W)).map(lambda b: (problem.W, b, problem.X, problem.y))


objectives = (rough_problems() | special_problems).flatmap(with_bias)


def has_subgradients(student, reference, W, b, X, y, reg, penalty):
    _, dW, db = student(W, b, X, y, reg, penalty)
    _, right_dW, right_db = reference(W, b, X, y, reg, penalty)
    weights, features = with_bias_feature(W, b, X)
    directions = kink_directions(weights, features, y, 1.0)
    if penalty == "l1":
        directions += zero_directions(W, weights.shape[1], reg)
    excess = np.column_stack([dW - right_dW, db - right_db])
    return within(excess, directions, scale=max(abs(X).max(), abs(right_dW).max()))


@check("svm_objective", weight=4)
@settings(max_examples=30)
@given(objectives, any_strength, penalties)
def test_objective_value(student, reference, objective, reg, penalty):
    """The objective is the mean loss of W @ x + b, plus reg times the penalty of W."""
    W, _, X, _ = objective
    loss, _, _ = reference(*objective, reg, penalty)
    assert student(*objective, reg, penalty)[0] == close_to(loss, rounding_scale(X @ W.T))


@check("svm_objective", weight=4)
@settings(max_examples=30)
@given(objectives, any_strength, penalties)
def test_objective_gradients(student, reference, objective, reg, penalty):
    """dW and db are the objective's gradients, under either penalty."""
    assert has_subgradients(student, reference, *objective, reg, penalty)


@check("svm_objective", weight=2)
@given(kinked_objectives(), st.just(0.0) | nudges, strengths, penalties)
def test_objective_at_kinks(student, reference, objective, nudge, reg, penalty):
    """On a kink dW and db form one valid subgradient, and just beside one they are exact."""
    W, b, X, y = objective
    b = b + nudge * (np.arange(len(b)) == y[0])
    assert has_subgradients(student, reference, W, b, X, y, reg, penalty)


@check("svm_objective")
@settings(max_examples=2)
@given(every_shape, large_problems)
def test_objective_for_any_size(student, reference, small, large):
    """All three are right for inputs of any size, and the penalty is L2 by default."""
    for W, X, y in (*small, large):
        inputs = W, np.cos(np.arange(len(W))).round(3), X, y, 0.3
        assert student(*inputs) == close_to(reference(*inputs))


@check("svm_objective")
@settings(max_examples=10)
@given(problems(), shifts, strengths, penalties)
def test_penalty_ignores_bias_and_data(student, problem, shift, reg, penalty):
    """The penalty depends on W alone: not on the bias, and not on the data."""
    W, X, y = problem

    def cost(b, X, y):
        return student(W, b, X, y, reg, penalty)[0] - student(W, b, X, y, 0.0, penalty)[0]

    b = np.zeros(len(W))
    assert cost(b + shift, 2 * X[:1], y[:1]) == close_to(cost(b, X, y))
