"""What many tests need: the command, some solutions, and ways to hand them in."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
HINGEKIT = str(Path(sys.executable).with_name("hingekit"))
REFERENCE = (ROOT / "solutions/svm.py").read_text()
SECOND = (ROOT / "tests/second_solution.py").read_text()
STUBS = (ROOT / "assignment/svm.py").read_text()
PARTLY_RIGHT = SECOND.replace("return W + W", "return W")  # factor-2-missing, for 96 points


def hingekit(*args, code=0, cwd=ROOT, **options):
    run = subprocess.run(
        [HINGEKIT, *map(str, args)], cwd=cwd, capture_output=True, text=True, **options
    )
    assert run.returncode == code, run.stdout + run.stderr
    return run


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def notebook(*cells):
    cells = [
        {
            "cell_type": "code",
            "metadata": {},
            "execution_count": None,
            "outputs": [],
            "source": cell,
        }
        for cell in cells
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def grades(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def result(out, student):
    return json.loads((out / "students" / student / "result.json").read_bytes())


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def copy_course(folder):
    for part in ("assignment", "solutions", "autograder/checks"):
        shutil.copytree(
            ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__", ".venv")
        )
    shutil.copy(ROOT / "hingekit.toml", folder)
    return folder
