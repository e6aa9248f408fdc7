import numpy as np


def hinge_loss(scores, label, delta=1.0):
    cost = 0.0
    for j in range(len(scores)):
        if j == label:
            continue
        cost += max(0, scores[j] - scores[label] + delta)
    return cost


def svm_loss_naive(W, X, y, delta=1.0):
    n = X.shape[0]
    loss = 0.0
    for x, label in zip(X, y):
        scores = W.dot(x)
        for j in range(W.shape[0]):
            if j == label:
                continue
            loss += max(0, scores[j] - scores[label] + delta)
    return loss / n


def svm_loss_vectorized(W, X, y, delta=1.0):
    n = X.shape[0]
    S = W.dot(X.T)
    onehot = np.eye(W.shape[0])[y].T
    M = S - (S * onehot).sum(axis=0) + delta
    M[onehot == 1] = 0
    loss = np.sum(M.clip(min=0))
    return loss / n


def squared_hinge_loss(W, X, y, delta=1.0):
    n = X.shape[0]
    loss = 0.0
    for x, label in zip(X, y):
        scores = W.dot(x)
        one = 0.0
        for j in range(W.shape[0]):
            if j == label:
                continue
            one += max(0, scores[j] - scores[label]) ** 2 + delta
        loss += one
    return loss / n


def l1_penalty(W):
    return sum(abs(w) for w in W.flat)


def l2_penalty(W):
    print(np.sum(W * W))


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
