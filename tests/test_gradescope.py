"""The upload, unpacked into Gradescope's layout and run by its own two scripts."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from autograder.gradescope.results import results
from autograder.result import Result
from selfcheck.verdict import Advice, CheckResult, Verdict
from tests.kit import PARTLY_RIGHT, REFERENCE, ROOT, grades, hingekit, notebook, put
from tests.machines import HUNTER, UV, needs, run

SETTINGS = """
adjustments = "../elsewhere/extensions.csv"
late = { due = "2027-01-15", timezone = "America/New_York", penalty_per_day = 10 }
limits = { cpu_seconds = 0.7, wall_seconds = 1 }
"""
ON_TIME, LATE = "2027-01-15T20:59:00.000000-08:00", "2027-01-15T21:01:00.000000-08:00"
# Runs a command as on a kernel that has no Landlock.
NO_LANDLOCK = """
import ctypes, errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in (444, 445, 446):
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
rules.load()
assert ctypes.CDLL(None, use_errno=True).syscall(444, 0, 0, 1) == -1
assert ctypes.get_errno() == errno.ENOSYS
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """/autograder, once setup.sh has run with a python3 that is 3.10."""
    top = tmp_path_factory.mktemp("gradescope")
    sheet = "email,extra days\nextended@example.test,1\n"
    put(top, {"course/hingekit.toml": SETTINGS, "elsewhere/extensions.csv": sheet})
    hingekit("gradescope", "--out", top / "dist", cwd=top / "course")
    shutil.rmtree(top / "elsewhere")
    root = top / "autograder"
    with zipfile.ZipFile(top / "dist/gradescope.zip") as upload:
        for entry in upload.infolist():
            Path(upload.extract(entry, root / "source")).chmod(entry.external_attr >> 16)
    shutil.copy(root / "source/run_autograder", root)

    pyenv = (Path.home() / ".pyenv/versions", Path(sys.base_prefix).parent)
    found = [str(folder) for versions in pyenv for folder in versions.glob("3.10*/bin")]
    path = ":".join([*found, os.environ["PATH"]])
    old = run(UV, "python", "find", "--system", "3.10", cwd=top, code=None, PATH=path).stdout
    (image := top / "bin").mkdir()
    (image / "python3").symlink_to(needs(old.strip(), "Python 3.10"))
    # With no internet for uv to fetch a newer Python from, ours is put where uv will look.
    (image / "python{}.{}".format(*sys.version_info)).symlink_to(sys._base_executable)
    run(root / "source/setup.sh", cwd="/", PATH=f"{image}:{os.defpath}", UV_PYTHON="")
    return root


def hand_in(root, files, time=ON_TIME, emails=("ada@example.test",)):
    for folder in ("submission", "results"):
        shutil.rmtree(root / folder, ignore_errors=True)
        (root / folder).mkdir()
    put(root / "submission", files)
    users = [{"email": email, "id": 1, "name": "Example"} for email in emails]
    put(root, {"submission_metadata.json": json.dumps({"created_at": time, "users": users})})


def written(root):
    report = json.loads((root / "results/results.json").read_bytes())
    assert type(report["score"]) in (int, float) and report["output_format"] == "text"
    assert not report.get("tests") or report["test_output_format"] == "text"
    return report


def submit(root, files, *launcher, code=0, **metadata):
    hand_in(root, files, **metadata)
    run(*launcher, "./run_autograder", cwd=root, code=code, PATH=os.defpath, HOME="/nonexistent")
    return written(root)


def by_name(report):
    return {test["name"]: test for test in report.get("tests", [])}


def test_right_work_earns_100_from_the_examples_drawn_at_setup(root):
    (plan,) = root.glob("hingekit/cache/**/*.plan")
    before = plan.stat().st_mtime_ns
    assert submit(root, {"svm.py": REFERENCE})["score"] == 100
    assert {path: path.stat().st_mtime_ns for path in plan.parent.iterdir()} == {plan: before}


def test_wrong_work_scores_as_it_does_locally(root, tmp_path):
    report = submit(root, {"work/svm (1).ipynb": notebook(PARTLY_RIGHT)})
    hingekit("grade", root / "submission", "--out", tmp_path)
    local, tests = grades(tmp_path)["work"], by_name(report)
    scores = {name: test["score"] for name, test in tests.items() if "score" in test}
    assert len(scores) == 10 and scores == {name: int(local[name]) for name in scores}
    assert report["score"] == float(local["score"]) == 96
    assert "Try it:" in tests["l2_gradient"]["output"]
    assert tests["l2_gradient"]["visibility"] == "after_published"
    assert tests["l2_gradient: public checks"]["status"] == "failed"


