"""The training code that the handout supplies, driven by the reference solution."""

import numpy as np
import pytest

import training
from solutions import svm


@pytest.fixture(scope="module")
def digits():
    return training.load_digits()


def test_digits_are_split_the_same_way_each_time(digits):
    X_train, y_train, X_test, y_test = digits
    assert (X_train.shape, X_test.shape) == ((1300, 64), (497, 64))
    assert (X_train.min(), X_train.max()) == (0, 1)
    assert set(y_train) == set(y_test) == set(range(10))
    assert not {x.tobytes() for x in X_train} & {x.tobytes() for x in X_test}
    np.testing.assert_array_equal(training.load_digits()[0], X_train)


@pytest.mark.parametrize("penalty", training.PENALTIES)
def test_training_learns_the_digits(digits, penalty):
    X_train, y_train, X_test, y_test = digits
    model = training.train(svm.svm_objective, X_train, y_train, 1e-3, penalty)
    assert training.accuracy(model, X_test, y_test) >= 0.95
    assert model.losses[0] == pytest.approx(9)
    # The curve shows the whole objective, and the centring leaves no trace in the model.
    final, _, _ = svm.svm_objective(model.W, model.b, X_train, y_train, 1e-3, penalty[:2])
    assert model.losses[-1] == pytest.approx(final, rel=1e-3)


def test_only_soft_thresholding_gives_exact_zeros(digits):
    X, y, _, _ = digits
    plain, soft = (training.train(svm.svm_objective, X, y, 3e-3, p) for p in ("l1", "l1-soft"))
    inked = X.any(axis=0)
    assert np.mean(plain.W[:, inked] == 0) == 0
    assert np.mean(soft.W[:, inked] == 0) > 0.5
    assert soft.losses[-1] == pytest.approx(plain.losses[-1], rel=0.01)


def test_soft_threshold_stops_at_zero():
    shrunk = training.soft_threshold(np.array([-2, -0.5, 0, 0.25, 3]), 0.5)
    assert shrunk.tolist() == [-1.5, 0, 0, 0, 2.5]


def test_an_unknown_penalty_is_refused(digits):
    with pytest.raises(ValueError, match="l1-soft"):
        training.train(svm.svm_objective, *digits[:2], 0.1, "L1")


def test_cross_validation_scores_unseen_examples():
    # Random labels can be memorized but not predicted, so a leak between folds would show.
    random = np.random.RandomState(0)
    X, y = random.normal(size=(40, 64)), random.randint(10, size=40)
    fitted, validated = training.cross_validate(svm.svm_objective, X, y, [1e-3], folds=2)
    assert fitted == {1e-3: 1}
    assert validated[1e-3] < 0.4


@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_gradient_check_tells_right_from_wrong(digits, penalty):
    def forgets_the_penalty(W, b, X, y, reg, penalty):
        loss, _, db = svm.svm_objective(W, b, X, y, reg, penalty)
        return loss, svm.svm_objective(W, b, X, y, 0, penalty)[1], db

    X, y = digits[0][:20], digits[1][:20]
    assert max(training.gradient_check(svm.svm_objective, X, y, penalty)) < 1e-6
    gap_W, gap_b = training.gradient_check(forgets_the_penalty, X, y, penalty)
    assert gap_W > 0.1
    assert gap_b < 1e-6
