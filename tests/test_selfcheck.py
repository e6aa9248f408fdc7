"""The student package, used as its README says, where hingekit is not installed.

tests/test_release.py shows that this package is the zip's, byte for byte.
"""

import json
import re
import subprocess
import sys

import pytest

from autograder.output import zipped
from tests.kit import PARTLY_RIGHT, REFERENCE, ROOT, STUBS, notebook, put
from tests.student import executed, filled_in, fresh_environment, package, printed, selfcheck

PACKAGE = package()
HANDOUT = PACKAGE["svm.ipynb"].decode()
SET_UP = next(
    "".join(cell["source"]) for cell in json.loads(HANDOUT)["cells"] if cell["cell_type"] == "code"
)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    requirements = [*PACKAGE["requirements.txt"].decode().split(), "ipykernel"]
    python = fresh_environment(tmp_path_factory.mktemp("environment"), requirements)
    assert subprocess.run([python, "-Ic", "import autograder"], capture_output=True).returncode
    return python


@pytest.fixture
def folder(tmp_path):
    return put(tmp_path / "my course (é)" / "svm", PACKAGE)


def test_stubs_fail_kindly(folder, python):
    report = selfcheck(folder, code=1, python=python)
    assert "No work yet" in report
    assert report.count("not started") == 10
    assert len(report.splitlines()) < 20


@pytest.mark.parametrize("file", ["svm.py", "svm.ipynb"])
def test_the_reference_passes_in_either_file(folder, python, file):
    work = REFERENCE if file == "svm.py" else filled_in(HANDOUT, REFERENCE)
    put(folder, {file: "\ufeff" + work.replace("\n", "\r\n")})  # as Notepad saves it
    report = selfcheck(folder, code=0, python=python)
    assert f"Checking {file}." in report
    assert "10 of 10 functions pass." in report


def test_one_function_in_the_better_of_two_files(folder, python):
    worse = STUBS.replace("raise NotImplementedError()", "return 0")
    put(folder, {"svm.py": worse, "svm.ipynb": filled_in(HANDOUT, PARTLY_RIGHT)})
    report = selfcheck(folder, "--only", "l2_gradient", code=1, python=python)
    assert "Checking svm.ipynb, the better one." in report
    assert re.findall(r"(?m)^(\w+) +(ok|WRONG)$", report) == [("l2_gradient", "WRONG")]
    assert "Try it:   l2_gradient(" in report


def test_damaged_files_are_named(folder, python):
    put(folder, {"svm.py": REFERENCE, "svm.ipynb": HANDOUT[:999], "notes.py": '{"a": 1}'})
    report = selfcheck(folder, "--only", "l1_penalty", code=0, python=python)
    assert "Could not read svm.ipynb: the notebook is cut off" in report
    (folder / "svm.py").unlink()
    assert "Traceback" not in selfcheck(folder, code=4, python=python)


def test_accidents_cost_only_their_own_function(folder, python):
    put(folder, {"svm.py": (ROOT / "solutions/sample_class/accidents.py").read_text()})
    report = selfcheck(folder, code=1, python=python)
    for message in ("SyntaxError: expected ':'", "np.sqaure", "still running", "5 of 10"):
        assert message in report
    assert "selfcheck/" not in report


def test_the_self_check_names_the_same_mistakes_as_the_grader():
    command = [sys.executable, "-m", "tests.agreement", "31"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_solved_notebook_learns_the_digits(folder, python):
    cells = executed(filled_in(HANDOUT, REFERENCE), folder, python)
    outputs, text = [output for cell in cells for output in cell.outputs], printed(*cells)
    assert float(re.search(r"Held-out accuracy: ([\d.]+)%", text)[1]) >= 95
    assert text.endswith("10 of 10 functions pass.\n")
    assert not [output for output in outputs if output.get("name") == "stderr"]
    pictures = sum("image/png" in output.get("data", {}) for output in outputs)
    assert pictures == sum(cell.source.count("figures.") for cell in cells)
    # The handout's answers quote these.
    assert "Best reg: 0.001" in text
    assert re.search(r"L1, soft +(5[6-9]|6[0-4])% of weights", text)


def test_the_unsolved_notebook_says_what_is_missing(folder, python):
    cells = executed(HANDOUT, folder, python)
    for cell in cells:
        if "if ready(" in cell.source:
            assert printed(cell).startswith("This cell needs ")
        elif cell.source.startswith("check("):
            assert "not started" in printed(cell)


def test_a_session_in_the_notebook(folder, python):
    define, stub = "def l2_gradient(W):\n    ", "raise NotImplementedError()"
    save = "Path('svm.py').write_text({!r})".format
    steps = [
        (f"{define}return 2 * W\n    {stub}", "l2_gradient           ok"),
        (f"{define}{stub}\n    return 2 * W", "still reaches a `raise NotImplementedError()`"),
        (f"{define}return W", "exactly 0.5 times"),
        (f"{define}return 2 * w", "line 2\n      return 2 * w\n  NameError"),
        (f"{define}while True: pass", "still running"),
        (
            f"import scipy\ndef two(): return scipy.e\n{define}return two()",
            "scipy is not available",
        ),
        (f"{define}from scipy import e\n    return e", "scipy is not available"),
        (f"%%time\n{define}return W + W", "l2_gradient           ok"),
        (f"{define}{stub}", "not started"),
        (save(PARTLY_RIGHT), "exactly 0.5 times"),
        (save(REFERENCE), "l2_gradient           ok"),
    ]
    sources = [source for step, _ in steps for source in (step, "check('l2_gradient')")]
    experiment = "if ready('l1_penalty'): print(l1_penalty(np.array([[-3.0]])))"
    ending = [experiment, f"{define}return 2 * W", "check()"]
    cells = executed(notebook(SET_UP, *sources, *ending), folder, python)
    for (step, message), cell in zip(steps, cells[2:-3:2], strict=True):
        assert message in printed(cell), step
    assert printed(cells[-3]) == "3.0\n"
    assert "Your work is split" in printed(cells[-1])


def test_on_colab_the_first_cell_asks_for_the_zip(tmp_path, python):
    """Colab's upload box and pip are mocks."""
    colab = "class files:\n    upload = lambda: {'svm (1).zip': b''}"
    archive = zipped({f"svm/{name}": data for name, data in PACKAGE.items()})
    put(tmp_path, {"google/colab.py": colab, "pip.py": "", "svm (1).zip": archive})
    solve = "def l2_gradient(W): return 2 * W"
    text = notebook(SET_UP, solve, "check('l2_gradient')")
    assert printed(executed(text, tmp_path, python)[-1]) == "l2_gradient           ok\n"


def test_a_notebook_without_its_folder_says_so(tmp_path, python):
    run = subprocess.run([python, "-c", SET_UP], cwd=tmp_path, capture_output=True, text=True)
    assert "FileNotFoundError: Unpack all of svm.zip" in run.stderr
