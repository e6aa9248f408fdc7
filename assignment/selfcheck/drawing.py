"""A pytest plugin that finds the checks and draws their examples, the same ones everywhere."""

import inspect
import zlib
from collections.abc import Callable, Mapping
from typing import Any
from unittest import mock

import hypothesis
import pytest
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from selfcheck.calls import size
from selfcheck.guide import Guide

Arguments = dict[str, Any]

# Every setting is spelled out, because Hypothesis changes its defaults when it finds itself in CI.
hypothesis.settings.register_profile(
    "checks",
    max_examples=20,
    phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
    derandomize=False,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)


class Drawing:
    def __init__(self, guides: Mapping[str, Guide]) -> None:
        self.guides = guides
        hypothesis.settings.load_profile("checks")

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if marker := metafunc.definition.get_closest_marker("check"):
            metafunc.parametrize("student", marker.args or list(self.guides), indirect=True)

    @pytest.fixture
    def student(self, request: pytest.FixtureRequest) -> str:
        """The function's name. The function itself takes its place when the examples are run."""
        return str(request.param)

    @pytest.fixture
    def recorded(self, student: str) -> list[tuple[tuple[Any, ...], Any]]:
        """Small inputs that have a single right answer, each with that answer."""
        guide = self.guides[student]
        pairs = enumerate(zip(guide.calls, guide.expected, strict=True))
        return [(call.args, answer.value()) for i, (call, answer) in pairs if i not in guide.kinks]


def title(item: pytest.Function) -> str:
    return (inspect.getdoc(item.function) or item.name).partition("\n")[0]


def body(test: Any) -> Callable[..., None]:
    """The function that the author wrote, under any `@given`."""
    return test.hypothesis.inner_test if hasattr(test, "hypothesis") else test


def draw(item: pytest.Function) -> list[Arguments]:
    """The arguments for each run of a check's body, smallest first."""
    test = item.function
    wanted = inspect.signature(test).parameters
    fixtures = {name: value for name, value in item.funcargs.items() if name in wanted}
    if not hasattr(test, "hypothesis"):
        return [fixtures]
    examples: list[Arguments] = []
    seeded = hypothesis.seed(zlib.crc32(item.name.encode()))(test)
    with (
        mock.patch.object(test.hypothesis, "inner_test", lambda **kwargs: examples.append(kwargs)),
        # Hypothesis would mix in constants from whichever source files happen to be imported.
        mock.patch.object(providers, "_get_local_constants", Constants),
    ):
        seeded(**fixtures)
    return sorted(examples, key=lambda example: size(tuple(example.values())))
