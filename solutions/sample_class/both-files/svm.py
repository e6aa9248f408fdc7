import numpy as np


def hinge_loss(scores, label, delta=1.0):
    C = len(scores)
    correct = scores[label]
    rivals = np.arange(C) != label
    margins = scores - correct + delta
    hinges = np.maximum(0, margins) * rivals
    return float(hinges.sum())


def svm_loss_naive(W, X, y, delta=1.0):
    N = len(X)
    total = 0.0
    for i in range(N):
        total += hinge_loss(W @ X[i], y[i], delta)
    return total / N


def svm_loss_vectorized(W, X, y, delta=1.0):
    N, C = len(X), len(W)
    scores = X @ W.T
    correct = scores[np.arange(N), y][:, None]
    rivals = np.arange(C) != y[:, None]
    margins = scores - correct + delta
    hinges = np.maximum(0, margins) * rivals
    total = float(hinges.sum())
    return total / N


def squared_hinge_loss(W: np.ndarray, X: np.ndarray, y: np.ndarray, delta: float = 1.0) -> float:
    # YOUR CODE HERE
    raise NotImplementedError()


def l1_penalty(W: np.ndarray) -> float:
    # YOUR CODE HERE
    raise NotImplementedError()


def l2_penalty(W: np.ndarray) -> float:
    # YOUR CODE HERE
    raise NotImplementedError()


def l1_gradient(W: np.ndarray) -> np.ndarray:
    # YOUR CODE HERE
    raise NotImplementedError()


def l2_gradient(W: np.ndarray) -> np.ndarray:
    # YOUR CODE HERE
    raise NotImplementedError()


def svm_gradient(W: np.ndarray, X: np.ndarray, y: np.ndarray, delta: float = 1.0) -> np.ndarray:
    # YOUR CODE HERE
    raise NotImplementedError()


def svm_objective(
    W: np.ndarray, b: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float, penalty: str = "l2"
) -> tuple[float, np.ndarray, np.ndarray]:
    # YOUR CODE HERE
    raise NotImplementedError()
