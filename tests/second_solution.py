"""A correct solution unlike the reference: loops, one-hot matrices and (C, N) scores."""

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
    for x, label in zip(X, y, strict=True):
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
    for x, label in zip(X, y, strict=True):
        scores = W.dot(x)
        one = 0.0
        for j in range(W.shape[0]):
            if j == label:
                continue
            one += max(0, scores[j] - scores[label] + delta) ** 2
        loss += one
    return loss / n


def l1_penalty(W):
    return sum(abs(w) for w in W.flat)


def l2_penalty(W):
    return np.sum(W * W)


def l1_gradient(W):
    return np.where(W > 0, 1.0, -1.0)


def l2_gradient(W):
    return W + W


def svm_gradient(W, X, y, delta=1.0):
    n = X.shape[0]
    S = W.dot(X.T)
    onehot = np.eye(W.shape[0])[y].T
    M = S - (S * onehot).sum(axis=0) + delta
    on = (M >= 0) * 1.0
    on[onehot == 1] = 0
    dW = on.dot(X)
    np.add.at(dW, y, -on.sum(axis=0)[:, None] * X)
    return dW / n


def svm_objective(W, b, X, y, reg, penalty="l2"):
    n = X.shape[0]
    loss, dW, db = 0.0, np.zeros(W.shape), np.zeros(b.shape)
    for x, label in zip(X, y, strict=True):
        scores = W.dot(x) + b
        for j in range(W.shape[0]):
            if j == label:
                continue
            margin = scores[j] - scores[label] + 1
            if margin > 0:
                loss += margin
                dW[j] += x
                db[j] += 1
                dW[label] -= x
                db[label] -= 1
    loss, dW, db = loss / n, dW / n, db / n
    if penalty == "l1":
        cost, slope = np.sum(abs(W)), np.sign(W)
    else:
        cost, slope = np.sum(W * W), 2 * W
    loss += reg * cost
    dW += reg * slope
    return loss, dW, db
