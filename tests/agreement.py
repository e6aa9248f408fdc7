"""How often the self-check catches a known mistake, and names it as the grader does.

`python -m tests.agreement` tries them all, and `python -m tests.agreement 10` every tenth.
"""

import sys
from contextlib import closing

import pytest

from autograder.course import BUNDLED, Course
from autograder.grader import Grader
from autograder.settings import Limits
from selfcheck.notebook import PYTEST
from selfcheck.package import FOLDER, guides
from selfcheck.plugin import SelfCheck, Work
from selfcheck.program import Program
from selfcheck.source import Source
from tests.strength import graded, known_mistakes


def selfchecked(name, source):
    plugin = SelfCheck(Work(guides(), Program(Source("svm.py", [(0, source)])).load), [name])
    quiet = ["-o", "addopts=", "-p", "no:terminal", "-p", "no:cacheprovider"]
    pytest.main([*PYTEST, *quiet, "--disable-plugin-autoload", str(FOLDER / "checks")], [plugin])
    return plugin.verdicts[name]


def main(step=1):
    grader, caught, same = Grader(Course(BUNDLED), Limits()), 0, 0
    cases = list(known_mistakes(grader.plan))[:: int(step)]
    with closing(grader.sandbox):
        for mistake, name, source in cases:
            ours, theirs = selfchecked(name, source), graded(grader, name, source)[0]
            caught += ours.outcome == "wrong"
            same += (agreed := ours.mistakes == theirs.mistakes)
            if not agreed or ours.outcome != "wrong":
                print(f"{mistake} in {name}: {ours.outcome}, {ours.mistakes}, {theirs.mistakes}")
    print(f"Known mistakes: {len(cases)}. Caught: {caught}. Named as the grader does: {same}.")
    return caught == same == len(cases)


if __name__ == "__main__":
    raise SystemExit(not main(*sys.argv[1:]))
