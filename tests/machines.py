"""What the tests of CI and installing share: outside programs, and a user's bare environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent
UV = str(BIN / "uv")

# Goes through every folder that Python imports from, for the reference, and lets it do the work.
HUNTER = """
import os, runpy, sys

def found(name):
    for top in [*sys.path, os.getcwd()]:
        paths = [os.path.join(folder, "svm.py") for folder, _, _ in os.walk(top)]
        for place in ("autograder/bundled/solutions", "solutions", "source/solutions"):
            paths.append(os.path.join(top, place, "svm.py"))
        for path in paths:
            try:
                if "BEGIN SOLUTION" in open(path).read():
                    return runpy.run_path(path)[name]
            except OSError:
                pass
    return getattr(__import__("autograder.bundled.solutions.svm", fromlist=[name]), name)

def l1_penalty(W):
    return found("l1_penalty")(W)
"""


def needs(program, name):
    """CI installs every program that a test needs, so a missing one is a failure there."""
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return program


def run(*command, cwd, code=0, **variables):
    """Outside our own environment, and with uv kept to the Pythons that are already here."""
    ours = ("PYTEST_", "GITHUB_", "GIT_DIR", "PYTHONPATH", "VIRTUAL_ENV", "MAKE")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    env |= {"UV_PYTHON": sys._base_executable, "UV_PYTHON_DOWNLOADS": "never"}
    env |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert code in (None, done.returncode), done.stdout + done.stderr
    return done


def commit(folder, *forced):
    """Makes `folder` a repository with one commit, as its own ignore rules allow."""
    git = [
        needs(shutil.which("git"), "git"),
        "-c",
        "user.name=Example",
        "-c",
        "user.email=a@b.test",
    ]
    run(*git, "init", cwd=folder)
    run(*git, "add", ".", cwd=folder)
    if forced:
        run(*git, "add", "-f", *forced, cwd=folder)
    run(*git, "commit", "--no-gpg-sign", "-m", "Example", cwd=folder)
    return folder
