"""Small inputs that tell the known mistakes apart, and the kinds of input that feedback can name.

Students get these inputs with their answers. Feedback shows the first one that a function gets
wrong, so the easiest to work by hand come first.
"""

from random import Random
from typing import Any

import numpy as np

from autograder.catalogue import InputKind


def floats(*rows: Any) -> np.ndarray:
    return np.array(rows, dtype=float)


def problem(N: int, D: int, C: int, last_class: bool = True) -> tuple[np.ndarray, ...]:
    """(W, X, y), with no zero entry and, where N allows, a repeated label."""
    random = Random(f"{N} {D} {C}").random  # random() is the one method that Python keeps stable
    values = [-2.0, -1.5, -1.0, -0.5, 0.5, 1.0, 1.5, 2.0]
    W, X = (
        floats(*([values[int(8 * random())] for _ in range(D)] for _ in range(n))) for n in (C, N)
    )
    y = np.array([int(random() * (C - 1)) for _ in range(N)])
    y[-1] += last_class * (C - 1 - y[-1])
    return W, X, y


def objective(i: int, W: np.ndarray, X: np.ndarray, y: np.ndarray) -> tuple[Any, ...]:
    # A different bias for each class would undo the ties and kinks of these three.
    b = np.ones(len(W)) if i in (3, 4, 12) else np.arange(len(W)) * 1.0
    return W, b, X, y, [0.5, 2.0, 0.25][i % 3], ["l2", "l1"][i % 2]


# (W, X, y, delta)
PROBLEMS: list[tuple[Any, ...]] = [
    (floats([1], [2]), floats([1]), np.array([0]), 1.0),
    (floats([1], [3], [-2]), floats([1], [2]), np.array([0, 2]), 1.0),
    (floats([2], [3], [4]), floats([1]), np.array([0]), 2.0),
    (floats([1], [1], [3]), floats([2]), np.array([1]), 1.0),  # a tie
    (floats([1], [2]), floats([1]), np.array([1]), 1.0),  # a kink
    (floats([1], [2]), floats([1], [3]), np.array([0, 0]), 1.0),  # a repeated label
    (*problem(2, 2, 2), 0.75),
    (*problem(2, 3, 3), 1.0),
    (*problem(3, 3, 3), 1.375),
    (*problem(3, 4, 2), 2.125),
    (*problem(4, 2, 3, last_class=False), 1.125),
    (*problem(5, 3, 4), 0.625),
    (floats(3, 1, 3, 0, 2, 2.5, 4, -1, 1.5, 3.5)[:, None], floats([1]), np.array([2]), 1.0),
    (*problem(3, 2, 10), 1.625),
]

WEIGHTS = [
    (floats([3], [-4]),),
    (floats([1, -2], [3, 0.5]),),
    (floats([-1, 2, 0.25], [0.5, -3, -2]),),
    (floats([1, 2], [0.5, 3], [4, 1]),),
    (floats([2, 1], [1, 3]),),
]

PROBES: dict[str, list[tuple[Any, ...]]] = {
    "hinge_loss": [
        (floats(1, 2), 0, 1.0),
        (floats(5, 1), 0, 1.0),
        (floats(1, 3, 4), 0, 1.0),
        (floats(2, 3, -4), 0, 2.0),
        (floats(2, 2, 3), 1, 1.0),
        (floats(3, 0.5, 1.75, 2), 3, 0.5),
        (floats(2, 1.5, 4, 1.5, -3), 1, 3.0),
        *((W @ X[0], int(y[0]), delta) for W, X, y, delta in PROBLEMS[-2:]),
    ],
    "svm_loss_naive": PROBLEMS,
    "svm_loss_vectorized": PROBLEMS,
    "squared_hinge_loss": PROBLEMS,
    "l1_penalty": WEIGHTS,
    "l2_penalty": WEIGHTS,
    "l1_gradient": WEIGHTS,
    "l2_gradient": WEIGHTS,
    "svm_gradient": PROBLEMS,
    "svm_objective": [objective(i, *PROBLEMS[i][:3]) for i in range(len(PROBLEMS))],
}

SIZES = "shape-assumed"
INPUT_KINDS = [
    InputKind("the last class has no examples", lambda W, y: y.max() < len(W) - 1, SIZES),
    InputKind("some class has no examples", lambda W, y: len(set(y)) < len(W), SIZES),
    InputKind("there are more examples than features", lambda X: len(X) > X.shape[1], SIZES),
    InputKind("there are more features than examples", lambda X: len(X) < X.shape[1], SIZES),
    InputKind("N and D differ", lambda X: len(X) != X.shape[1], SIZES),
    InputKind("W is not square", lambda W: len(W) != W.shape[1], SIZES),
    InputKind("the number of classes is not 10", lambda W: len(W) != 10, SIZES),
    InputKind("the number of classes is not 10", lambda scores: len(scores) != 10, SIZES),
    InputKind("the number of classes is not 3", lambda W: len(W) != 3, SIZES),
    InputKind("the number of classes is not 3", lambda scores: len(scores) != 3, SIZES),
    InputKind("there are more than two classes", lambda W: len(W) > 2),
    InputKind("there is a single example", lambda X: len(X) == 1),
    InputKind("there is more than one example", lambda X: len(X) > 1),
    InputKind("there are hundreds of examples", lambda X: len(X) > 200),
    InputKind("there is a single feature", lambda W: W.shape[1] == 1),
    InputKind("two examples share a label", lambda y: len(set(y)) < len(y)),
    InputKind("delta is not 1", lambda delta: delta != 1),
    InputKind("a weight is negative", lambda W: (W < 0).any()),
    InputKind("a weight is exactly 0", lambda W: (W == 0).any()),
    InputKind("the weights are tiny", lambda W: 0 < abs(W).max() < 0.001),
    InputKind('the penalty is "l1"', lambda penalty: penalty == "l1"),
    InputKind('the penalty is "l2"', lambda penalty: penalty == "l2"),
]
