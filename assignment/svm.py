"""The multiclass SVM loss and regularization.

Every function uses the same shapes, for N examples, D features and C classes:

    W  (C, D) floats    one row of weights per class, so one example's scores are W @ x
    b  (C,)   floats    one bias per class
    X  (N, D) floats    one example per row
    y  (N,)   integers  the correct class of each example, from 0 to C - 1

N and D are at least 1, C is at least 2, and delta is positive. A class may have no examples.
Use numpy and the standard library only, and never change an argument.
"""

import numpy as np


def hinge_loss(scores: np.ndarray, label: int, delta: float = 1.0) -> float:
    """The loss of one example, given its scores (C,) and its correct class.

    loss = sum over the wrong classes j of max(0, s_j - s_label + delta)
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def svm_loss_naive(W: np.ndarray, X: np.ndarray, y: np.ndarray, delta: float = 1.0) -> float:
    """The mean hinge loss of the N examples. Loops are welcome, and so is hinge_loss.

    W is (C, D), X is (N, D) and y is (N,).
    loss = (1 / N) * sum over i of the hinge loss of the scores of example i
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def svm_loss_vectorized(W: np.ndarray, X: np.ndarray, y: np.ndarray, delta: float = 1.0) -> float:
    """The same number as svm_loss_naive, with no Python loop over the examples.

    W is (C, D), X is (N, D) and y is (N,). Build no array of shape (N, N).
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def squared_hinge_loss(W: np.ndarray, X: np.ndarray, y: np.ndarray, delta: float = 1.0) -> float:
    """The mean loss with each hinge term squared. Loops are allowed.

    W is (C, D), X is (N, D) and y is (N,).
    loss = (1 / N) * sum over i and the wrong classes j of max(0, s_j - s_label + delta)^2
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def l1_penalty(W: np.ndarray) -> float:
    """The sum of the absolute values of all entries of W, which is (C, D)."""
    # YOUR CODE HERE
    raise NotImplementedError()


def l2_penalty(W: np.ndarray) -> float:
    """The sum of the squares of all entries of W, which is (C, D). No root, and no 1/2."""
    # YOUR CODE HERE
    raise NotImplementedError()


def l1_gradient(W: np.ndarray) -> np.ndarray:
    """A subgradient of l1_penalty, shaped like W.

    Where an entry of W is exactly 0, any value from -1 to 1 is right.
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def l2_gradient(W: np.ndarray) -> np.ndarray:
    """The gradient of l2_penalty, shaped like W."""
    # YOUR CODE HERE
    raise NotImplementedError()


def svm_gradient(W: np.ndarray, X: np.ndarray, y: np.ndarray, delta: float = 1.0) -> np.ndarray:
    """A subgradient of the mean hinge loss, (C, D), with no Python loop over the examples.

    W is (C, D), X is (N, D) and y is (N,). Build no array of shape (N, N).
    A term that sits exactly on its kink may count or not, but must do the same in both its rows.
    """
    # YOUR CODE HERE
    raise NotImplementedError()


def svm_objective(
    W: np.ndarray, b: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float, penalty: str = "l2"
) -> tuple[float, np.ndarray, np.ndarray]:
    """The training objective and its (sub)gradients: (loss, dW, db), shaped (), (C, D) and (C,).

    loss = mean hinge loss of the scores W @ x + b, with margin 1, plus reg * R(W)

    R is the L1 penalty if penalty is "l1" and the L2 penalty if it is "l2". The bias b is not
    penalized, and reg is at least 0. You may call the functions above.
    """
    # YOUR CODE HERE
    raise NotImplementedError()
