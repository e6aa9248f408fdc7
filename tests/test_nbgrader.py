"""A real nbgrader course, driven by its own commands from the source to the exported grades."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from nbgrader.api import Gradebook
from nbgrader.apps.api import NbGraderAPI

from autograder import UserError
from autograder.collect import one_student
from autograder.course import Course
from autograder.nbgrader_course import course_directory, install
from autograder.nbgrader_gradebook import NbgraderGradebook
from autograder.settings import Limits
from tests.kit import PARTLY_RIGHT, REFERENCE, ROOT, grades, hingekit, notebook, put, result, tree
from tests.student import filled_in, package

CONFIG = """\
c.CourseDirectory.course_id = "example"
c.Exchange.root = {exchange!r}
c.Exchange.cache = {cache!r}
"""
OTHER = {"grade": True, "solution": False, "locked": True, "schema_version": 3}
SCORES = {"right": 100, "partly": 96, "untouched": 0, "messy": 100, "in-file": 96}


def nbgrader(*args, cwd, code=0):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        ["nbgrader", *args],
        cwd=cwd,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert run.returncode == code, run.stdout + run.stderr
    return run.stdout + run.stderr


def exported(course):
    nbgrader("export", cwd=course)
    with (course / "grades.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == "svm"]
    return {row["student_id"]: float(row["score"]) for row in rows}


def gradebook(course):
    return Gradebook(f"sqlite:///{course}/gradebook.db", "example")


def messy(handout, trace):
    """Right, with a copied cell, a deleted check, a warning, and code that must never run."""
    warns = REFERENCE.replace("    slopes = 2 * W", "    np.log(-np.ones(1))\n    slopes = 2 * W")
    work = json.loads(filled_in(handout, warns, f"open({str(trace)!r}, 'w')"))
    marked = [cell for cell in work["cells"] if "nbgrader" in cell["metadata"]]
    work["cells"].remove(marked[3])
    markup = {"cell_type": "markdown", "id": "x", "metadata": {}, "source": "<b id=bold>hi</b>"}
    work["cells"] += [marked[0], marked[1], markup]
    return json.dumps(work)


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    """One student goes through the exchange. The rest are copies, as ids come from the login."""
    top = tmp_path_factory.mktemp("nbgrader")
    course, home = top / "course", top / "home"
    config = CONFIG.format(exchange=str(top / "exchange"), cache=str(top / "cache"))
    for folder in (course, home):
        put(folder, {"nbgrader_config.py": config})
    (top / "exchange").mkdir()
    hingekit("nbgrader", course)
    nbgrader("generate_assignment", "svm", cwd=course)
    nbgrader("release_assignment", "svm", cwd=course)
    nbgrader("fetch_assignment", "svm", cwd=home)
    shutil.copytree(home / "svm", top / "fetched")
    handout = (home / "svm/svm.ipynb").read_text()
    put(home, {"svm/svm.ipynb": filled_in(handout, REFERENCE)})
    nbgrader("submit", "svm", cwd=home)
    nbgrader("collect", "svm", cwd=course)

    (login,) = (course / "submitted").iterdir()
    right = login.rename(login.with_name("right"))
    trace = top / "ran-unconfined"
    planted = f"open({str(trace)!r}, 'w')"
    others = {
        "partly": {"svm.ipynb": filled_in(handout, PARTLY_RIGHT)},
        "untouched": {"svm.ipynb": handout},
        "messy": {"svm.ipynb": messy(handout, trace), "ipykernel_launcher.py": planted},
        "in-file": {"svm.ipynb": handout, "svm.py": PARTLY_RIGHT},
    }
    for student, files in others.items():
        put(shutil.copytree(right, right.with_name(student)) / "svm", files)
    return course


@pytest.fixture
def course(collected, tmp_path):
    """A copy, which also shows that a course can be moved."""
    return shutil.copytree(collected, tmp_path / "course")


def test_students_fetch_the_same_package_as_the_release(collected):
    assert tree(collected.parent / "fetched") == package()


def test_validate_passes_the_source_and_fails_the_stubs(course):
    assert "Success!" in nbgrader("validate", "source/svm/svm.ipynb", cwd=course)
    report = nbgrader("validate", "release/svm/svm.ipynb", cwd=course)
    assert "FAILED ON 10 CELL(S)" in report
    assert "not started" in report


def test_autograde_gives_our_scores_and_runs_nothing_unconfined(collected, course, tmp_path):
    put(course, {"submitted/empty/svm/svm.ipynb": notebook("x = 1")})
    log = nbgrader("autograde", "svm", cwd=course, code=1)
    assert "for student 'empty'" in log
    assert log.count("hingekit: No function is started") == 1
    assert "No svm.py or svm.ipynb was found" in log
    assert exported(course) == SCORES | {"empty": 0}
    assert not (collected.parent / "ran-unconfined").exists()

    hingekit("grade", course / "submitted", "--out", tmp_path / "out")
    ours = grades(tmp_path / "out")
    with gradebook(course) as book:
        assert book.find_submission("svm", "empty").needs_manual_grade
        for student in SCORES:
            for grade in book.find_submission_notebook("svm", "svm", student).grades:
                assert grade.score == float(ours[student][grade.name.removeprefix("check_")])
                assert not grade.needs_manual_grade

    assert "1 / 5" in (course / "autograded/partly/svm/svm.ipynb").read_text()
    assert "id=bold" not in (course / "autograded/messy/svm/svm.ipynb").read_text()
    assert (course / "autograded/in-file/svm/svm.py").read_text() == PARTLY_RIGHT


def test_other_assignments_are_still_executed(course):
    cells = [
        {"cell_type": "code", "source": code, "outputs": [], "execution_count": None}
        | {"metadata": {"nbgrader": OTHER | {"grade_id": name, "points": points}}}
        for name, code, points in [("passes", "assert True", 2), ("fails", "assert False", 5)]
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    text = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": kernel, "cells": cells})
    put(course, {"source/other/a.ipynb": text, "submitted/right/other/a.ipynb": text})
    nbgrader("generate_assignment", "other", cwd=course)
    nbgrader("autograde", "other", cwd=course)
    with gradebook(course) as book:
        assert book.find_submission("other", "right").score == 2


def test_autograde_without_the_hook_gives_no_score(course):
    put(course, {"nbgrader_config.py": 'c.CourseDirectory.course_id = "example"'})
    log = nbgrader("autograde", "svm", "--student", "untouched", cwd=course, code=1)
    assert "in the folder with nbgrader_config.py" in log
    with gradebook(course) as book:
        marked = book.find_submission_notebook("svm", "svm", "untouched")
        assert {grade.auto_score for grade in marked.grades} == {None}


def test_grade_fills_the_gradebook_and_keeps_manual_scores(course, tmp_path):
    grade = ["grade", course / "submitted", "--out", tmp_path / "out", "--nbgrader", course]
    assert hingekit(*grade).stderr == ""
    assert result(tmp_path / "out", "right")["flags"] == []  # our own cells must raise none
    nbgrader("generate_feedback", "svm", "--student", "partly", cwd=course)
    assert "1 / 5" in (course / "feedback/partly/svm/svm.html").read_text()
    nbgrader("release_feedback", "svm", cwd=course)
    formgrader = NbGraderAPI(course_directory(course))
    assert formgrader.get_autograded_students("svm") == set(SCORES)
    assert {row["student"]: row["score"] for row in formgrader.get_submissions("svm")} == SCORES
    assert "return W\\n" not in (course / "autograded/right/svm/svm.ipynb").read_text()
    assert 'return W"' in (course / "autograded/in-file/svm/svm.ipynb").read_text()

    with gradebook(course) as book:
        book.find_grade("check_l2_gradient", "svm", "svm", "partly").manual_score = 3
        book.find_comment("l2_gradient", "svm", "svm", "partly").manual_comment = "Close."
        book.db.commit()
    put(course, {"submitted/right/svm/svm.ipynb": "{", "submitted/right/svm/svm.py": ""})
    put(
        tmp_path, {"hingekit.toml": "", "adjustments.csv": "id,adjustment\nin-file,-6\nuntouched,7"}
    )
    hingekit(*grade, "--settings", tmp_path / "hingekit.toml")
    assert exported(course) == SCORES | {"partly": 98, "right": 0, "in-file": 90, "untouched": 7}
    with gradebook(course) as book:
        assert book.find_comment("l2_gradient", "svm", "svm", "partly").comment == "Close."
        assert book.find_submission("svm", "right").needs_manual_grade


def test_other_points_in_nbgrader_are_an_error(course, grader):
    with gradebook(course) as book:
        book.update_or_create_grade_cell("check_hinge_loss", "svm", "svm", max_score=12)
    graded, _ = grader.grade(one_student(course / "submitted/right").submissions[0])
    with pytest.raises(UserError, match=r"not those of rubric\.toml"):
        NbgraderGradebook(course, "svm").write([graded])
    with gradebook(course) as book:
        assert book.assignment_submissions("svm") == []


def test_the_assignment_must_be_generated_before_grading(tmp_path):
    with pytest.raises(UserError, match="nbgrader generate_assignment svm"):
        NbgraderGradebook(tmp_path, "svm")
    assert list(tmp_path.iterdir()) == []


def test_installing_again_sets_edits_aside(course):
    before = tree(course)
    put(course, {"source/svm/my answers.py": REFERENCE})
    install(Course(ROOT), Limits(), course, ROOT / "hingekit.toml")
    after = tree(course)
    assert after["svm.kept-1/my answers.py"] == REFERENCE.encode()
    assert {name: data for name, data in after.items() if "kept" not in name} == before
