from contextlib import closing

import pytest
from hypothesis import settings

from autograder.course import BUNDLED, Course
from autograder.grader import Grader
from autograder.settings import Limits
from selfcheck.source import read_source

settings.register_profile("kit", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("kit")


@pytest.fixture(scope="session")
def grader():
    grader = Grader(Course(BUNDLED), Limits(cpu_seconds=0.5, wall_seconds=0.7))
    with closing(grader.sandbox):
        yield grader


@pytest.fixture(scope="session")
def verdicts(grader):
    """Grades source text in a real confined process, and gives the verdict on each function."""
    return lambda code, name="svm.py": grader.verdicts(read_source(name, code.encode()), {})
