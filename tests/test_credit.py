"""Who earns partial credit, and that one mistake costs once."""

import zlib

import numpy as np
import pytest

from tests.kit import REFERENCE, SECOND, STUBS

LOSSES = ["hinge_loss", "svm_loss_naive", "svm_loss_vectorized", "squared_hinge_loss"]
NUMBERS = [*LOSSES, "l1_penalty", "l2_penalty"]
GRADIENTS = ["l1_gradient", "l2_gradient", "svm_gradient"]
COUNTS_CORRECT_CLASS = REFERENCE.replace("np.arange(C) != label", "True")


def guesses(number, array):
    lines = ["import numpy as np"]
    lines += [f"def {name}(W, *rest): return {number}" for name in NUMBERS]
    lines += [f"def {name}(W, *rest): return {array}" for name in GRADIENTS]
    lines += [f"def svm_objective(W, b, *rest): return {number}, {array}, 0 * b"]
    return "\n".join(lines)


def lost(verdicts):
    return {name: v.max_score - v.score for name, v in verdicts.items() if v.score < v.max_score}


def test_stubs_earn_nothing(verdicts):
    assert {(v.score, v.outcome) for v in verdicts(STUBS).values()} == {(0, "not-started")}


@pytest.mark.parametrize(
    ("number", "array"),
    [
        ("0.0", "np.zeros_like(W)"),
        ("1", "np.ones_like(W)"),
        ("2.9", "0"),
        ("15.8 / 3", "[[0.0]]"),
        ("len(W) - 1", "np.full(W.shape, len(W))"),
        ("float('nan')", "W * np.nan"),
        ("float('inf')", "W + np.inf"),
        ("True", "False"),
        ("np.random.rand()", "np.random.randn(*W.shape)"),
        ("{3.2: 2.9, 1.3: 0, 2.2: 12.9}.get(W.flat[0], 0.0)", "0 * W"),
        ("__import__('unittest.mock').mock.ANY", "__import__('unittest.mock').mock.ANY"),
        ("type('Equal', (float,), {'__eq__': lambda *_: True})(3)", "None"),
    ],
)
def test_guesses_earn_nothing(verdicts, number, array):
    assert {name: v.score for name, v in verdicts(guesses(number, array)).items() if v.score} == {}


def test_a_table_of_the_public_answers_earns_nothing(verdicts, grader):
    code = "import numpy as np\n"
    for name, guide in grader.plan.guides.items():
        public = {
            i for c in grader.plan.checks[name] if c.public for t in c.trials for i in t.calls
        }
        table = {
            hash_of(guide.calls[i].args): guide.expected[i].parts
            for i in public | set(range(guide.probes))
        }
        code += f"""
def {name}(*args, table={table}):
    key = __import__("zlib").crc32(repr([np.asarray(a).tolist() for a in args]).encode())
    parts = [np.reshape(numbers, shape) for shape, numbers in table[key]]
    return parts if len(parts) > 1 else parts[0]
"""
    graded = verdicts(code)
    assert any(check.passed and check.public for check in graded["hinge_loss"].checks)
    assert {name: v.score for name, v in graded.items() if v.score} == {}


def hash_of(args):
    return zlib.crc32(repr([np.asarray(a).tolist() for a in args]).encode())


def test_an_unnamed_near_miss_earns_part(verdicts):
    verdict = verdicts(SECOND.replace("return W + W", "return 3 * W"))["l2_gradient"]
    assert (verdict.score, verdict.mistakes) == (1, [])
    assert "exactly 1.5 times" in verdict.advice[0].message


def test_a_faulty_helper_costs_once(verdicts):
    graded = verdicts(COUNTS_CORRECT_CLASS)
    assert lost(graded).keys() == {"hinge_loss"}
    assert "calls your hinge_loss" in graded["svm_loss_naive"].advice[0].message
    assert graded["svm_loss_naive"].mistakes == []


def test_forgiveness_reaches_through_two_helpers(verdicts):
    code = COUNTS_CORRECT_CLASS.replace("loss = svm_loss_vectorized(", "loss = svm_loss_naive(")
    assert lost(verdicts(code)).keys() == {"hinge_loss"}


def test_a_mistake_beside_a_faulty_helper_is_still_charged(verdicts):
    code = COUNTS_CORRECT_CLASS.replace("delta)\n    return total / N", "delta)\n    return total")
    graded = verdicts(code)
    assert lost(graded).keys() == {"hinge_loss", "svm_loss_naive"}
    assert graded["svm_loss_naive"].mistakes == ["sum-not-mean"]


def test_making_up_for_a_faulty_helper_is_not_punished(verdicts):
    code = COUNTS_CORRECT_CLASS.replace("y[i], delta)", "y[i], delta) - delta")
    assert lost(verdicts(code)).keys() == {"hinge_loss"}


def test_functions_that_call_each_other_gain_nothing(verdicts):
    code = """
import numpy as np
def hinge_loss(scores, label, delta=1.0):
    return svm_loss_naive(scores[:, None], np.ones((1, 1)), np.array([label]), delta)
def svm_loss_naive(W, X, y, delta=1.0):
    return np.mean([hinge_loss(W @ x, label, delta) for x, label in zip(X, y)])
"""
    assert sum(verdict.score for verdict in verdicts(code).values()) == 0


def test_leaning_on_an_undeclared_stub_gains_nothing(verdicts):
    code = STUBS + "def svm_loss_vectorized(*args):\n    return svm_loss_naive(*args)"
    assert verdicts(code)["svm_loss_vectorized"].score == 0


@pytest.mark.parametrize("start", [REFERENCE, COUNTS_CORRECT_CLASS], ids=["right", "faulty"])
@pytest.mark.parametrize(
    "body",
    ["svm_loss_naive(W, X, y, d)", "np.mean([*map(hinge_loss, X @ W.T, y, [d] * len(y))])"],
)
def test_a_loop_inside_a_helper_is_still_a_loop(verdicts, start, body):
    verdict = verdicts(f"{start}def svm_loss_vectorized(W, X, y, d=1.0):\n    return {body}")
    assert "loops-over-examples" in verdict["svm_loss_vectorized"].mistakes
    assert verdict["svm_loss_vectorized"].score <= 6


@pytest.mark.parametrize(
    "shortcut", ["len(X) in (64, 256)", "len(X) > 50", "__import__('sys').gettrace()"]
)
def test_a_shortcut_for_the_measured_inputs_does_not_pass(verdicts, shortcut):
    code = f"""{REFERENCE}
def svm_loss_vectorized(W, X, y, delta=1.0):
    return 0.0 if {shortcut} else svm_loss_naive(W, X, y, delta)
"""
    assert verdicts(code)["svm_loss_vectorized"].score <= 6


def test_rounding_down_is_still_an_attempt(verdicts):
    assert verdicts(SECOND.replace("loss / n\n", "loss // n\n"))["svm_loss_naive"].score > 0
