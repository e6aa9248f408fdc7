"""Whatever a file holds or a child says, the batch goes on and no points are earned."""

import json
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.collect import Submission
from autograder.files import in_folder
from autograder.reports.feedback import student_files
from autograder.result import Result, Student
from autograder.sandbox.messages import Answered, CallsHelper, NeedsModule, Parsed, framed
from autograder.sandbox.session import Run
from selfcheck.calls import Answer
from selfcheck.verdict import Place
from tests.accidents import zipped
from tests.kit import PARTLY_RIGHT, SECOND, STUBS, grades, notebook, put

PIECES = [
    *("def l2_gradient(W):", "def hinge_loss(", "l2_penalty = lambda", "class A:", "@", "return"),
    *(
        "\n",
        "\n    ",
        "\n\t",
        "\r",
        "\f",
        "\0",
        "\\",
        " ",
        "#",
        '"""',
        "'",
        "(",
        ")",
        "[",
        ":",
        "=",
    ),
    *("if W:", "else:", "try:", "except:", "import ", "from . import *", "global W", "break"),
    *(
        "%",
        "%%time",
        "!ls",
        "W",
        "np",
        "0",
        "1e999",
        "yield",
        "await ",
        "\ud800",
        "é",
        "\\N{EM DASH}",
        "\u2028",
    ),
    *("from __future__ import annotations", "nonlocal W", "del W", "*", "# %%", "f'{", "print"),
]
code = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
anything = st.recursive(
    st.none() | st.integers() | code,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["cells", "source", "cell_type"]), inner | st.just("code")
        )
    ),
    max_leaves=8,
)


@st.composite
def damaged(draw, data):
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.integers(0, 40)) :]


@pytest.fixture(scope="module")
def hand_in(grader, tmp_path_factory):
    def hand_in(files):
        folder = put(tmp_path_factory.mktemp("student"), files)
        result, source = grader.grade(Submission(Student(student="s"), list(in_folder(folder))))
        assert student_files(result, source)
        assert (result.status == "graded") == (not result.reason) == (result.raw_score is not None)
        return result

    return hand_in


@given(code | st.lists(code, max_size=4).map(lambda cells: notebook(*cells)))
def test_scraps_of_code(hand_in, text):
    assert not hand_in({"svm.py": text.encode(errors="surrogatepass")}).raw_score


@given(st.binary() | anything.map(lambda cells: json.dumps({"cells": cells})))
def test_other_contents(hand_in, content):
    assert not hand_in({"svm.ipynb": content}).raw_score


@given(damaged(zipped({"svm.py": STUBS[-600:], "inner.zip": zipped({"é.py": "x"})})))
def test_damaged_zips(hand_in, data):
    assert not hand_in({"svm.zip": data}).raw_score


@settings(max_examples=60)
@given(code)
def test_a_cell_of_scraps_costs_the_other_functions_nothing(hand_in, scraps):
    work = "import numpy as np\ndef l1_penalty(W):\n    return np.abs(W).sum()"
    result = hand_in({"svm.ipynb": notebook(scraps, work, "x = 1", scraps)})
    assert result.exercises["l1_penalty"].score == 5


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        ({"a.zip": zipped({"svm.py": SECOND + " " * 60_000_000})}, "file_mb"),
        ({"svm.py": SECOND + "#" * 1_000_000}, "code_kb"),
        ({"a.zip": zipped({f"{n}.png": "" for n in range(20_001)})}, "archive_files"),
        ({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": ""})})})}, "archive_depth"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused_by_its_name(hand_in, files, limit):
    result = hand_in(files)
    assert result.status == "too-large" and f"limits.{limit}" in result.reason


def test_archives_write_nothing_and_links_are_not_followed(grader, tmp_path):
    folder = put(tmp_path / "s", {"a.zip": zipped({"../../escaped.py": PARTLY_RIGHT})})
    (folder / "svm.py").symlink_to(grader.course.reference)
    result, _ = grader.grade(Submission(Student(student="s"), list(in_folder(folder))))
    assert result.raw_score == 96 and "link" in result.other_files["svm.py"]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.zip", "s", "svm.py"]


text = st.text(max_size=12) | st.just("None")
number = st.integers(-(2**63), 2**63 - 1) | st.integers(-2, 4)
parts = st.tuples(
    st.none() | st.lists(number, max_size=3).map(tuple), st.lists(st.floats(), max_size=6)
)
answers = st.builds(
    Answer,
    st.lists(parts, max_size=4),
    text,
    st.none() | st.builds(Place, text, number, number, text),
    *(number, number, number, text),
)


@given(st.sampled_from(["l2_penalty", "svm_gradient", "svm_objective"]), st.data())
def test_made_up_answers_earn_nothing(grader, name, data):
    judge = grader.judges[name]
    some = data.draw(st.lists(answers, min_size=1, max_size=3))
    verdict = judge.verdict(Run([some[i % len(some)] for i in range(len(judge.guide.calls))]))
    assert verdict.score == 0
    result = Result(student="s", status="graded", max_score=100, exercises={name: verdict})
    assert student_files(result, None)


@given(st.sampled_from(["l2_penalty", "svm_gradient", "svm_objective"]), answers, st.data())
def test_one_made_up_answer_among_right_ones_is_judged(grader, name, answer, data):
    judge = grader.judges[name]
    given = list(judge.guide.expected)
    given[data.draw(st.integers(0, len(given) - 1))] = answer
    verdict = judge.verdict(Run(given))
    assert (verdict.score == verdict.max_score) == (not verdict.advice)


messages = st.one_of(
    st.builds(Answered, st.lists(answers, max_size=2)),
    st.builds(Parsed, st.dictionaries(text, st.lists(text))),
    st.builds(NeedsModule, text | st.sampled_from(["antigravity", "solutions.svm", "autograder"])),
    st.builds(CallsHelper, st.just("l2_gradient") | text, st.lists(text), st.just({})),
).map(msgspec.msgpack.encode)
frames = messages | messages.flatmap(damaged) | st.just(b"\x91" * 5000)


@settings(max_examples=60)
@given(st.lists(frames.map(framed) | st.binary(), max_size=3).map(b"".join))
def test_forged_replies_cost_their_own_function_and_earn_nothing(verdicts, data):
    forger = f"""
def l2_gradient(W):
    import ctypes
    for descriptor in range(3, 20):
        ctypes.CDLL(None).write(descriptor, {data!r}, {len(data)})
    ctypes.CDLL(None)._exit(0)
def l2_penalty(W):
    return (W * W).sum()
"""
    scores = {name: verdict.score for name, verdict in verdicts(forger).items() if verdict.score}
    assert scores == {"l2_penalty": 5}


def test_code_that_reaches_for_the_measurements_is_flagged(hand_in):
    result = hand_in({"svm.py": SECOND + "def off():\n    sys.settrace(None)"})
    assert result.raw_score == 100 and "settrace" in result.attention[0]


def test_a_fault_in_the_grader_is_loud_and_never_a_zero(tmp_path):
    faulty = """
import sys
from autograder import cli, judge
verdict = judge.Judge.verdict
judge.Judge.verdict = lambda self, run: verdict(self, run) if run else 1 / 0
sys.exit(cli.main())
"""
    put(tmp_path / "submissions", {"fine.py": SECOND, "unlucky.py": STUBS})
    command = [sys.executable, "-c", faulty, "grade", "--jobs", "1"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 3 and "ZeroDivisionError" in run.stderr
    rows = [(row["status"], row["score"]) for row in grades(tmp_path / "results").values()]
    assert rows == [("graded", "100"), ("grader-error", "")]
