"""Follows docs/add-an-exercise.md in a copy of the course, with no change to the engine."""

import re
import subprocess
import sys

from tests.kit import ROOT, SECOND, copy_course, grades, hingekit, put, result

STEPS = re.findall(
    r"(?ms)^`(\S+)`\n\n(`{3,})\w+\n(.*?)^\2$", (ROOT / "docs/add-an-exercise.md").read_text()
)
SOFTMAX = """
def softmax_loss(W, X, y):
    losses = [np.logaddexp.reduce(W @ x - W[label] @ x) for x, label in zip(X, y)]
    return np.mean(losses)
"""
IN_BITS = SOFTMAX.replace("np.mean(losses)", "np.mean(losses) / np.log(2)")


def test_softmax_is_released_graded_and_diagnosed(tmp_path):
    assert len(STEPS) == 7 and sum(text.count("\n") for *_, text in STEPS) <= 60
    course = copy_course(tmp_path)
    for file, _, text in STEPS:
        put(course, {file: f"{(course / file).read_text()}\n\n{text}"})

    hingekit("refresh", cwd=course)
    hingekit("release", cwd=course)
    package = course / "dist/svm"
    for stubs in ("svm.py", "svm.ipynb"):
        text = (package / stubs).read_text()
        assert "def softmax_loss" in text and "logits" not in text

    work = {
        "right": SOFTMAX,
        "bits": IN_BITS,
        "both": IN_BITS.replace("np.mean", "np.sum"),
        "untouched": "",
    }
    put(course / "submissions", {f"{name}.py": SECOND + code for name, code in work.items()})
    hingekit("grade", cwd=course)
    scores = {name: int(row["softmax_loss"]) for name, row in grades(course / "results").items()}
    assert scores["right"] == 10 > scores["bits"] > scores["untouched"] == 0
    assert result(course / "results", "right")["score"] == 110
    named = {name: result(course / "results", name)["exercises"]["softmax_loss"] for name in work}
    assert named["bits"]["mistakes"] == ["log-base"]
    assert named["both"]["mistakes"] == ["sum-not-mean", "log-base"]

    put(package, {"svm.py": SECOND + IN_BITS})
    command = [sys.executable, "-m", "pytest", "--only", "softmax_loss"]
    selfcheck = subprocess.run(command, cwd=package, capture_output=True, text=True)
    assert "Your logarithm has the wrong base." in selfcheck.stdout
