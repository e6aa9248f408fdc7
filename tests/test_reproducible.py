"""The same work gets the same grade and the same feedback, whatever else differs."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from autograder.course import Course
from autograder.grader import graded_with
from autograder.settings import Limits
from autograder.suspects import checksum, line_up
from selfcheck.guide import load
from tests.accidents import first_does
from tests.bench.classes import make_class
from tests.kit import SECOND, copy_course, hingekit, put, tree

UNSTEADY = {
    "address": first_does("raise ValueError(object(), {'a', 'b', 'c'}, hash('d'))"),
    "random": first_does("import random; W = W * random.random() * np.random.rand()"),
    "slow": first_does("time.sleep(0.002)"),
    "hangs": first_does("while True:\n        W = W + 1\n        W = W - 1"),
    "counts-calls": SECOND.replace("W + W", "W * next(n)") + "n = iter(range(2, 999))",
}


def grade(folder, out, *options, settings, **run):
    hingekit("grade", folder, "--out", out, "--settings", settings, *options, **run)
    return {name: data for name, data in tree(out).items() if name.startswith("students/")}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("same")
    make_class(home / "class", 12, seed=5)
    put(home / "class", {f"{name}.py": code for name, code in UNSTEADY.items()})
    return put(home, {"limits.toml": "[limits]\ncpu_seconds = 0.4\nwall_seconds = 0.8"})


@pytest.fixture(scope="module")
def first(home):
    files = grade(home / "class", home / "first", "--jobs", 1, settings=home / "limits.toml")
    assert b"100 / 100" in files["students/slow/feedback.md"]
    return files


def test_in_ci_with_other_seeds_more_workers_and_a_damaged_cache(home, first, grader, tmp_path):
    cached = put(tmp_path, {f"hingekit/{grader.course.fingerprint}.plan": b"\x80\x04damaged" * 9})
    other = {"CI": "true", "PYTHONHASHSEED": "77", "XDG_CACHE_HOME": str(cached), "LC_ALL": "C"}
    other |= {"HYPOTHESIS_PROFILE": "ci", "PYTEST_ADDOPTS": "-k nothing"}
    options = {"settings": home / "limits.toml", "env": os.environ | other}
    assert grade(home / "class", tmp_path / "out", "--jobs", 3, **options) == first


def test_in_a_smaller_class_in_another_order(home, first, tmp_path):
    chosen = sorted((home / "class").iterdir())[::2]
    (tmp_path / "class").mkdir()
    for number, path in enumerate(reversed(chosen)):
        folder = tmp_path / "class" / f"{number:02}"
        shutil.copytree(path, folder) if path.is_dir() else put(
            folder, {path.name: path.read_bytes()}
        )
    files = grade(tmp_path / "class", tmp_path / "out", settings=home / "limits.toml")
    for number, path in enumerate(reversed(chosen)):
        now = files[f"students/{number:02}/feedback.md"]
        assert now.split(b"\n")[1:] == first[f"students/{path.stem}/feedback.md"].split(b"\n")[1:]


@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to a core")
def test_on_a_fully_loaded_core(home, first, tmp_path):
    def pin():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    spin = [sys.executable, "-c", "while True: pass"]
    # Linux shares a core between sessions first, and student code runs in a session of its own.
    load = [subprocess.Popen(spin, preexec_fn=pin, start_new_session=True) for _ in range(2)]
    try:
        options = {"settings": home / "limits.toml", "preexec_fn": pin}
        assert grade(home / "class", tmp_path, "--jobs", 2, **options) == first
    finally:
        for process in load:
            process.kill()
            process.wait()


@pytest.mark.parametrize(
    "file",
    [
        "solutions/svm.py",
        "solutions/mistakes.py",
        "solutions/probes.py",
        "assignment/checks/strategies.py",
        "autograder/checks/test_hidden_losses.py",
        "autograder/checks/rubric.toml",
    ],
)
def test_the_cache_goes_stale_with_the_course(tmp_path, file):
    before = Course(copy_course(tmp_path)).fingerprint
    put(tmp_path, {file: (tmp_path / file).read_text().replace("1", "2", 1)})
    assert Course(tmp_path).fingerprint != before


def test_stored_results_go_stale_with_limits_and_libraries(grader, monkeypatch):
    before = graded_with(grader.course, Limits())
    assert graded_with(grader.course, Limits(memory_mb=100)) != before
    monkeypatch.setattr("autograder.course.version", lambda library: "99")
    assert graded_with(Course(grader.course.root), Limits()) != before


def test_the_recorded_suspects_are_used_only_while_they_are_true(grader):
    plan, guide = grader.plan, grader.plan.guides["hinge_loss"]
    shipped = load(grader.course.public_checks / "recorded.json")["hinge_loss"]
    assert shipped.checksum == checksum(plan, guide)
    for saved, fresh in zip(shipped.suspects[0], line_up(plan, guide)[0], strict=True):
        assert saved._replace(signatures=pytest.approx(saved.signatures, abs=1)) == fresh
    assert checksum(plan, replace(guide, suspects=[guide.suspects[0][1:]])) != shipped.checksum
    assert checksum(plan, replace(guide, probes=guide.probes - 1)) != shipped.checksum
    assert checksum(replace(plan, forms=plan.forms[1:]), guide) != shipped.checksum
