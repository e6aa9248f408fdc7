"""The self-check inside the notebook: `check` under each stub, `ready` before each experiment."""

import os
import sys
from contextlib import redirect_stdout, suppress
from io import StringIO
from types import ModuleType
from typing import Any

import pytest

from selfcheck.imports import check_allowed
from selfcheck.package import FILES, FOLDER, guides, work_in
from selfcheck.plugin import SelfCheck, Work
from selfcheck.program import Function
from selfcheck.text import listed

# Checks run on the notebook's live functions, so nothing here may come from the folder's files.
PYTEST = ["--noconftest", "--assert=plain", "--capture=no", "-p", "no:cacheprovider"]


def check(*names: str) -> None:
    """Prints how these functions, or all of them, do on the public checks."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return  # the cell's hidden part gives the points, and an error here would cancel them
    if unknown := set(names) - guides().keys():
        raise ValueError(f"No such exercise: {unknown.pop()!r}. Choose from {', '.join(guides())}.")
    plugin = SelfCheck(_work(), list(names))
    with redirect_stdout(StringIO()) as log:
        outcome = pytest.main([*PYTEST, str(FOLDER / "checks")], plugins=[plugin])
    if outcome not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise RuntimeError(f"The checks could not be run:\n{log.getvalue()}")
    print(plugin.summary())
    if outcome != pytest.ExitCode.OK and os.environ.get("NBGRADER_EXECUTION") == "validate":
        raise AssertionError(plugin.summary())  # nbgrader takes a quiet cell for a pass


def ready(*names: str) -> bool:
    """Whether these functions give the recorded answers. If not, says what is missing."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return False  # experiments carry no points
    work = _work()
    missing = [name for name in names if not work.looks_right(name)]
    if missing:
        print(f"This cell needs {listed(missing)}. Run it again once the check says ok.")
    return not missing


def _work() -> Work:
    namespace = vars(sys.modules["__main__"])

    def find(name: str) -> Function | None:
        function: Any = namespace.get(name)
        code = getattr(function, "__code__", None)
        from_file = "__program__" in getattr(function, "__globals__", ())
        if function is None or from_file or (code and code.co_names == ("NotImplementedError",)):
            with suppress(OSError, ValueError):
                if function := work_in(FILES[0]).find(name):
                    namespace[name] = function  # so that the experiments run on it too
                return function
            return None
        for used in map(namespace.get, code.co_names if code else ()):
            module = (
                used.__name__ if isinstance(used, ModuleType) else getattr(used, "__module__", "")
            )
            if (
                module in sys.modules
                and module != "__main__"
                and not module.startswith("selfcheck")
            ):
                check_allowed(module)
        return function

    return Work(guides(), find)
