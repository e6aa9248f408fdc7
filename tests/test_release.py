"""`hingekit release`: what it ships, and each reason to refuse."""

import io
import os
import shutil
import zipfile

import pytest

from autograder import UserError
from autograder.course import Course
from autograder.release import release
from autograder.settings import Limits
from tests.kit import REFERENCE, ROOT, SECOND, copy_course, hingekit, notebook, put, tree
from tests.student import package

HIDDEN = (ROOT / "autograder/checks/test_hidden_losses.py").read_text()
BEGIN, END = "    ### BEGIN SOLUTION\n", "    ### END SOLUTION\n"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    hingekit("release", "--out", out := tmp_path_factory.mktemp("dist"))
    return out


@pytest.fixture
def course(tmp_path):
    return copy_course(tmp_path / "course")


@pytest.fixture
def earlier(released, tmp_path):
    return shutil.copytree(released, tmp_path / "dist")


def test_the_committed_package_is_the_release(released):
    assert tree(released / "svm") == package(), "Run `make assignment`."
    with zipfile.ZipFile(io.BytesIO((released / "svm.zip").read_bytes())) as archive:
        assert {n.removeprefix("svm/"): archive.read(n) for n in archive.namelist()} == package()
    assert {".gitignore", ".gitlab-ci.yml"} < package().keys()
    assert any(name.startswith(".github/workflows/") for name in package())


def test_the_bytes_depend_on_neither_the_machine_nor_stray_files(released, course, tmp_path):
    strays = [
        "answers.py",
        "svm.py.bak",
        "notes.txt",
        "checks/old/a.py",
        "selfcheck/a.txt",
        "a.zip",
    ]
    litter = [".DS_Store", ".env", ".venv/lib/a.py", ".ipynb_checkpoints/svm.ipynb", ".github/x"]
    solved = {"svm.py": REFERENCE, "svm.ipynb": notebook(SECOND)}
    put(course / "assignment", dict.fromkeys(strays + litter, SECOND) | solved)
    elsewhere = os.environ | {"TZ": "Asia/Seoul", "PYTHONHASHSEED": "7", "LC_ALL": "C", "CI": "1"}
    run = hingekit("release", cwd=course, env=elsewhere, umask=0o077)
    assert tree(course / "dist") == tree(released)
    assert [name for name in strays + litter if f"Left out {name}:" in run.stderr] == strays


def test_work_done_in_an_earlier_release_is_set_aside(released, earlier):
    put(earlier, {"svm/svm.py": REFERENCE, "svm/mine.py": SECOND})
    release(Course(ROOT), Limits(), earlier)
    assert tree(earlier / "svm") == tree(released / "svm")
    assert (earlier / "svm.kept-1/svm.py").read_text() == REFERENCE
    assert (earlier / "svm.kept-1/mine.py").read_text() == SECOND


REFUSALS = {
    "mistyped marker": ("solutions/svm.py", BEGIN, "    ### BEGIN SOLUTON\n", "line 22: expected"),
    "lower case": ("solutions/svm.py", BEGIN, "    # begin solution\n", "line 22: expected"),
    "no beginning": ("solutions/svm.py", BEGIN, "", "expected ### BEGIN SOLUTION"),
    "no end": ("solutions/svm.py", END, "", "expected ### END SOLUTION"),
    "no last end": ("solutions/svm.py", f"dW, db\n{END}", "dW, db\n", "the last solution has no"),
    "answer in the text": (
        "solutions/handout.md",
        "**Exercise 9.**",
        "Use `dscores[np.arange(N),y] = -active.sum(axis=1)`.",
        "svm.ipynb would give away an answer",
    ),
    "short answer in a cell": (
        "solutions/handout.md",
        "cat, car, frog = table",
        "def slope(W):\n    slopes = 2 * W\n    return slopes",
        "svm.ipynb would give away an answer",
    ),
    "answer in a module": ("assignment/training.py", "", REFERENCE, "training.py would give away"),
    "hidden check": ("assignment/checks/test_losses.py", "", HIDDEN, "from the hidden checks"),
    "exercise not in the handout": (
        "solutions/handout.md",
        "# exercise: l1_penalty",
        "",
        "no place for the exercise l1_penalty",
    ),
    "exercise twice": (
        "solutions/handout.md",
        "# exercise: l1_penalty",
        "# exercise: l2_penalty",
        "l2_penalty appears twice",
    ),
    "exercise not in the rubric": (
        "solutions/handout.md",
        "# exercise: l1_penalty",
        "# exercise: l3_penalty",
        "l3_penalty is not in rubric.toml",
    ),
    "exercise not in the reference": (
        "solutions/svm.py",
        "def l1_penalty",
        "def l1",
        "does not define the exercise l1_penalty",
    ),
    "unlisted module": ("solutions/package.txt", "figures.py", "", "imports figures.py, but"),
    "unlisted helper": ("solutions/package.txt", "checks/strategies.py", "", "imports checks/str"),
    "other answers in a module": ("assignment/figures.py", "", SECOND, "figures.py would"),
    "solved notebook under 100": (
        "solutions/handout.md",
        "import numpy as np",
        "import numpy",
        r"The reference \(notebook\) loses points on hinge_loss",
    ),
    "wrong reference": (
        "solutions/svm.py",
        "slopes = 2 * W",
        "slopes = 2 * W + 1",
        "must pass every",
    ),
    "stubs earn points": (
        "solutions/svm.py",
        f"{BEGIN}    slopes = 2 * W\n",
        f"    return W + W\n{BEGIN}    slopes = 2 * W\n",
        "would ship with code in l2_gradient",
    ),
}


@pytest.mark.parametrize("fault", REFUSALS)
def test_a_refusal_leaves_the_earlier_release_intact(released, course, earlier, fault):
    file, old, new, message = REFUSALS[fault]
    text = (course / file).read_text()
    assert old in text
    put(course, {file: text.replace(old, new, 1)})
    with pytest.raises(UserError, match=message):
        release(Course(course), Limits(), earlier)
    assert tree(earlier) == tree(released)


def test_the_release_cannot_land_in_its_own_source(course):
    with pytest.raises(UserError, match="inside assignment/"):
        release(Course(course), Limits(), course / "assignment/dist")
