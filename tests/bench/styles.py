"""More right answers, as students write them. Read as text, so a name may be defined again."""
# ruff: noqa: F811

import numpy as np


def hinge_loss(scores, label, delta=1.0):
    others = np.delete(scores, label)
    return np.maximum(others - scores[label] + delta, 0).sum()


def hinge_loss(scores, label, delta=1.0):
    terms = [max(0.0, s - scores[label] + delta) for j, s in enumerate(scores) if j != label]
    return sum(terms)


def svm_loss_naive(W, X, y, delta=1.0):
    losses = [hinge_loss(np.dot(W, X[i]), y[i], delta=delta) for i in range(X.shape[0])]
    return np.mean(losses)


def svm_loss_vectorized(W, X, y, delta=1.0):
    scores = np.dot(X, W.T)
    rows = np.arange(X.shape[0])
    margins = np.maximum(0, scores - scores[rows, y].reshape(-1, 1) + delta)
    margins[rows, y] = 0
    return margins.sum(axis=1).mean()


def squared_hinge_loss(W, X, y, delta=1.0):
    total = 0
    for i in range(len(y)):
        scores = W @ X[i]
        margins = np.clip(scores - scores[y[i]] + delta, 0, None)
        margins[y[i]] = 0
        total += margins @ margins
    return total / len(y)


def l1_penalty(W):
    flat = W.flatten()
    return np.linalg.norm(flat, 1)


def l2_penalty(W):
    total = 0
    for row in W:
        for weight in row:
            total += weight**2
    return total


def l1_gradient(W):
    grad = np.zeros_like(W)
    grad[W > 0] = 1
    grad[W < 0] = -1
    return grad


def l2_gradient(W):
    grad = np.multiply(W, 2.0)
    return grad


def svm_gradient(W, X, y, delta=1.0):
    scores = np.einsum("nd,cd->nc", X, W)
    rows = np.arange(len(y))
    mask = np.where(scores - np.take_along_axis(scores, y[:, None], 1) + delta > 0, 1.0, 0.0)
    mask[rows, y] = 0
    mask[rows, y] -= np.sum(mask, axis=1)
    return np.dot(mask.T, X) / len(y)


def svm_objective(W, b, X, y, reg, penalty="l2"):
    rows = np.arange(len(X))
    scores = X @ W.T + b
    margins = np.maximum(0, scores - scores[rows, y][:, np.newaxis] + 1)
    margins[rows, y] = 0
    mask = (margins > 0).astype(float)
    mask[rows, y] = -mask.sum(axis=1)
    loss, dW, db = margins.sum() / len(X), mask.T @ X / len(X), mask.mean(axis=0)
    if penalty == "l2":
        return loss + reg * l2_penalty(W), dW + reg * l2_gradient(W), db
    return loss + reg * l1_penalty(W), dW + reg * l1_gradient(W), db
