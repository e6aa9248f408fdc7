"""Decides whether a function is right, from the definitions alone, sharing nothing with the checks.

A gradient is right if the loss never falls below the plane that it describes, which for a convex
function is what being a subgradient means.
"""

import copy

import numpy as np


def mean_loss(W, b, X, y, delta, power=1):
    terms = [
        max(0, W[j] @ x + b[j] - W[label] @ x - b[label] + delta) ** power
        for x, label in zip(X, y, strict=True)
        for j in range(len(W))
        if j != label
    ]
    return sum(terms) / len(X)


def cost(W, penalty):
    return sum(abs(w) if penalty == "l1" else w * w for w in W.flat)


def is_right(name, function, trials=150):
    random = np.random.default_rng(7)
    try:
        with np.errstate(all="ignore"):
            return all(_trial(name, function, random, trial) for trial in range(trials))
    except Exception:
        return False


def _trial(name, function, random, trial):
    N, D, C = random.integers([1, 1, 2], 6)

    def draw(*shape):  # whole numbers hit ties and kinks, and a little noise lands beside them
        whole = random.integers(-2, 3, shape)
        return whole + random.normal(size=shape) * [0, 0, 1, 2**-22][trial % 4]

    W, b, X, y = draw(C, D), draw(C), draw(N, D), random.integers(0, C, N)
    delta, reg, zero = [1.0, 2.0, 0.5][trial % 3], random.random() * 2, np.zeros(C)
    margin = () if delta == 1 else (delta,)
    penalty = name[:2] if name[0] == "l" else ["l1", "l2"][random.integers(2)]

    def call(*args):
        given = copy.deepcopy(args)
        value = function(*given)
        assert all(map(np.array_equal, args, given))
        return value

    def equal(got, wanted):
        return np.shape(got) == () and abs(got - wanted) <= 1e-10 * max(1, abs(wanted))

    def supports(loss, point, slope):
        steps = [random.normal(size=point.shape) * size for size in (2**-26, 1e-5, 1e-2, 1)]
        if trial % 4 == 2:  # far from every kink, where central differences are sharper
            rise = loss(point + steps[1]) - loss(point - steps[1])
            assert abs(rise - 2 * np.sum(slope * steps[1])) < 1e-12
        return np.shape(slope) == point.shape and all(
            loss(point + step) - loss(point) >= np.sum(slope * step) - 1e-13 * (1 + loss(point))
            for step in (*steps, *(-step for step in steps))
        )

    def objective(Wb):
        return mean_loss(Wb[:, :-1], Wb[:, -1], X, y, 1) + reg * cost(Wb[:, :-1], penalty)

    match name:
        case "hinge_loss":
            return equal(
                call(W @ X[0], int(y[0]), *margin), mean_loss(W, zero, X[:1], y[:1], delta)
            )
        case "l1_penalty" | "l2_penalty":
            return equal(call(W), cost(W, penalty))
        case "l1_gradient" | "l2_gradient":
            return supports(lambda W: cost(W, penalty), W, call(W))
        case "svm_gradient":
            return supports(lambda W: mean_loss(W, zero, X, y, delta), W, call(W, X, y, *margin))
        case "svm_objective":
            loss, dW, db = call(W, b, X, y, reg, *["l1"] * (penalty == "l1"))
            point = np.column_stack([W, b])
            fits = equal(loss, objective(point)) and db.shape == b.shape
            return fits and supports(objective, point, np.column_stack([dW, db]))
    power = 2 if name == "squared_hinge_loss" else 1
    return equal(call(W, X, y, *margin), mean_loss(W, zero, X, y, delta, power))
