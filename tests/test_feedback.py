"""The sample class's feedback, frozen. To accept a change, run with FREEZE=1 and read the diff."""

import os
import re

import pytest

from tests.kit import REFERENCE, ROOT, grades, hingekit, put, result, tree

FROZEN = ROOT / "tests/feedback"
SAMPLE = ROOT / "solutions/sample_class"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    said = hingekit("grade", cwd=folder, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "sample class" in said.stdout
    imported = set(re.findall(r"(?m)\| +(\w+)$", said.stderr))
    assert "numpy" in imported
    assert not imported & {"nbgrader", "nbformat", "IPython", "traitlets", "jupyter_core"}
    return folder / "results"


@pytest.mark.parametrize("student", sorted(path.stem for path in SAMPLE.iterdir()))
def test_feedback_is_as_frozen(out, student):
    text = (out / "students" / student / "feedback.md").read_text()
    if os.environ.get("FREEZE"):
        put(FROZEN, {f"{student}.md": text})
    assert text == (FROZEN / f"{student}.md").read_text()


def test_the_files_follow_the_contract(out):
    row, stored = grades(out)["two-mistakes"], result(out, "two-mistakes")
    functions = re.findall(r"(?m)^def (\w+)", REFERENCE)
    assert list(row)[:14] == ["student", "status", "score", "max_score", *functions]
    assert (stored["format"], stored["status"], stored["max_score"]) == (1, "graded", 100)
    assert list(stored["exercises"]) == functions
    assert stored["score"] == int(row["score"]) == sum(int(row[name]) for name in functions)
    assert stored["exercises"]["svm_gradient"].keys() >= {
        "score",
        "max_score",
        "checks",
        "mistakes",
    }


def test_students_receive_no_reference_code_and_no_hidden_check(out):
    hidden = "".join(path.read_text() for path in (ROOT / "autograder/checks").glob("*.py"))
    bodies = "".join(re.findall(r"(?s)BEGIN SOLUTION(.*?)### END", REFERENCE))
    secret = re.findall(r"(?m)^ +(assert .{20,}|\w+ = .{20,})$", hidden + bodies)
    assert len(secret) > 50
    for student in grades(out):
        own = b"".join(data for name, data in tree(SAMPLE).items() if name.startswith(student))
        for name in ("feedback.md", "feedback.html", "result.json"):
            text = (out / "students" / student / name).read_text()
            assert [line for line in secret if line in text and line.encode() not in own] == []


def test_a_named_path_that_is_missing_is_an_error(tmp_path):
    assert "nowhere" in hingekit("grade", "nowhere", cwd=tmp_path, code=2).stderr
    assert tree(tmp_path) == {}


def test_the_readme_shows_real_feedback():
    shown = re.search(r"(?s)```text\n(.*?)```", (ROOT / "README.md").read_text())[1]
    assert shown in re.sub(r"## |```text\n|`", "", (FROZEN / "counts-correct-class.md").read_text())
