"""The sections on everything else that a student or an instructor waits for."""

import csv
import shutil
from datetime import datetime
from statistics import median

import nbformat

from tests.bench.classes import NAMES
from tests.bench.harness import BIN, CORES, Row, verify
from tests.bench.peers import nbgrader_full_marks
from tests.kit import HINGEKIT, ROOT, grades, put


def _package(bench):
    ignore = shutil.ignore_patterns(".venv")
    return shutil.copytree(ROOT / "assignment", bench.folder() / "svm", ignore=ignore)


def selfcheck(bench):
    """The student's self-check: whole, and one function in a notebook."""
    notebooks = [student for student in bench.students.values() if student.path.suffix == ".ipynb"]
    for kind, student in zip(("right", "wrong"), notebooks, strict=False):
        yield _whole_check(bench, kind, student)
        yield _check_cells(bench, kind, student)


def _whole_check(bench, kind, student):
    folder, codes = put(_package(bench), {"svm.py": student.code}), [bool(student.mistakes)]
    seconds = bench.median(lambda: bench.run(BIN / "pytest", cwd=folder, codes=codes)[0])
    method = f"`pytest` in the student package; one core; median of {bench.runs}"
    return Row(f"Self-check of {kind} work", f"{seconds:.2f} s", method, "under 5 s", seconds < 5)


def _check_cells(bench, kind, student):
    notebook, path = nbformat.read(student.path, 4), _package(bench) / "svm.ipynb"
    setup, *cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    notebook.cells = [setup, *(cell for cell in cells if "nbgrader" in cell.metadata)]
    nbformat.write(notebook, path)
    bench.run(BIN / "jupyter", "execute", "--inplace", path, cwd=path.parent)
    times = []
    for cell in nbformat.read(path, 4).cells[1:]:
        if (
            name := cell.metadata.nbgrader.grade_id.removeprefix("check_")
        ) in NAMES and cell.metadata.nbgrader.grade:
            assert name in cell.outputs[0].text, cell.outputs
            stamps = cell.metadata.execution
            start, end = (
                datetime.fromisoformat(stamps[f"iopub.status.{s}"]) for s in ("busy", "idle")
            )
            times.append((end - start).total_seconds())
    return Row(
        f"One function's check in a {kind} notebook",
        f"{median(times):.2f} s, slowest {max(times):.2f} s",
        f"The first run of each of the {len(times)} check cells, in a real kernel; one core",
        "under 1 s",
        max(times) < 1,
    )


def release(bench):
    """The release."""
    env = {"XDG_CACHE_HOME": bench.warm_cache}
    seconds = median(
        bench.run(HINGEKIT, "release", "--out", bench.folder(), env=env)[0] for _ in range(3)
    )
    yield Row("`hingekit release`", f"{seconds:.1f} s", "One core; median of 3; plan cache warm")


def regrade(bench):
    """A one-student regrade, alone and with each export."""
    students, out = bench.students, bench.folder()
    bench.grade(students, out=out, cores=len(CORES))

    def timed(*flags):
        return bench.grade(students, "--student", list(students)[1], *flags, out=out)

    method = f"One core; median of {bench.runs}; plan cache warm"
    yield Row(f"Regrade one student of {bench.size}", f"{bench.median(timed):.2f} s", method)

    sheet = "Student,ID,SIS User ID,SIS Login ID,Section,SVM (8)\nPoints Possible,,,,,100.00\n"
    sheet += "".join(f"{name},{9000 + i},,{name},A,\n" for i, name in enumerate(students))
    path = put(bench.folder(), {"canvas.csv": sheet}) / "canvas.csv"
    seconds = bench.median(lambda: timed("--gradebook", path))
    with (out / "gradebook.csv").open(encoding="utf-8-sig") as file:
        filled = {row["SIS Login ID"]: float(row["SVM (8)"]) == 100 for row in csv.DictReader(file)}
    verify("The Canvas export", students, filled)
    yield Row("That regrade, filling a Canvas gradebook", f"{seconds:.2f} s", method)

    course = bench.folder()
    bench.run(HINGEKIT, "nbgrader", course)
    bench.run(BIN / "nbgrader", "generate_assignment", "svm", cwd=course)
    seconds = timed("--nbgrader", course)
    verify("The nbgrader export", students, nbgrader_full_marks(bench, course))
    method = (
        f"All {bench.size} students, into an empty database; one core; one run; plan cache warm"
    )
    yield Row("That regrade, filling nbgrader's gradebook", f"{seconds:.1f} s", method)


def clone(bench):
    """The first `make grade` on a fresh clone."""
    folder, env = bench.folder(), {"XDG_CACHE_HOME": bench.folder()}
    bench.run("git", "clone", ROOT, folder)
    seconds, _ = bench.run("make", "grade", cwd=folder, env=env, cores=len(CORES))
    yield Row(
        "First `make grade` on a fresh clone",
        f"{seconds:.1f} s",
        f"Installs, then grades {len(grades(folder / 'results'))} sample students; all cores; "
        "plan cache and pip's cache empty, so the network counts",
    )


def test(bench):
    """The kit's own tests."""
    env = {"XDG_CACHE_HOME": bench.folder()}
    seconds, _ = bench.run("make", "test", cwd=ROOT, env=env, cores=len(CORES))
    method = "Already installed; all cores; one run; plan cache empty"
    yield Row("`make test`", f"{seconds:.0f} s", method, "under 180 s", seconds < 180)
