"""Training code for the handout. Every loss and gradient comes from your svm_objective."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from sklearn import datasets
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

# Called as objective(W, b, X, y, reg, penalty), and returns (loss, dW, db).
Objective = Callable[..., tuple[float, np.ndarray, np.ndarray]]

PENALTIES = ("l2", "l1", "l1-soft")
TRAINING_IMAGES = 1300


class Model(NamedTuple):
    """A trained classifier, and the value of the objective before each step."""

    W: np.ndarray
    b: np.ndarray
    losses: list[float]


def load_digits() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """X_train, y_train, X_test, y_test. Each row is an 8 x 8 image with pixels from 0 to 1."""
    pixels, y = datasets.load_digits(return_X_y=True)
    X = pixels / 16
    # RandomState, unlike default_rng, promises the same shuffle in every numpy release.
    seen, held_out = np.split(np.random.RandomState(0).permutation(len(y)), [TRAINING_IMAGES])
    return X[seen], y[seen], X[held_out], y[held_out]


def soft_threshold(W: np.ndarray, amount: float) -> np.ndarray:
    """Move each entry towards 0 by `amount`, stopping at 0 rather than crossing it."""
    return np.asarray(W - W.clip(-amount, amount))


# On arrays this small, threads only get in each other's way, and badly so on a shared server.
@threadpool_limits.wrap(1)  # type: ignore[untyped-decorator]
def train(
    objective: Objective,
    X: np.ndarray,
    y: np.ndarray,
    reg: float,
    penalty: str = "l2",
    *,
    steps: int = 300,
    rate: float = 2.0,
    classes: int = 10,
) -> Model:
    """Subgradient descent from zero, with all of X in every step.

    "l2" and "l1" follow the gradient of the whole objective. "l1-soft" follows that of the data
    loss alone, and then applies the L1 penalty by soft-thresholding.
    """
    if penalty not in PENALTIES:
        raise ValueError(f"penalty must be one of {PENALTIES}, not {penalty!r}")
    # All images share a lot of ink, which makes descent zigzag unless the mean is taken out.
    mean = X.mean(axis=0)
    centred = X - mean
    W, b = np.zeros((classes, X.shape[1])), np.zeros(classes)
    soft = penalty == "l1-soft"
    losses = []
    # A subgradient need not fade near the minimum, so the steps have to shrink instead.
    for step in np.linspace(rate, 0, steps, endpoint=False):
        loss, dW, db = objective(W, b, centred, y, reg, "l1" if soft else penalty)
        losses.append(float(loss))
        if soft:
            _, dW, db = objective(W, b, centred, y, 0.0, "l1")
        W, b = W - step * np.asarray(dW), b - step * np.asarray(db)
        if soft:
            W = soft_threshold(W, step * reg)
    # The bias absorbs the mean, so that the model applies to images as they come.
    return Model(W, b - W @ mean, losses)


def accuracy(model: Model, X: np.ndarray, y: np.ndarray) -> float:
    """The share of examples whose highest score is that of the correct class."""
    guesses = [np.argmax(model.W @ x + model.b) for x in X]
    return float(np.mean(guesses == y))


def cross_validate(
    objective: Objective, X: np.ndarray, y: np.ndarray, regs: Iterable[float], folds: int = 5
) -> tuple[dict[float, float], dict[float, float]]:
    """Mean accuracy for each L2 reg: on the folds trained on, and on the fold left out."""
    parts = np.array_split(np.arange(len(y)), folds)
    fitted, validated = {}, {}
    for reg in regs:
        results = []
        for part in parts:
            rest = np.delete(X, part, axis=0), np.delete(y, part)
            model = train(objective, *rest, reg)
            results.append((accuracy(model, *rest), accuracy(model, X[part], y[part])))
        fitted[reg], validated[reg] = np.mean(results, axis=0).tolist()
    return fitted, validated


def measure_slopes(f: Callable[[np.ndarray], float], at: np.ndarray, h: float = 1e-6) -> np.ndarray:
    """Estimate the gradient of f by nudging each entry of `at` up and down by h."""
    slopes = np.zeros(at.shape)
    for index in np.ndindex(at.shape):
        nudge = np.zeros(at.shape)
        nudge[index] = h
        slopes[index] = (f(at + nudge) - f(at - nudge)) / (2 * h)
    return slopes


def gradient_check(
    objective: Objective, X: np.ndarray, y: np.ndarray, penalty: str, classes: int = 10
) -> tuple[float, float]:
    """The largest gaps between the objective's gradients and measured slopes: in dW, and in db."""
    # Random weights keep clear of the kinks, and a tiny reg would hide the penalty's mistakes.
    random, reg = np.random.RandomState(0), 0.5
    W, b = random.normal(size=(classes, X.shape[1])), random.normal(size=classes)
    _, dW, db = objective(W, b, X, y, reg, penalty)
    along_W = measure_slopes(lambda nudged: objective(nudged, b, X, y, reg, penalty)[0], W)
    along_b = measure_slopes(lambda nudged: objective(W, nudged, X, y, reg, penalty)[0], b)
    return float(abs(along_W - dW).max()), float(abs(along_b - db).max())
