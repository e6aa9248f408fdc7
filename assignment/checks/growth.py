"""What "vectorized" means: how lines and memory grow from a few examples to four times as many."""

import numpy as np

from selfcheck.checking import Student
from strategies import Problem


def growing_problem(N: int) -> Problem:
    W = np.resize([0.5, -1.0, 0.25, 2.0, -0.75], (3, 2))
    X = np.resize([1.0, -0.5, 2.0, 0.25, -1.5, 0.75, -2.0], (N, 2))
    return Problem(W, X, np.arange(N) % 3)


def lines_stay_flat(student: Student, few: Problem, many: Problem) -> bool:
    before, after = (student.observe(*problem, measured=True).lines for problem in (few, many))
    return after - before < (len(many.X) - len(few.X)) / 4


def memory_stays_linear(student: Student, few: Problem, many: Problem) -> bool:
    before, after = (student.observe(*problem, measured=True).peak_bytes for problem in (few, many))
    return after < max(5 * before, len(many.X) ** 2)
