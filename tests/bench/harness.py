"""Runs and times commands, and checks every grade that is timed."""

import os
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.bench.classes import make_class
from tests.kit import HINGEKIT, ROOT, grades

BIN = Path(sys.executable).parent
CORES = sorted(os.sched_getaffinity(0))


class Row(NamedTuple):
    what: str
    measured: str
    method: str
    target: str = ""
    met: bool | None = None


def verify(grader, students, full_marks):
    """A time counts only if everyone was graded, and just the right work got full marks."""
    for name, student in students.items():
        if full_marks.get(name) != (not student.mistakes):
            sys.exit(f"{grader} misgraded {name}, whose mistakes are: {student.mistakes}")


class Bench:
    def __init__(self, root, seed, size, sample, runs):
        self.root, self.seed, self.size, self.sample, self.runs = root, seed, size, sample, runs
        unwanted = ("MAKE", "PYTEST_", "HYPOTHESIS_", "PYTHONDONTWRITEBYTECODE")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(unwanted)} | {
            "PATH": f"{BIN}:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(self.folder()),
        }

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self.root))

    def run(self, *command, cores=1, cwd=None, env=None, codes=(0,), watch=None):
        """Wall seconds, and what was printed. The command and its children keep to `cores`."""
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            with subprocess.Popen(
                list(map(str, command)),
                cwd=cwd or self.root,
                env=self.env | {name: str(value) for name, value in (env or {}).items()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
            ) as process:
                if watch:
                    watch(process)
            seconds = time.perf_counter() - start
            log.seek(0)
            printed = log.read()
        if process.returncode not in codes:
            sys.exit(f"{' '.join(process.args)} exited with {process.returncode}:\n{printed}")
        return seconds, printed

    def median(self, timed):
        """The first run, which fills caches, is left out."""
        return median([timed() for _ in range(self.runs + 1)][1:])

    @cached_property
    def students(self):
        return make_class(self.root / "class", self.size, self.seed)

    @cached_property
    def warm_cache(self):
        cache, out = self.env["XDG_CACHE_HOME"], self.folder()
        self.run(HINGEKIT, "grade", ROOT / "solutions/svm.py", "--out", out)
        return cache

    def grade(self, students, *flags, out=None, cores=1, cold=False, watch=None):
        """Seconds for `hingekit grade` on a folder that holds these students."""
        path, out = self.folder(), out or self.folder()
        for student in students.values():
            (path / student.path.name).hardlink_to(student.path)
        env = {"XDG_CACHE_HOME": self.folder() if cold else self.warm_cache}
        command = HINGEKIT, "grade", path, "--out", out, "--jobs", cores, *flags
        seconds, _ = self.run(*command, cores=cores, env=env, watch=watch)
        rows = [row for row in grades(out).values() if row["status"] == "graded"]
        verify("hingekit", students, {row["student"]: row["score"] == "100" for row in rows})
        return seconds
