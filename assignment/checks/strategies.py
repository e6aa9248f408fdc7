"""Inputs for the checks. Entries are multiples of 1/4, so the arithmetic on them is exact."""

from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st


class Problem(NamedTuple):
    W: np.ndarray
    X: np.ndarray
    y: np.ndarray


LOSSES = ("svm_loss_naive", "svm_loss_vectorized")
EVERY_LOSS = (*LOSSES, "squared_hinge_loss")
VECTORIZED = ("svm_loss_vectorized", "svm_gradient")
PENALTIES = ("l1_penalty", "l2_penalty")

margins = st.sampled_from([1.0, 0.5, 2.0, 0.25, 3.0, 10.0])
stretches = st.sampled_from([2.0, 1.25, 3.0, 8.0, 1024.0])
shifts = st.sampled_from([1.0, -2.5, 0.25, 100.0, -1000.0])
strengths = st.sampled_from([0.5, 2.0, 0.25, 1.0, 1.5])
penalties = st.sampled_from(["l2", "l1"])


@cache
def integers(*shape: int, below: int) -> st.SearchStrategy[np.ndarray]:
    """One draw for the whole array, which is many times faster than one for each entry."""
    entries = st.binary(min_size=prod(shape), max_size=prod(shape))
    return entries.map(lambda raw: np.array(list(raw), dtype=np.int64).reshape(shape) % below)


@cache
def arrays(*shape: int) -> st.SearchStrategy[np.ndarray]:
    """Entries from -3 to 3."""
    return integers(*shape, below=25).map(lambda whole: ((whole + 12) % 25 - 12) / 4)


@st.composite
def weights(draw: st.DrawFn) -> np.ndarray:
    return draw(arrays(draw(st.integers(2, 5)), draw(st.integers(1, 5))))


@st.composite
def examples(draw: st.DrawFn) -> tuple[np.ndarray, int]:
    """One example's scores, and its label."""
    C = draw(st.integers(2, 6))
    return draw(arrays(C)), draw(st.integers(0, C - 1))


@st.composite
def problems(draw: st.DrawFn, N: int = 0, D: int = 0, C: int = 0) -> Problem:
    """Small sizes are drawn for those that are not given."""
    N = N or draw(st.integers(1, 5))
    D = D or draw(st.integers(1, 4))
    C = C or draw(st.integers(2, 5))
    return Problem(draw(arrays(C, D)), draw(arrays(N, D)), draw(integers(N, below=C)))


@st.composite
def separated_problems(draw: st.DrawFn) -> Problem:
    """Every correct class wins by more than 1: extra features give the labels away."""
    W, X, y = draw(problems())
    lead = np.ptp(X @ W.T) + 1.25
    return Problem(np.hstack([W, lead * np.eye(len(W))]), np.hstack([X, np.eye(len(W))[y]]), y)


def gaps(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> list[float]:
    """By how much each correct class beats each wrong one."""
    return [
        (W[label] - W[j]) @ x
        for x, label in zip(X, y, strict=True)
        for j in {*range(len(W))} - {label}
    ]


@st.composite
def kinked_problems(draw: st.DrawFn) -> tuple[Problem, float]:
    """A problem, and a delta that one of its correct classes wins by exactly."""
    problem = draw(problems().filter(lambda problem: max(gaps(*problem)) > 0))
    return problem, float(draw(st.sampled_from([gap for gap in gaps(*problem) if gap > 0])))


@st.composite
def kinked_objectives(draw: st.DrawFn) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """(W, b, X, y) where the first example wins by exactly 1 against one wrong class."""
    W, X, y = draw(problems())
    b = draw(arrays(len(W)))
    b[y[0] - 1] = (W[y[0]] - W[y[0] - 1]) @ X[0] + b[y[0]] - 1
    return W, b, X, y
