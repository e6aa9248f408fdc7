"""Every way of being right earns full marks, and is told of no mistake."""

import pytest

from tests.kit import REFERENCE, SECOND

# Each style computes `hinges`, (N, C), and `on`, which marks the terms that count in the gradient.
TEMPLATE = """
def terms(W, X, y, delta):
    N, C = len(X), len(W)
    S = {scores}
    M = S - {correct} + delta
    {hinges}
    return hinges, M

def svm_loss_vectorized(W, X, y, delta=1.0):
    return {loss}

def svm_gradient(W, X, y, delta=1.0):
    hinges, M = terms(W, X, y, delta)
    on = np.array({active}, dtype=float)
    on[range(len(y)), y] = 0
    {gradient}
    return {returned}
"""
PLAIN = {
    "scores": "X @ W.T",
    "correct": "S[np.arange(N), y][:, None]",
    "hinges": "hinges = np.maximum(M, 0); hinges[np.arange(N), y] = 0",
    "loss": "terms(W, X, y, delta)[0].sum() / len(X)",
    "active": "M > 0",
    "gradient": "dW = (on - np.eye(len(W))[y] * on.sum(1, keepdims=True)).T @ X / len(X)",
    "returned": "dW",
}
STYLES = {
    "counted, then subtracted": {
        "hinges": "hinges = np.maximum(M, 0)",
        "loss": "terms(W, X, y, delta)[0].sum() / len(X) - delta",
    },
    "clip": {"hinges": "hinges = np.clip(M, 0, None) * (1 - np.eye(C)[y])"},
    "fmax": {"hinges": "hinges = np.fmax(M, 0); np.put_along_axis(hinges, y[:, None], 0, 1)"},
    "where": {"hinges": "hinges = np.where((M > 0) & (np.arange(C) != y[:, None]), M, 0)"},
    "abs": {"hinges": "hinges = (M + abs(M)) / 2 * (np.arange(C) != y[:, None])"},
    "minus infinity": {"hinges": "M[range(N), y] = -np.inf; hinges = np.maximum(M, 0)"},
    "nansum": {
        "hinges": "hinges = np.maximum(M, 0); hinges[range(N), y] = np.nan",
        "loss": "np.nansum(terms(W, X, y, delta)[0]) / len(X)",
    },
    "take_along_axis": {"correct": "np.take_along_axis(S, y[:, None], axis=1)"},
    "choose": {"correct": "np.choose(y, S.T).reshape(-1, 1)"},
    "one-hot": {"correct": "(S * np.eye(C)[y]).sum(1, keepdims=True)"},
    "range": {"correct": "S[range(N), list(y)].reshape(N, 1)"},
    "rows of W": {"correct": "(W[y] * X).sum(1)[:, None]"},
    "masked array": {"hinges": "hinges = np.ma.array(np.maximum(M, 0), mask=np.eye(C)[y])"},
    "einsum": {
        "scores": 'np.einsum("nd,cd->nc", X, W)',
        "gradient": 'on[range(len(y)), y] = -on.sum(1); dW = np.einsum("nc,nd", on, X) / len(X)',
    },
    "add.at": {
        "gradient": "dW = on.T @ X; np.add.at(dW, y, -on.sum(1)[:, None] * X); dW /= len(X)"
    },
    "loop over classes": {
        "scores": "np.stack([X @ w for w in W], axis=1)",
        "gradient": "dW = np.array([on[:, c] @ X - on[y == c].sum(1) @ X[y == c]"
        " for c in range(len(W))]) / len(X)",
    },
    "three axes": {"scores": "(X[:, None, :] * W[None]).sum(axis=2)"},
    "float": {"loss": "float(terms(W, X, y, delta)[0].sum(axis=1).mean())"},
    "0-d array": {"loss": "np.array(terms(W, X, y, delta)[0].sum() / len(X))"},
    "long double": {"loss": "np.longdouble(terms(W, X, y, delta)[0].sum()) / len(X)"},
    "list": {"returned": "dW.tolist()"},
    "tuple of rows": {"returned": "tuple(dW)"},
    "matrix": {"returned": "np.matrix(dW)"},
    "kink counts": {"active": "M >= 0"},
    "kink counts half": {"active": "np.heaviside(M, 0.5)"},
    "each kink its own share": {"active": "np.heaviside(M, np.random.rand(*M.shape))"},
    "prints": {"scores": "print(W, X, y, sep='\\n') or X @ W.T"},
    "warnings": {"scores": "(np.log(-np.ones(1)), __import__('warnings').warn('!'), X @ W.T)[2]"},
}
L1_AT_ZERO = ["-1", "1", "0.3", "np.random.uniform(-1, 1, W.shape)"]
IMPORTS = """
import ipdb, torch
import matplotlib.pyplot as plt
from google.colab import drive
from tqdm import tqdm
from scipy.special import logsumexp
from past.builtins import xrange
"""
USES_MODULES = """
import functools, itertools, operator, statistics
from fractions import Fraction
from numpy.linalg import norm
from tqdm import tqdm

def hinge_loss(scores, label, delta=1.0):
    import pandas, heapq
    terms = [max(0, s - scores[label] + delta) for j, s in enumerate(scores) if j != label]
    return functools.reduce(operator.add, heapq.nlargest(len(terms), terms))

def svm_loss_naive(W, X, y, delta=1.0):
    return statistics.fmean(hinge_loss(W @ X[i], y[i], delta) for i in tqdm(range(len(X))))

def l1_penalty(W):
    return sum(abs(Fraction(w)) for w in itertools.chain(*W))

l2_penalty = lambda W: norm(W) ** 2
"""


def assert_all_right(verdicts):
    told = {name: v.advice for name, v in verdicts.items() if v.advice or v.mistakes}
    assert told == {}
    assert sum(verdict.score for verdict in verdicts.values()) == 100


@pytest.mark.parametrize("code", [REFERENCE, SECOND], ids=["reference", "second solution"])
def test_whole_solutions(verdicts, code):
    assert_all_right(verdicts(code))


@pytest.mark.parametrize("style", STYLES)
def test_style(verdicts, style):
    assert_all_right(verdicts(SECOND + TEMPLATE.format_map(PLAIN | STYLES[style])))


@pytest.mark.parametrize("slope", L1_AT_ZERO)
def test_any_l1_subgradient(verdicts, slope):
    code = f"def l1_gradient(W):\n    return np.where(W == 0, {slope}, np.sign(W))"
    assert_all_right(verdicts(REFERENCE + code))


@pytest.mark.parametrize(
    "code", [IMPORTS + SECOND, REFERENCE + USES_MODULES], ids=["unused", "used"]
)
def test_imports(verdicts, code):
    assert_all_right(verdicts(code))


def test_prints_that_nobody_will_read_are_not_even_formatted(verdicts):
    code = """
class Costly:
    budget = iter(range(20))
    def __str__(self):
        return f"{next(self.budget):5000}"
def l2_gradient(W):
    print(Costly())
    return 2 * W
"""
    assert_all_right(verdicts(REFERENCE + code))


def test_a_reused_output_array(verdicts):
    code = """
buffers = {}
def l2_gradient(W):
    return np.multiply(W, 2, out=buffers.setdefault(W.shape, np.empty(W.shape)))
"""
    assert_all_right(verdicts(REFERENCE + code))
