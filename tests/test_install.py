"""Installs from a wheel and from a git URL, into fresh environments, with no checkout in reach."""

import re
import shutil
import tarfile
import zipfile

import pytest

from autograder.bundle import COURSE, PROJECT, files_in
from tests.kit import PARTLY_RIGHT, REFERENCE, ROOT, grades, hingekit, put, tree
from tests.machines import HUNTER, UV, commit, run

LITTER = [
    "assignment/litter-env/pyvenv.cfg",
    "assignment/.venv/litter.py",
    "assignment/.ipynb_checkpoints/litter.ipynb",
    "assignment/.hypothesis/litter",
    "autograder/checks/__pycache__/litter.pyc",
    "solutions/__pycache__/litter.pyc",
    "submissions/litter.py",
    "regraded/litter.csv",
]
CI_FILES = [".github/workflows/check.yml", ".gitlab-ci.yml", ".gitignore"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Both installs and what was built, from a checkout in use that is then deleted."""
    top = tmp_path_factory.mktemp("install")
    kit = files_in(ROOT, ["autograder", *COURSE, *PROJECT])
    checkout = commit(put(top / "checkout", {name: p.read_bytes() for name, p in kit.items()}))
    put(checkout, dict.fromkeys(LITTER, ""))
    run(UV, "build", "--sdist", "--wheel", "--out-dir", top, cwd=checkout)
    (sdist,), (wheel,) = top.glob("*.tar.gz"), top.glob("*.whl")
    run(UV, "build", "--wheel", sdist, "--out-dir", top / "from-sdist", cwd=top)
    sources = {"wheel": f"{wheel}[nbgrader]", "git": f"git+{checkout.as_uri()}"}
    for name, source in sources.items():
        run(UV, "venv", name, cwd=top)
        run(UV, "pip", "install", "-p", top / name, "-c", kit["constraints.txt"], source, cwd=top)
    shutil.rmtree(checkout)
    return top


def test_the_packages_hold_the_dot_files_and_no_litter(built):
    (sdist,), (wheel,) = built.glob("*.tar.gz"), built.glob("*.whl")
    with tarfile.open(sdist) as archive, zipfile.ZipFile(wheel) as zipped:
        names = zipped.namelist()
        assert not [name for name in archive.getnames() + names if "litter" in name]
        assert len(archive.getnames()) == len(set(archive.getnames()))
    assert {f"autograder/bundled/assignment/{name}" for name in CI_FILES} < set(names)
    assert (built / "from-sdist" / wheel.name).read_bytes() == wheel.read_bytes()


@pytest.mark.parametrize("install", ["wheel", "git"])
def test_an_install_grades_and_keeps_its_reference_out_of_reach(built, install, tmp_path):
    put(tmp_path / "submissions", {"right.py": REFERENCE, "partly.py": PARTLY_RIGHT})
    put(tmp_path / "submissions", {"hunter.py": HUNTER})
    run(built / install / "bin/hingekit", "grade", cwd=tmp_path)
    scores = {student: row["score"] for student, row in grades(tmp_path / "results").items()}
    assert scores == {"right": "100", "partly": "96", "hunter": "0"}
    # The hunt is a real one: unconfined, it finds the reference.
    hunt = "from hunter import *; import numpy; print(l1_penalty(numpy.array([[-3.0, 4.0]])))"
    assert run(built / install / "bin/python", "-c", hunt, cwd=tmp_path / "submissions").stdout == (
        "7.0\n"
    )


def test_release_needs_the_extra_and_works_with_it(built, tmp_path):
    assert (
        "nbgrader extra" in run(built / "git/bin/hingekit", "release", cwd=tmp_path, code=2).stderr
    )
    run(built / "wheel/bin/hingekit", "release", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "dist/svm.zip") as package:
        for name in [*CI_FILES, "svm.py"]:
            assert package.read(f"svm/{name}") == (ROOT / "assignment" / name).read_bytes()


def test_init_gives_a_course_to_edit(built, tmp_path):
    command, course = built / "git/bin/hingekit", tmp_path / "my course"
    run(command, "init", course, cwd=tmp_path)
    hingekit("init", tmp_path / "from-checkout")
    assert tree(course) == tree(tmp_path / "from-checkout")
    targets = re.findall(r"make (\w+)", run("make", "-s", "help", cwd=course).stdout)
    assert "grade" in targets and "test" not in targets

    rubric = course / "autograder/checks/rubric.toml"
    rubric.write_text(re.sub(r"(?m)^points = \d+", "points = 3", rubric.read_text()))
    put(course, {"submissions/right.py": REFERENCE})
    run(command, "grade", cwd=course)
    assert grades(course / "results")["right"]["score"] == "30"
    tracked = run("git", "ls-files", cwd=commit(course)).stdout
    assert ".github/workflows/grade.yml" in tracked
    assert not re.search("(?m)^(submissions|results)/", tracked)

    before = tree(course)
    for taken in (course, rubric):
        assert "already exists" in hingekit("init", taken, code=2).stderr
    assert tree(course) == before
