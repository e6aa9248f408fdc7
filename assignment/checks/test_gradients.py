"""Facts about the gradient and the objective."""

import numpy as np
from hypothesis import given

from selfcheck.checking import check, close_to
from strategies import (
    kinked_objectives,
    kinked_problems,
    penalties,
    problems,
    separated_problems,
    strengths,
)


@check("svm_gradient")
@given(kinked_problems())
def test_rows_sum_to_zero(student, kinked):
    """The gradient's rows sum to the zero vector, even on a kink."""
    problem, delta = kinked
    assert student(*problem, delta).sum(axis=0) == close_to(np.zeros(problem.W.shape[1]))


@check("svm_gradient")
@given(separated_problems())
def test_flat_once_margins_are_met(student, problem):
    """Once all margins are above 1, the gradient is 0."""
    assert student(*problem) == close_to(np.zeros_like(problem.W))


@check("svm_objective")
@given(problems(), strengths, penalties)
def test_objective_at_zero(student, problem, reg, penalty):
    """At W = 0 and b = 0 the penalty vanishes, and the objective is C - 1."""
    W, X, y = problem
    loss, _, _ = student(np.zeros_like(W), np.zeros(len(W)), X, y, reg, penalty)
    assert loss == close_to(len(W) - 1)


@check("svm_objective")
@given(separated_problems(), strengths, penalties)
def test_objective_is_never_zero(student, problem, reg, penalty):
    """With reg above 0 the objective is above 0, even when every margin is met."""
    W, X, y = problem
    loss, _, _ = student(W, np.zeros(len(W)), X, y, reg, penalty)
    assert loss > 0


@check("svm_objective")
@given(kinked_objectives())
def test_objective_rows_sum_to_zero(student, objective):
    """With reg = 0, the rows of dW and the entries of db sum to zero, even on a kink."""
    _, dW, db = student(*objective, 0.0)
    assert dW.sum(axis=0) == close_to(np.zeros(dW.shape[1]))
    assert db.sum() == close_to(0)
