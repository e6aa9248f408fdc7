import numpy as np


def hinge_loss(scores, label, delta=1.0):
    cost = 0.0
    for j in range(len(scores))
        if j == label:
            continue
        cost += max(0, scores[j] - scores[label] + delta)
    return cost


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


def squared_hinge_loss(W, X, y, delta=1.0):
    N, C = len(X), len(W)
    scores = X @ W.T
    correct = scores[np.arange(N), y][:, None]
    rivals = np.arange(C) != y[:, None]
    margins = scores - correct + delta
    hinges = np.maximum(0, margins) * rivals
    total = float(np.sqaure(hinges).sum())
    return total / N


def l1_penalty(W):
    total, i = 0.0, 0
    while i < W.size:
        total += abs(W.flat[i])
    return total


def l2_penalty(W):
    return float(np.square(W).sum())


def l1_gradient(W):
    slopes = np.sign(W)
    return slopes


def l2_gradient(W):
    slopes = 2 * W
    return slopes


def svm_gradient(W, X, y, delta=1.0):
    N, C = len(X), len(W)
    scores = X @ W.T
    correct = scores[np.arange(N), y][:, None]
    rivals = np.arange(C) != y[:, None]
    margins = scores - correct + delta
    active = (margins > 0) & rivals
    dscores = active.astype(float)
    dscores[np.arange(N), y] = -active.sum(axis=1)
    total = dscores.T @ X
    return total / N


def svm_objective(W, b, X, y, reg, penalty="l2"):
    weights = np.column_stack([W, b])
    features = np.column_stack([X, np.ones(len(X))])
    loss = svm_loss_vectorized(weights, features, y)
    gradient = svm_gradient(weights, features, y)
    dW, db = gradient[:, :-1], gradient[:, -1]

    R, dR = (l1_penalty, l1_gradient) if penalty == "l1" else (l2_penalty, l2_gradient)
    loss = loss + reg * R(W)
    dW = dW + reg * dR(W)
    return loss, dW, db
