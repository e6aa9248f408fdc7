"""The peers' conftest.py: runs our check files as ordinary Hypothesis tests, in one process."""

import json
import os
import runpy
from pathlib import Path

import pytest
from hypothesis import Phase, settings

import selfcheck.drawing  # noqa: F401 (registers the profile that gives the number of examples)
from selfcheck.calls import observe
from selfcheck.checking import Student
from selfcheck.guide import load

HERE = Path(__file__).parent
GUIDES = load(HERE / "recorded.json")
REFERENCE = runpy.run_path(str(HERE / "reference.py"))
PASSED = {}

phases = {"phases": list(Phase)} if os.environ.get("SHRINK") == "on" else {}
settings.register_profile("peer", settings.get_profile("checks"), derandomize=True, **phases)
settings.load_profile("peer")


def pytest_generate_tests(metafunc):
    metafunc.parametrize("name", metafunc.definition.get_closest_marker("check").args or GUIDES)


@pytest.fixture(scope="session")
def work(pytestconfig):
    """A notebook passes its globals as a plugin's attribute. Otherwise the work is a file."""
    if notebook := pytestconfig.invocation_params.plugins:
        return notebook[0].work
    return runpy.run_path(os.environ["WORK"])


@pytest.fixture
def student(work, name):
    return Student(lambda call: observe(work[name], call, GUIDES[name].several))


@pytest.fixture
def reference(name):
    return REFERENCE[name]


@pytest.fixture
def recorded(name):
    guide = GUIDES[name]
    pairs = enumerate(zip(guide.calls, guide.expected, strict=True))
    return [(call.args, answer.value()) for i, (call, answer) in pairs if i not in guide.kinks]


def pytest_runtest_makereport(item, call):
    name = item.callspec.params["name"]
    PASSED[name] = PASSED.get(name, True) and not call.excinfo


def pytest_sessionfinish():
    Path("passed.json").write_text(json.dumps(PASSED))
