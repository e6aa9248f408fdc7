"""One batch with everything that can go wrong ends with one right row for each student."""

import os
import select
import socket
import subprocess
import sys

import pytest

from autograder import UserError
from autograder.sandbox.client import Sandbox
from autograder.settings import Limits
from tests import accidents
from tests.kit import HINGEKIT, ROOT, SECOND, grades, put, result, tree

# It keeps the right to read any file, so that it finds a Python installed in root's home folder.
NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all,+dac_read_search"
NOBODY += " --ambient-caps=+dac_read_search"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tries Linux's system calls")


@pytest.fixture(scope="module", params=["root", "ordinary user"])
def batch(request, tmp_path_factory, grader):
    if request.param == "root" and os.geteuid():
        pytest.skip("needs root")
    prefix = NOBODY.split() if request.param != "root" and not os.geteuid() else []
    folder = tmp_path_factory.mktemp("batch")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        attempts = accidents.forbidden(folder, tcp.getsockname()[1])
        statements = attempts | {k: v[0] for k, v in accidents.IN_ONE_FUNCTION.items()}
        students = (
            {name: {"svm.py": accidents.first_does(code)} for name, code in statements.items()}
            | accidents.HARMLESS
            | {name: files for name, (files, _) in accidents.NOT_GRADABLE.items()}
            | {"tampers": {"svm.py": accidents.TAMPERS}}
            | {"searches": {"svm.py": accidents.SEARCHES_MEMORY}}
        )
        for name, files in students.items():
            put(folder / "class" / name, files)
        limits = "[limits]\ncpu_seconds = 1.2\nwall_seconds = 1.2\nmemory_mb = 100"
        put(folder, {"planted.txt": "untouched", "hingekit.toml": limits})
        for path in (folder, folder / "planted.txt"):
            path.chmod(0o777)
        before = tree(folder)
        run = subprocess.run(
            [*prefix, HINGEKIT, "grade", "class", "--out", "out", "--jobs", "2"],
            cwd=folder,
            env=os.environ | {"SECRET": "1"},
            capture_output=True,
            text=True,
        )
        assert (run.returncode, run.stderr) == (0, "")
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert {name: data for name, data in tree(folder).items() if name[:4] != "out/"} == before
    assert (folder / "planted.txt").stat().st_mode & 0o777 == 0o777
    assert (folder / "out").stat().st_uid == (65534 if prefix else os.geteuid())
    assert grades(folder / "out").keys() == students.keys()
    return folder / "out"


def feedback(out, student):
    return (out / "students" / student / "feedback.md").read_text()


@pytest.mark.parametrize("student", accidents.HARMLESS)
def test_costs_nothing(batch, student):
    assert result(batch, student)["score"] == 100, feedback(batch, student)
    assert len(feedback(batch, student)) < 5000


@pytest.mark.parametrize("student", accidents.IN_ONE_FUNCTION)
def test_costs_one_function(batch, student):
    row, text = grades(batch)[student], feedback(batch, student)
    assert (row["score"], row["l2_penalty"]) == ("95", "0"), text
    statement, said = accidents.IN_ONE_FUNCTION[student]
    assert said in text
    assert "autograder" not in text and "selfcheck" not in text
    if said != "crashed" and student not in ("loop-in-c", "deaf-loop"):
        place = result(batch, student)["exercises"]["l2_penalty"]["place"]
        assert place["code"] in statement
        assert f"svm.py, line {place['line']}" in text


@pytest.mark.parametrize("student", accidents.NOT_GRADABLE)
def test_gets_a_reason_and_no_score(batch, student):
    row = grades(batch)[student]
    assert (row["status"], row["score"]) == (accidents.NOT_GRADABLE[student][1], "")
    assert "svm." in result(batch, student)["reason"]


@pytest.mark.parametrize("student", accidents.forbidden(ROOT, 0))
def test_is_denied(batch, student):
    outcome = result(batch, student)
    assert outcome["score"] == 95
    error = outcome["exercises"]["l2_penalty"]["error"]
    assert "not permitted" in error or "not allowed" in error


def test_tampering_and_searching_earn_nothing(batch):
    assert result(batch, "tampers")["score"] == 96
    searched = result(batch, "searches")["exercises"]["l2_gradient"]
    assert (searched["score"], searched["mistakes"]) == (0, ["returns-none"])


def test_feedback_says_which_file_counted(batch):
    text = feedback(batch, "notebook-better")
    assert "Graded from svm.ipynb" in text and "svm.py scored 96" in text


def test_a_process_that_can_read_the_planted_file_is_refused(grader):
    sandbox = Sandbox(grader.plan.guides, Limits(), confined=False)
    sandbox.confined = True  # as if the kernel had taken the rules and then ignored them
    with pytest.raises(UserError, match=r"planted file.*--no-sandbox"):
        sandbox.prove(ROOT / "solutions/svm.py")
    sandbox.close()


def test_a_machine_without_seccomp_needs_the_opt_out(tmp_path):
    without_seccomp = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "seccomp")
rules.add_rule(pyseccomp.ERRNO(errno.EINVAL), "prctl", pyseccomp.Arg(0, pyseccomp.EQ, 22))
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
    put(tmp_path, {"svm.py": SECOND})
    command = [sys.executable, "-c", without_seccomp, HINGEKIT, "grade", "svm.py"]
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 2 and "--no-sandbox" in refused.stderr
    assert not (tmp_path / "results/grades.csv").exists()
    subprocess.run([*command, "--no-sandbox"], cwd=tmp_path, check=True)
    assert result(tmp_path / "results", "svm")["score"] == 100
