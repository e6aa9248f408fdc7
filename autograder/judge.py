"""Runs the checks on a function's answers, outside the student's process, and scores them."""

import importlib
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from autograder.course import Exercise
from autograder.plan import Check, Plan
from autograder.sandbox.session import Run
from autograder.suspects import Comparison
from selfcheck.calls import Answer, Call, Part, Unusable, usable
from selfcheck.checking import Student
from selfcheck.diagnose import diagnose, differs
from selfcheck.drawing import body
from selfcheck.guide import Suspect, signature
from selfcheck.verdict import Advice, CheckResult, Verdict

NEAR_MISS = 0.25  # the least share of its points that a real attempt earns
IDENTICAL = 1e-13  # answers this close to the reference's differ from it by rounding alone
NOT_STARTED = "Not started, or no function has exactly this name."
STOPPED = {
    "time": "It ran past the time limit. Does every loop end, and does anything wait or sleep?",
    "memory": "It ran out of memory. Look for a huge array, or a list that never stops growing.",
    "crash": "It ended or crashed the Python process before it could return.",
}


class Objection(NamedTuple):
    """A check's smallest failing trial."""

    calls: set[int]  # those of its calls whose answers are not the reference's
    asserted: bool  # an assertion failed, as opposed to there being no answer to test


class Judge:
    def __init__(self, plan: Plan, name: str, exercise: Exercise) -> None:
        self.points = exercise.points
        self.guide, self.checks = plan.guides[name], plan.checks[name]
        self.reference = plan.reference.load(name)
        self.bodies = [
            body(getattr(importlib.import_module(check.module), check.function))
            for check in self.checks
        ]
        self.places = {call.key(): i for i, call in enumerate(self.guide.calls)}
        self.measured = {i for i, call in enumerate(self.guide.calls) if call.measured}
        public = {i for c in self.checks if c.public for trial in c.trials for i in trial.calls}
        later = range(self.guide.probes, len(self.guide.calls))
        self.unseen = [i for i in later if i not in public] or later
        self.judged: dict[object, list[Objection | None]] = {}
        self.comparison = lru_cache(64)(partial(Comparison, plan, self.guide))

    def passes(self, run: Run | None) -> bool:
        return run is not None and not run.stopped and not any(self._objections(run))

    def verdict(self, run: Run | None) -> Verdict:
        if run is None or run.stopped:
            failed = [CheckResult(check.title, False, check.public) for check in self.checks]
            if run is None:
                return Verdict(0, self.points, "not-started", failed, advice=[Advice(NOT_STARTED)])
            verdict = Verdict(
                0, self.points, "wrong", failed, advice=[Advice(STOPPED[run.stopped])]
            )
            verdict.place, verdict.behaviour = run.place, run.stopped
            return verdict

        verdict = Verdict(self.points, self.points, "passed", [])
        failing: set[int] = set()
        earned, kept = 0, 1.0
        for check, objection in zip(self.checks, self._objections(run), strict=True):
            verdict.checks.append(CheckResult(check.title, objection is None, check.public))
            if objection is None:
                earned += check.weight
                continue
            verdict.outcome = "wrong"
            if not check.mistake:
                failing |= objection.calls
            elif objection.asserted and check.mistake not in verdict.mistakes:
                verdict.mistakes.append(check.mistake)
                kept *= 1 - check.costs
        if verdict.outcome == "wrong":
            proved = {*verdict.mistakes, "wrong-shape"}
            self._explain(verdict, run, sorted(failing))
            recognised = not proved.issuperset(verdict.mistakes)
            share = max(NEAR_MISS, kept * earned / sum(check.weight for check in self.checks))
            part = min(int(self.points * share + 0.5), max(0, self.points - 1))
            verdict.score = part if self._is_attempt(run.answers, recognised) else 0
        return verdict

    def _objections(self, run: Run) -> list[Objection | None]:
        """One for each check. Solutions often agree to the last bit, and are then judged once."""
        if run.key not in self.judged:
            self.judged[run.key] = list(self._replay(run.answers))
        return self.judged[run.key]

    def _replay(self, answers: Sequence[Answer]) -> Iterator[Objection | None]:
        # The reference passed every trial, so only those that meet another answer need running.
        different = {
            i
            for i, (got, right) in enumerate(zip(answers, self.guide.expected, strict=True))
            if got.parts != right.parts and differs(got, right, IDENTICAL, scale=0)
        }
        changed = any(answer.changed for answer in answers)
        doubtful = set(range(len(answers))) if changed else different | self.measured

        def ask(check: Check, call: Call) -> Answer:
            if (i := self.places.get(call.key())) is None:
                raise RuntimeError(f"{check.function} makes a call that depends on an answer")
            if not check.mistake and answers[i].shapes() != self.guide.expected[i].shapes():
                raise Unusable
            return answers[i]

        for check, test in zip(self.checks, self.bodies, strict=True):
            try:
                with np.errstate(all="ignore"):
                    for trial in check.trials:
                        if not doubtful.isdisjoint(trial.calls):
                            trial.run(test, Student(partial(ask, check), changed), self.reference)
            except (AssertionError, Unusable) as error:
                yield Objection(trial.calls & different, isinstance(error, AssertionError))
            else:
                yield None

    def _explain(self, verdict: Verdict, run: Run, failing: list[int]) -> None:
        def confirm(suspect: Suspect, answers: Sequence[Answer], index: int) -> bool:
            return self.comparison(suspect.forms).explains(answers, index)

        diagnose(verdict, self.guide, run.answers, failing, confirm)
        probed = run.answers[: self.guide.probes]
        signatures = [signature(probed, index) // 100 for index in range(len(self.guide.returns))]
        seen = (signatures, [check.passed for check in verdict.checks], verdict.error.split(":")[0])
        verdict.behaviour = f"{zlib.crc32(repr(seen).encode()):08x}"

    def _is_attempt(self, answers: Sequence[Answer], recognised: bool) -> bool:
        """Whether some returned value follows the right one, as no constant or table does.

        Only inputs that students have not seen count, since a table could hold the others.
        """
        for index in range(len(self.guide.returns)):
            pairs = [
                (answers[i].parts[index], self.guide.expected[i].parts[index])
                for i in self.unseen
                if index < len(answers[i].parts) and usable(answers[i].parts[index])
            ]
            # An array of one repeated number is the same answer whatever its shape.
            variety = [len({tuple(dict.fromkeys(p[side][1])) for p in pairs}) for side in (0, 1)]
            if variety[0] > 1 and recognised:
                return True
            if variety[0] < 3 or 10 * len(pairs) < len(self.unseen):
                continue
            columns = [_comparable(got, right) for got, right in pairs]
            got, right = (np.arcsinh(np.concatenate(side)) for side in zip(*columns, strict=True))
            with np.errstate(all="ignore"):
                # A few different values may follow the answer by chance, as C - 1 does.
                needed = 0.5 if 3 * variety[0] >= variety[1] else 0.95
                if abs(np.corrcoef(got, right)[0, 1]) >= needed:
                    return True
        return False


def _comparable(got: Part, right: Part) -> tuple[list[float], list[float]]:
    """So that a missing transpose, or a missing sum, still counts as following the right answer."""
    if got[0] == right[0]:
        return got[1], right[1]
    if len(got[1]) == len(right[1]):
        return sorted(got[1]), sorted(right[1])
    return [sum(got[1])], [sum(right[1])]