def test_the_late_policy_and_extensions_apply(root):
    report = submit(root, {"svm.py": REFERENCE}, time=LATE)
    assert report["score"] == 90 and "1 day late" in by_name(report)["About your score"]["output"]
    group = ["ada@example.test", "extended@example.test"]
    assert submit(root, {"svm.py": REFERENCE}, time=LATE, emails=group)["score"] == 100


def test_a_hang_and_a_memory_hog_cost_their_own_points_and_fit_in_768_mb(root):
    code = REFERENCE + (
        "\ndef svm_gradient(W, X, y, delta=1.0):\n    while True: pass"
        "\ndef squared_hinge_loss(W, X, y, delta=1.0):\n    hoard = []"
        "\n    while True: hoard.append(np.ones(10**6))"
    )
    hand_in(root, {"svm.ipynb": notebook(code)[:-1] + f', "picture": "{"x" * 45_000_000}"}}'})
    peak = 0
    with psutil.Popen("./run_autograder", cwd=root, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in process.children(True)))
            time.sleep(0.02)
    print(f"peak: {peak / 1e6:.0f} MB")
    assert 50e6 < peak < 768e6
    tests = by_name(written(root))
    assert "time limit" in tests["svm_gradient"]["output"]
    assert tests["svm_gradient"]["score"] == tests["squared_hinge_loss"]["score"] == 0
    assert tests["hinge_loss"]["score"] == tests["hinge_loss"]["max_score"]


@pytest.mark.parametrize(
    ("files", "status"), [({}, "missing"), ({"<b>\udcff.ipynb": '{"cells": ['}, "unreadable")]
)
def test_nothing_gradable_is_explained_at_once(root, files, status):
    report = submit(root, files)
    assert (report["score"], report["extra_data"]["status"]) == (0, status)
    assert "Please submit again" in report["output"] and "visibility" not in report


def test_student_code_stays_confined_without_landlock(root):
    code = HUNTER + "\ndef l2_penalty(W):\n    open('results/forged', 'w')\n"
    report = submit(root, {"svm.py": code}, sys.executable, "-c", NO_LANDLOCK)
    assert report["score"] == 0 and "PermissionError" in by_name(report)["l2_penalty"]["output"]
    assert [path.name for path in (root / "results").iterdir()] == ["results.json"]


def test_a_grader_fault_does_not_look_like_a_zero(root):
    aside = (root / "hingekit").rename(root / "aside")
    try:
        report = submit(root, {"svm.py": REFERENCE}, code=127)
    finally:
        aside.rename(root / "hingekit")
    assert report["score"] == -1 and "the grader failed, not your work" in report["output"]


@pytest.mark.parametrize("hidden", ["visible", "after_due_date", "after_published", "hidden"])
def test_hidden_checks_show_only_when_the_setting_says(hidden):
    checks = [CheckResult("public", True, True), CheckResult("hidden", False, False)]
    result = Result(student="a", status="graded", max_score=77, raw_score=61, score=51, file="a.py")
    result.exercises = {"f": Verdict(61, 77, "wrong", checks, advice=[Advice("Mind the kink.")])}
    report = results(result, hidden)
    assert by_name(report)["f"]["visibility"] == hidden
    seen = str([report["output"], *(t for t in report["tests"] if t["visibility"] == "visible")])
    assert ("kink" in seen) == ("61" in seen) == (hidden == "visible")
    assert "failed" not in seen


def test_an_extension_that_gradescope_could_not_match_is_refused(tmp_path):
    put(tmp_path, {"hingekit.toml": SETTINGS.partition('.csv"')[2]})
    put(tmp_path, {"adjustments.csv": "student,extra days\ns123,1\n"})
    assert '"s123"' in hingekit("gradescope", cwd=tmp_path, code=2).stderr
    put(tmp_path, {"roster.csv": "student,email\ns123,ada@example.test\n"})
    hingekit("gradescope", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "dist/gradescope.zip") as upload:
        assert {"roster.csv", "adjustments.csv"} < set(upload.namelist())
        assert upload.read("solutions/svm.py") == (ROOT / "solutions/svm.py").read_bytes()
