"""Judges a gradient at a kink, where a whole set of answers is right.

The reference counts no term that sits on its kink. Each such term may add any share, from none to
all, of its own gradient; each L1 weight at 0 may add anything from -reg to reg. So the right
answers are the reference's plus a bounded mix of known directions.
"""

import numpy as np

from selfcheck.checking import ROUNDING


def kink_directions(W: np.ndarray, X: np.ndarray, y: np.ndarray, delta: float) -> list[np.ndarray]:
    scores = X @ W.T
    directions = []
    for i, j in np.argwhere(scores + delta == scores[np.arange(len(y)), y][:, None]):
        direction = np.zeros_like(W)
        direction[j], direction[y[i]] = X[i], -X[i]
        directions.append(direction / len(y))
    return directions


def zero_directions(W: np.ndarray, columns: int, reg: float) -> list[np.ndarray]:
    """Both ways for each zero weight, as arrays with `columns` columns."""
    directions = []
    for row, column in np.argwhere(W == 0):
        direction = np.zeros((len(W), columns))
        direction[row, column] = reg
        directions += [direction, -direction]
    return directions


def within(excess: np.ndarray, directions: list[np.ndarray], scale: float = 1.0) -> bool:
    """Whether `excess` is a sum of shares, each from 0 to 1, of the directions."""
    tolerance = ROUNDING * max(scale, 1.0)
    left = excess.ravel()
    columns = np.reshape(directions, (-1, left.size)).T
    shares = np.zeros(len(directions))
    # Bounded least squares by active sets: exact, and quick for a handful of directions.
    for _ in range(20 * len(directions) + 1):
        pull = columns.T @ left
        blocked = np.where(pull > 0, shares >= 1, shares <= 0)
        if abs(left).max() <= tolerance or not np.any(abs(pull[~blocked]) > 1e-13):
            break
        free = (shares > 0) & (shares < 1)
        free[np.argmax(np.where(blocked | free, 0, abs(pull)))] = True
        while free.any():
            step = np.linalg.lstsq(columns[:, free], left)[0]
            room = np.where(step > 0, 1 - shares[free], shares[free]) / np.maximum(
                abs(step), 1e-300
            )
            shares[free] = (shares[free] + min(1.0, room.min()) * step).round(14).clip(0, 1)
            left = excess.ravel() - columns @ shares
            if room.min() >= 1:
                break
            free[np.flatnonzero(free)[room.argmin()]] = False
    return bool(abs(left).max() <= tolerance)
