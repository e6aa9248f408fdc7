"""Inputs on which every term matters: not round, tiny, huge, tied, large, on or near a kink."""

from functools import cache

import numpy as np
from hypothesis import strategies as st

from strategies import Problem, examples, integers, kinked_problems, problems, weights

NUDGE = 2.0**-30  # a near-kink that float64 still sees exactly
# Powers of two change no digits, so every correct formula stays exact at these scales.
scales = st.sampled_from([2.0**-12, 2.0**20, 2.0**-20, 2.0**10])
nudges = st.sampled_from([NUDGE, -NUDGE])
uneven_margins = st.sampled_from([1.0, 0.3, 1.7, 0.001, 12.5])
any_strength = st.sampled_from([0.7, 1.0, 0.0, 3.1, 0.001, 250.0])


@cache
def rough(*shape: int) -> st.SearchStrategy[np.ndarray]:
    """Entries between -3 and 3 that use all of float64's digits."""
    return integers(*shape, below=256).map(lambda whole: 3 * np.sin(whole + 1.0).round(14))


@st.composite
def rough_problems(draw: st.DrawFn, N: int = 0, D: int = 0, C: int = 0) -> Problem:
    W, X, y = draw(problems(N, D, C))
    return Problem(draw(rough(*W.shape)), draw(rough(*X.shape)), y)


@st.composite
def scaled_problems(draw: st.DrawFn) -> Problem:
    W, X, y = draw(problems())
    scale = draw(scales)
    return Problem(W * scale, X, y) if draw(st.booleans()) else Problem(W, X * scale, y)


@st.composite
def tied_problems(draw: st.DrawFn) -> Problem:
    """A wrong class scores exactly what the first example's correct class does."""
    W, X, y = draw(problems())
    W[y[0] - 1] = W[y[0]]
    return Problem(W, X, y)


@st.composite
def absent_class_problems(draw: st.DrawFn) -> Problem:
    W, X, y = draw(rough_problems())
    return Problem(W, X, np.where(y == len(W) - 1, 0, y))


# (N, D, C): one example, square, wide, tall, and ten or more classes
SHAPES = [(1, 3, 4), (3, 3, 3), (2, 7, 3), (7, 2, 4), (4, 4, 2), (3, 2, 10), (1, 1, 2), (5, 3, 12)]
every_shape = st.tuples(*(rough_problems(*shape) for shape in SHAPES))
special_problems = scaled_problems() | tied_problems() | absent_class_problems()
large_problems = rough_problems(N=301, D=4, C=3)


@st.composite
def hard_examples(draw: st.DrawFn) -> tuple[np.ndarray, int]:
    scores, label = draw(examples())
    tied = np.where(np.arange(len(scores)) == label - 1, scores[label], scores)
    many = draw(rough(draw(st.sampled_from([len(scores), 10, 12, 40]))))
    return draw(st.sampled_from([many, scores * draw(scales), tied])), label


hard_weights = (
    weights()
    | st.sampled_from([(3, 3), (2, 7), (10, 2), (12, 30)]).flatmap(lambda shape: rough(*shape))
    | st.builds(np.multiply, weights(), scales | st.sampled_from([2.0**-60, 2.0**60]))
)


near_kinks = st.builds(lambda pair, nudge: (pair[0], pair[1] + nudge), kinked_problems(), nudges)


def rounding_scale(scores: np.ndarray) -> float:
    """Adding delta to huge scores rounds, by an amount that depends on the order of the terms."""
    return max(1.0, float(abs(scores).max()) * 1e-4)
