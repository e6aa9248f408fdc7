"""Measures speed and memory on Linux, and prints a Markdown table. Use an idle machine."""

import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

import psutil

from tests.bench import chores, grading
from tests.bench.harness import CORES, Bench

SECTIONS = {
    section.__name__: section
    for section in [
        *(grading.batch, grading.cores, grading.single, grading.scale, grading.usage, grading.work),
        *(chores.selfcheck, chores.release, chores.regrade, chores.clone, chores.test),
    ]
}
OTTER = """\
Otter runs if `otter` is on PATH or OTTER names it. Give it an environment of its own:
  pip install otter-grader==7.0.0 hypothesis==6.179.0 ipykernel numpy pytest"""


def options():
    listing = "".join(f"  {name:10} {section.__doc__}\n" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench",
        description=__doc__,
        epilog=f"sections:\n{listing}\n{OTTER}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="section", help="default: all")
    add("--seed", type=int, default=0, help="of the generated class (default: 0)")
    add("--size", type=int, default=200, help="students in the class (default: 200)")
    add("--sample", type=int, default=8, help="students that each peer grades (default: 8)")
    add("--runs", type=int, default=5, help="of each short command (default: 5)")
    given = parser.parse_args()
    if unknown := set(given.sections) - SECTIONS.keys():
        parser.error(f"{min(unknown)} is not one of {', '.join(SECTIONS)}")
    if min(given.size - 3, given.sample, given.runs) < 1 or given.size % 2 or given.sample % 2:
        parser.error("--size (4 or more) and --sample must be even, and every count positive")
    return given


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {len(CORES)} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}"
    )


def main():
    given = options()
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{hardware()}. Load at the start: {os.getloadavg()[0]:.1f}.")
    print(f"Times are wall time. The class has seed {given.seed}.\n")
    print("| What | Measured | Target | Method |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as root:
        bench = Bench(Path(root), given.seed, given.size, given.sample, given.runs)
        for name in given.sections or SECTIONS:
            for row in SECTIONS[name](bench):
                verdict = {None: "", True: ": met", False: ": **missed**"}[row.met]
                print(f"| {row.what} | {row.measured} | {row.target}{verdict} | {row.method} |")


if __name__ == "__main__":
    main()
