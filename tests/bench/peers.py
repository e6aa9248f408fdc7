"""The alternatives, running our own checks. Each gives its mean seconds per submission.

Doubts go the peers' way: they get the functions without the handout around them, start with warm
caches, load no other pytest plugin, and neither confine the code nor name mistakes.
"""

import csv
import json
import os
import re
import shutil
from functools import cache
from pathlib import Path
from statistics import mean

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from tests.bench.classes import NAMES
from tests.bench.harness import BIN, verify
from tests.kit import REFERENCE, ROOT, put

OTTER = (found := shutil.which(os.environ.get("OTTER", "otter"))) and Path(found).resolve()
ENV = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONPATH": ROOT / "assignment",
}
INI = "[pytest]\nmarkers = check\naddopts = -q --tb=line -p no:cacheprovider\n"
# One pytest session serves all ten tests, as ten sessions would be slower.
TEST = """\
import json, pathlib, pytest
if "passed" not in env:
    pytest.main([{checks!r}], plugins=[type("Notebook", (), dict(work=env))()])
    env["passed"] = json.loads(pathlib.Path("passed.json").read_text())
assert env["passed"][{name!r}]
"""


@cache
def _checks(bench):
    folder = put(bench.folder(), {"pytest.ini": INI, "reference.py": REFERENCE})
    for checks in ("assignment/checks", "autograder/checks"):
        shutil.copytree(ROOT / checks, folder, dirs_exist_ok=True)
    shutil.copy(Path(__file__).with_name("peer_conftest.py"), folder / "conftest.py")
    env = ENV | {"WORK": folder / "reference.py", "HYPOTHESIS_STORAGE_DIRECTORY": folder / "kept"}
    bench.run(BIN / "pytest", cwd=folder, env=env)
    return folder, env


def examples(bench):
    checks, env = _checks(bench)
    statistics = "-p", "_hypothesis_pytestplugin", "--hypothesis-show-statistics"
    _, printed = bench.run(BIN / "pytest", *statistics, cwd=checks, env=env)
    return sum(map(int, re.findall(r"(\d+) passing", printed)))


def pytest(bench, students, shrink="off"):
    checks, env = _checks(bench)
    times, passed = [], {}
    for name, student in students.items():
        folder = put(bench.folder(), {"svm.py": student.code})
        env = env | {"WORK": "svm.py", "SHRINK": shrink}
        times.append(bench.run(BIN / "pytest", checks, cwd=folder, env=env, codes=(0, 1))[0])
        functions = json.loads((folder / "passed.json").read_bytes())
        passed[name] = all(functions[function] for function in NAMES)
    verify("pytest", students, passed)
    return mean(times)


def _notebook(*cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(new_notebook(cells=list(cells), metadata={"kernelspec": kernel}))


def _cell(source, grade_id, **kind):
    plain = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": plain | kind | {"grade_id": grade_id}})


def nbgrader(bench, students):
    checks, env = _checks(bench)
    tests = [
        _cell(
            f"env = globals()\n{TEST.format(checks=str(checks), name=name)}",
            name,
            grade=True,
            locked=True,
            points=10,
        )
        for name in NAMES
    ]
    source = _notebook(_cell(REFERENCE, "work", solution=True), *tests)
    course = put(bench.folder(), {"source/svm/svm.ipynb": source})
    bench.run(BIN / "nbgrader", "generate_assignment", "svm", cwd=course)
    notebook = nbformat.read(course / "release/svm/svm.ipynb", 4)
    for name, student in students.items():
        notebook.cells[0].source = student.code
        put(course, {f"submitted/{name}/svm/svm.ipynb": nbformat.writes(notebook)})
    patient = "--Execute.timeout=600"
    seconds, _ = bench.run(BIN / "nbgrader", "autograde", "svm", patient, cwd=course, env=env)
    verify("nbgrader", students, nbgrader_full_marks(bench, course))
    return seconds / len(students)


def nbgrader_full_marks(bench, course):
    bench.run(BIN / "nbgrader", "export", cwd=course)
    with (course / "grades.csv").open() as file:
        return {row["student_id"]: float(row["score"]) == 100 for row in csv.DictReader(file)}


def otter(bench, students):
    checks, env = _checks(bench)
    env = env | {"PATH": f"{OTTER.parent}:{os.environ['PATH']}"}  # for its kernel
    course = bench.folder()
    for name in NAMES:
        body = TEST.format(checks=str(checks), name=name).replace("\n", "\n    ")
        head = f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
        put(
            course, {f"tests/{name}.py": f"{head}@test_case(points=10)\ndef test(env):\n    {body}"}
        )
    bench.run(OTTER, "generate", "-o", "autograder.zip", cwd=course, env=env)

    def graded(code):
        folder = put(bench.folder(), {"svm.ipynb": _notebook(new_code_cell(code))})
        command = OTTER, "run", "-a", course / "autograder.zip", "svm.ipynb"
        seconds, _ = bench.run(*command, cwd=folder, env=env)
        tests = json.loads((folder / "results.json").read_bytes())["tests"]
        return seconds, sum(test.get("score", 0) for test in tests) == 100

    if not graded(REFERENCE)[1]:
        raise SystemExit("Otter failed the reference. See --help for what to install beside it.")
    runs = {name: graded(student.code) for name, student in students.items()}
    verify("otter", students, {name: passed for name, (_, passed) in runs.items()})
    return mean(seconds for seconds, _ in runs.values())
