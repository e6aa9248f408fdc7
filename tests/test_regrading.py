"""Grading again gives what a clean run gives, and a run that is cut short loses nothing."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil
import pytest

from autograder import UserError, settings
from autograder.course import BUNDLED, Course
from autograder.grading import grade_class
from autograder.output import output_to
from autograder.reports.feedback import student_files
from autograder.result import Result
from tests.kit import HINGEKIT, ROOT, copy_course, grades, hingekit, put, tree

COURSE = Course(BUNDLED)
RIGHT = "def l2_gradient(W):\n    return 2 * W\n"  # worth 5
WRONG = "def l2_gradient(W):\n    print('x' * 50)\n    return W\n"  # worth 1
LATE = '[late]\ndue = "2027-01-04"\ntimezone = "Europe/Paris"\npenalty_per_day = 1\n'
ZOE = "in/1-9 - Zoë - Jan 4, 2027 926 PM/svm.py"
KIM = "in/2-9 - 김민준 - Jan 6, 2027 926 AM/svm.py"
NEWCOMER = "in/3-9 - Élise - Jan 5, 2027 926 AM/svm.py"
MOVED = {"hingekit.toml": LATE.replace("01-04", "01-06")}


def grade(folder, out="results", **options):
    loaded = settings.load(folder / "hingekit.toml")
    return grade_class(folder / "in", folder / out, COURSE, loaded, **options)


def scores(folder):
    return {student: row["score"] for student, row in grades(folder / "results").items()}


def change(folder, files):
    for name, text in files.items():
        shutil.rmtree((folder / name).parent) if text is None else put(folder, {name: text})


def assert_as_if_clean(folder):
    grade(folder, "clean")
    assert tree(folder / "results") == tree(folder / "clean")
    assert sorted(os.listdir(folder / "results/students")) == list(scores(folder))  # noqa: PTH208


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = put(tmp_path_factory.mktemp("week"), {ZOE: WRONG, KIM: RIGHT, "hingekit.toml": LATE})
    grade(folder)
    assert scores(folder) == {"1": "1", "2": "3"}
    return folder


@pytest.fixture
def week(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "week")


@pytest.mark.parametrize(
    ("files", "student", "expected"),
    [
        ({NEWCOMER: RIGHT, KIM: None}, None, {"1": "1", "3": "4"}),
        (MOVED, None, {"1": "1", "2": "5"}),
        ({"hingekit.toml": LATE + "[limits]\noutput_chars = 9"}, None, {"1": "1", "2": "3"}),
        ({ZOE: RIGHT, **MOVED}, "1", {"1": "5", "2": "5"}),
        (
            {NEWCOMER: RIGHT, "adjustments.csv": "id,score\n1,7"},
            "3",
            {"1": "7", "2": "3", "3": "4"},
        ),
    ],
    ids=["one comes, one goes", "deadline", "limits", "one student", "one newcomer"],
)
def test_a_regrade_equals_a_clean_run(week, files, student, expected):
    before = tree(week / "results")
    change(week, files)
    grade(week, student=student)
    assert scores(week) == expected
    assert tree(week / "results") != before
    assert_as_if_clean(week)


def test_a_changed_rubric(week):
    rubric = copy_course(week) / "autograder/checks/rubric.toml"
    text = rubric.read_text().replace("[l2_gradient]\npoints = 5", "[l2_gradient]\npoints = 25")
    put(week, {rubric: text, "hingekit.toml": LATE})
    assert "checks, points" in hingekit("grade", "in", "--student", 1, cwd=week, code=2).stderr
    hingekit("grade", "in", "--jobs", 1, cwd=week)
    hingekit("grade", "in", "--jobs", 2, "--out", "clean", cwd=week)
    assert scores(week)["2"] == "23"
    assert tree(week / "results") == tree(week / "clean")


def test_one_student_is_regraded_without_touching_the_others(week):
    other = week / "results/students/2/result.json"
    inode = other.stat().st_ino
    grade(put(week, {ZOE: RIGHT}), student="1")
    assert (scores(week), other.stat().st_ino) == ({"1": "5", "2": "3"}, inode)


@pytest.mark.parametrize(
    ("files", "student", "message"),
    [
        ({KIM: RIGHT.replace("2 *", "3 *")}, "1", "2 has other files"),
        ({KIM: None}, "1", "2 is no longer among"),
        ({NEWCOMER: RIGHT}, "1", "3 has no result"),
        ({"hingekit.toml": LATE + "[limits]\ncpu_seconds = 1"}, "1", "points and limits"),
        ({"results/students/2/result.json": "{}"}, "1", "edited or removed"),
        ({}, "4", '0 students have the id "4"'),
    ],
)
def test_one_student_is_not_regraded_beside_stale_results(week, files, student, message):
    change(week, files)
    before = tree(week)
    with pytest.raises(UserError, match=message):
        grade(week, student=student)
    assert tree(week) == before


def test_other_peoples_files_survive(week):
    out = week / "results"
    theirs = {"notes.txt": b"a", "students/list.txt": b"b", "students/2/appeal/mail.txt": b"c"}
    put(out, theirs | {"grades.csv": "edited", "students/1/feedback.md": "edited too"})
    (out / "students/1/link").symlink_to(week / "in")
    (out / "students/1/empty").mkdir()
    change(week, {KIM: None})
    assert sum(".kept-1." in note for note in grade(week).notes) == 2
    grade(week)
    kept = {"grades.kept-1.csv": b"edited", "students/1/feedback.kept-1.md": b"edited too"}
    grade(week, "clean")
    assert tree(out) == tree(week / "clean") | theirs | kept
    assert (out / "students/1/link").is_symlink() and (out / "students/1/empty").is_dir()


@pytest.mark.parametrize(
    ("out", "files"),
    [
        ("mine", {"mine/grades.csv": "last year"}),
        ("mine", {"mine/students/a.txt": ""}),
        ("results", {"results/.hingekit.json": "damaged"}),
        ("in", {}),
    ],
)
def test_a_folder_that_is_not_known_to_be_ours_is_refused(week, out, files):
    before = tree(put(week, files))
    with pytest.raises(UserError, match="folder"):
        grade(week, out)
    assert tree(week) == before


def test_submissions_are_never_modified(week):
    def state():
        return tree(week / "in"), {p: p.stat().st_mtime_ns for p in (week / "in").rglob("*")}

    path = week / ZOE
    put(week, {ZOE: f"def l2_gradient(W):\n    open({str(path)!r}, 'w')\n    return 2 * W\n"})
    before = state()
    grade(week)
    assert state() == before


def test_results_inside_the_submissions_are_not_a_student(week):
    for _ in range(2):
        assert [result.student for result in grade(week, "in/results").results] == ["1", "2"]


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("jobs", "stop", "code"),
    [
        (1, lambda run: os.killpg(run.pid, signal.SIGINT), 130),
        (2, lambda run: os.killpg(run.pid, signal.SIGINT), 130),
        (2, lambda run: run.children()[0].kill(), 3),
        (2, lambda run: run.kill(), -signal.SIGKILL),
    ],
    ids=["Ctrl-C", "Ctrl-C with workers", "killed worker", "killed grader"],
)
def test_a_run_that_is_stopped_leaves_the_results_and_no_process(week, jobs, stop, code):
    before = tree(week / "results")
    sleeps = "import time\ndef l2_gradient(W):\n    time.sleep(600)\n"
    put(week, {ZOE: RIGHT, KIM: sleeps, "hingekit.toml": "[limits]\nwall_seconds = 600"})
    command = [HINGEKIT, "grade", "in", "--jobs", str(jobs)]
    with psutil.Popen(command, cwd=week, stderr=subprocess.PIPE, start_new_session=True) as run:
        try:
            # Zoë's new result is written, and the other student's code is running.
            until(lambda: any(week.glob("results/.hingekit-new/students/1/code.html")))
            until(lambda: len(run.children(recursive=True)) >= (5 if jobs > 1 else 2))
            family = run.children(recursive=True)
            stop(run)
            errors = run.communicate(timeout=120)[1].decode()
        finally:
            if running(run):
                run.kill()
    assert run.returncode == code and "Traceback" not in errors
    until(lambda: not any(map(running, family)))
    if code < 0:  # it had no chance to tidy up, so the next run does
        grade(put(week, {ZOE: WRONG, KIM: RIGHT, "hingekit.toml": LATE}))
    assert tree(week / "results") == before


@pytest.mark.parametrize("too_large", ["students/1/result.json", "report.html"])
def test_a_full_disk_leaves_the_results(week, too_large):
    """A limit on file size fails a write half-way, as a full disk does, and needs no root."""
    before = tree(week / "results")
    limit = len(before[too_large]) - 1000
    run = hingekit(
        *("grade", "in", "--jobs", 2),
        cwd=put(week, MOVED),
        code=3,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "File too large" in run.stderr and "Traceback" not in run.stderr
    assert tree(week / "results") == before


@pytest.mark.parametrize("renames", range(8))
def test_a_swap_that_is_cut_off_is_finished_by_the_next_run(tmp_path, monkeypatch, renames):
    def run(files):
        with output_to(tmp_path, ["a", "b", "c"]) as output:
            output.add(files)
            output.commit(["a", "b", "c"])

    def failing(source, target):
        if next(left) <= 0:
            raise OSError("No space left on device")
        return rename(source, target)

    run({"a/1": b"old", "b": b"old", "c": b"old"})
    put(tmp_path, {"a/theirs": b"kept"})
    rename, left = Path.rename, iter(range(renames, -1, -1))
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Path, "rename", failing)
        run({"a/1": b"new", "b": b"new"})
    with output_to(tmp_path, []) as output:
        found = {name: output.as_written(name) for name in output.earlier}
    old = dict.fromkeys(["a/1", "b", "c"], b"old")
    assert found == ({"a/1": b"new", "b": b"new"} if renames else old)
    assert tree(tmp_path).keys() == {*found, "a/theirs", ".hingekit.json"}


def test_two_runs_cannot_share_an_output_folder(week):
    with output_to(week / "results", []), pytest.raises(UserError, match="Another hingekit"):
        grade(week)


def test_a_result_of_format_1_still_opens_whole():
    """The file is one that hingekit wrote. Never regenerate it: add one for each new format."""

    def within(old, new):
        if isinstance(old, dict):
            return all(within(value, new[key]) for key, value in old.items())
        return old == new or (
            isinstance(old, list) and len(old) == len(new) and all(map(within, old, new))
        )

    data = (ROOT / "tests/data/result-format-1.json").read_bytes()
    result = msgspec.json.decode(data, type=Result)
    files = student_files(result, None)
    assert within(json.loads(data), json.loads(files["students/5512/result.json"]))
    assert (result.format, result.score, result.mistakes) == (1, 83.5, ["factor-2-missing"])
    assert b"Found a typo" in files["students/5512/feedback.md"]
