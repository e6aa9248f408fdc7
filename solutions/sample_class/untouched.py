import numpy as np


def hinge_loss(scores: np.ndarray, label: int, delta: float = 1.0) -> float:
    # YOUR CODE HERE
    raise NotImplementedError()


def svm_loss_naive(W: np.ndarray, X: np.ndarray, y: np.ndarray, delta: float = 1.0) -> float:
    # YOUR CODE HERE
    raise NotImplementedError()


def svm_loss_vectorized(W: np.ndarray, X: np.ndarray, y: np.ndarray, delta: float = 1.0) -> float:
    # YOUR CODE HERE
    raise NotImplementedError()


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
