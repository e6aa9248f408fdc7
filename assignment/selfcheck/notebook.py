"""The self-check inside the notebook: `check` under each stub, `ready` before each experiment."""

import dis
import inspect
import os
import sys
import time
from contextlib import redirect_stdout, suppress
from io import StringIO
from types import CodeType, FunctionType, ModuleType
from typing import Any

import pytest

from selfcheck.imports import check_allowed
from selfcheck.package import FOLDER, MODULE, NOTEBOOK, guides, work_in
from selfcheck.plugin import SelfCheck, Work
from selfcheck.program import Function, Program
from selfcheck.source import Source
from selfcheck.text import listed

# Checks run on the notebook's live functions, so nothing here may come from the folder's files.
PYTEST = ["--noconftest", "--assert=plain", "--capture=no"]
NBGRADER = os.environ.get("NBGRADER_EXECUTION")

if NBGRADER == "autograde":
    # With hingekit's hook, autograde runs no notebook. Without it, any score would be a wrong
    # one, and only a dead kernel keeps nbgrader from recording it.
    os.write(2, b"No score: run `nbgrader autograde` in the folder with nbgrader_config.py.\n")
    time.sleep(0.5)  # the kernel passes that line on from another thread
    os._exit(1)


def check(*names: str) -> None:
    """Prints how these functions, or all of them, do on the public checks."""
    if unknown := set(names) - guides().keys():
        raise ValueError(f"No such exercise: {unknown.pop()!r}. Choose from {', '.join(guides())}.")
    plugin = SelfCheck(work := _work(), list(names))
    with redirect_stdout(StringIO()) as log:
        outcome = pytest.main([*PYTEST, str(FOLDER / "checks")], plugins=[plugin])
    if outcome == pytest.ExitCode.INTERRUPTED and "KeyboardInterrupt" in log.getvalue():
        print("The check was interrupted.")
        return
    if outcome not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise RuntimeError(f"The checks could not be run:\n{log.getvalue()}")
    print(plugin.summary())
    if names and not all(map(work.started, names)):
        print(f"Written it already? Run its cell, or save {MODULE}, and check again.")
    if not names:
        _warn_if_split(work)
    if outcome != pytest.ExitCode.OK and NBGRADER == "validate":
        raise AssertionError(plugin.summary())  # nbgrader takes a quiet cell for a pass


def ready(*names: str) -> bool:
    """Whether these functions give the recorded answers. If not, says what is missing."""
    if NBGRADER:
        return False  # experiments carry no points, and could outlast nbgrader's time limit
    work = _work()
    missing = [name for name in names if not work.looks_right(name)]
    if missing:
        print(f"This cell needs {listed(missing)}. Run it again once the check says ok.")
    return not missing


def _warn_if_split(work: Work) -> None:
    """Here the two files' functions work together, but only one file is graded."""
    started = list(filter(work.started, guides()))
    here = [name for name in started if _in_notebook(vars(sys.modules["__main__"]).get(name))]
    if here and (elsewhere := [name for name in started if name not in here]):
        print(
            f"\nYour work is split: {MODULE} alone has {listed(elsewhere)}, and {NOTEBOOK} has "
            "the rest.\nOnly one file is graded, so copy all your functions into one of them."
        )


def _work() -> Work:
    namespace = vars(sys.modules["__main__"])

    def find(name: str) -> Function | None:
        if _in_notebook(function := namespace.get(name)):
            _check_libraries(function, namespace, set())
            return function
        try:
            saved = work_in(MODULE)
        except (OSError, ValueError):
            return None
        if function := saved.find(name):
            namespace[name] = function  # so that the experiments run on it too
        return function

    return Work(guides(), find)


def _in_notebook(function: Any) -> bool:
    """False for a stub, and for a function that came from the student's file, so may be stale."""
    if not isinstance(function, FunctionType):
        return function is not None
    if function.__module__ in ("submission", MODULE.removesuffix(".py")):
        return False
    with suppress(OSError):  # a cell under %%time keeps no source
        cell = Program(Source(NOTEBOOK, [(1, inspect.getsource(function))]))
        return function.__name__ not in cell.stubs
    return True


def _check_libraries(value: Any, namespace: dict[str, Any], seen: set[int]) -> None:
    """A library that works here, but not when grading, must not pass."""
    if id(value) in seen:
        return
    seen.add(id(value))
    used: list[Any] = []
    if isinstance(value, CodeType):
        used += [constant for constant in value.co_consts if isinstance(constant, CodeType)]
        for step in dis.get_instructions(value):
            if step.opname == "IMPORT_NAME":
                check_allowed(step.argval)
            elif step.opname == "LOAD_GLOBAL":
                used.append(namespace.get(step.argval))
    elif isinstance(value, FunctionType) and value.__module__ == "__main__":
        used.append(value.__code__)
    else:
        module = (
            value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        )
        own = module == "__main__" or (FOLDER / f"{module}.py").exists()
        if module in sys.modules and not own:
            check_allowed(module)
    for other in used:
        _check_libraries(other, namespace, seen)
