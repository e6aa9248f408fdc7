"""The self-check: a pytest plugin that runs the public checks and prints a short summary."""

import _thread
import textwrap
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache

import pytest

from selfcheck.calls import Answer, Call, Printed, Unusable, failure, observe, quietly
from selfcheck.checking import Student
from selfcheck.diagnose import diagnose, show, wrong_calls
from selfcheck.drawing import Drawing, body, draw, title
from selfcheck.guide import Guide
from selfcheck.program import Function
from selfcheck.text import explanation, for_log
from selfcheck.verdict import Advice, CheckResult, Verdict

PATIENCE = 3  # seconds for one check; a right answer needs a few thousandths
LABELS = {"passed": "ok", "wrong": "WRONG", "not-started": "not started"}


class Work:
    """The student's functions. `find` gives None for one that is still a stub."""

    def __init__(self, guides: Mapping[str, Guide], find: Callable[[str], Function | None]) -> None:
        self.guides = guides
        self.find = cache(find)
        self.stuck: set[str] = set()
        self.probed = cache(self._probed)

    def ask(self, name: str, call: Call) -> Answer:
        try:
            function = self.find(name)
            if function and name not in self.stuck:
                return observe(function, call, self.guides[name].several)
        except Exception as error:
            return failure(error)
        return Answer([])

    def started(self, name: str) -> bool:
        with suppress(Exception):
            return self.find(name) is not None
        return True

    @contextmanager
    def running(self, name: str) -> Iterator[Printed]:
        """Silences the function, and interrupts it if it never ends."""

        def give_up() -> None:
            self.stuck.add(name)
            _thread.interrupt_main()

        timer = threading.Timer(PATIENCE, give_up)
        timer.start()
        try:
            with quietly(2000) as printed:
                yield printed
        except KeyboardInterrupt:
            if name not in self.stuck:
                raise
        finally:
            timer.cancel()

    def _probed(self, name: str) -> list[Answer]:
        calls = self.guides[name].calls
        with self.running(name) as printed:
            return [printed.add_to(self.ask(name, call)) for call in calls]
        return [Answer([])] * len(calls)

    def looks_right(self, name: str) -> bool:
        return not wrong_calls(self.guides[name], self.probed(name))

    def faulty_helper(self, name: str) -> str | None:
        with suppress(Exception):
            for other in self.find(name).__code__.co_names:  # type: ignore[union-attr]
                if other in self.guides and other != name and not self.looks_right(other):
                    return other
        return None


class SelfCheck(Drawing):
    def __init__(self, work: Work, only: list[str], heading: str = "") -> None:
        super().__init__({name: work.guides[name] for name in only or work.guides})
        self.work, self.heading = work, heading
        self.verdicts: dict[str, Verdict] = {}
        self.last_failure: dict[str, tuple[Call, Answer]] = {}

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        items[:] = [item for item in items if item.callspec.params["student"] in self.guides]

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        name = str(pyfuncitem.funcargs["student"])
        verdict = self.verdicts.setdefault(name, Verdict(0, 0, "passed", []))
        passed = self.work.started(name) and self._passes(pyfuncitem, name, verdict)
        verdict.checks.append(CheckResult(title(pyfuncitem), passed, public=True))
        if not passed:
            verdict.outcome = "wrong" if self.work.started(name) else "not-started"
            pytest.fail(f"{name}: {title(pyfuncitem)}", pytrace=False)
        return True

    def _passes(self, item: pytest.Function, name: str, verdict: Verdict) -> bool:
        asked = []

        def ask(call: Call) -> Answer:
            asked.append((call, self.work.ask(name, call)))
            return asked[-1][1]

        examples = draw(item)
        mistake = next(item.iter_markers("check")).kwargs["mistake"]
        with self.work.running(name):
            try:
                for example in examples:
                    body(item.function)(**example | {"student": Student(ask)})
                return True
            except (AssertionError, Unusable, ValueError, TypeError, IndexError) as error:
                if mistake and isinstance(error, AssertionError):
                    verdict.mistakes.append(mistake)
                elif asked:
                    self.last_failure.setdefault(name, asked[-1])
        return False

    def pytest_sessionfinish(self) -> None:
        for name, verdict in self.verdicts.items():
            if verdict.outcome == "wrong":
                self._explain(self.guides[name], verdict)

    def _explain(self, guide: Guide, verdict: Verdict) -> None:
        answers = self.work.probed(guide.name)
        if not self.work.looks_right(guide.name) and (
            helper := self.work.faulty_helper(guide.name)
        ):
            verdict.mistakes = []
            verdict.advice = [
                Advice(f"It calls your {helper}, which is not right yet. Fix that first.")
            ]
        elif guide.name in self.work.stuck:
            verdict.advice = [
                Advice(f"It was still running after {PATIENCE} s. Does every loop end?")
            ]
        else:
            diagnose(verdict, guide, answers)
            if not verdict.example and guide.name in self.last_failure:
                show(verdict, guide, *self.last_failure[guide.name], expected=None)

    def summary(self) -> str:
        lines = [self.heading, ""] if self.heading else []
        for name in filter(self.verdicts.__contains__, self.guides):
            verdict = self.verdicts[name]
            lines.append(f"{name:21} {LABELS[verdict.outcome]}")
            if verdict.outcome == "wrong":
                lines += [textwrap.indent(explanation(verdict), "  "), ""]
        if len(self.verdicts) > 1:
            passed = sum(verdict.outcome == "passed" for verdict in self.verdicts.values())
            lines += [""] * bool(lines[-1]) + [f"{passed} of {len(self.verdicts)} functions pass."]
        return for_log("\n".join(lines).rstrip())
