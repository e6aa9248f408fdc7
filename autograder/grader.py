"""Grades one student: runs each of their files, and charges each mistake once."""

import re
import zlib
from collections.abc import Mapping
from contextlib import closing

from msgspec.structs import asdict

from autograder.collect import Submission
from autograder.course import Course
from autograder.extract import NotGradable, Work, extract
from autograder.judge import Judge
from autograder.plan import plan_for
from autograder.result import Result
from autograder.sandbox.client import Sandbox
from autograder.sandbox.session import Run, Session, TooComplex
from autograder.settings import Limits
from selfcheck.program import Function
from selfcheck.source import Source
from selfcheck.text import listed
from selfcheck.verdict import Advice, Verdict

# Lines, memory and changed arguments can only be observed inside the student's process.
REACHES_FOR_THE_GRADER = re.compile(
    r"\b(settrace|_getframe|currentframe|f_back|f_trace|tracemalloc|get_objects|get_referrers|ctypes|"
    r"sys\.modules|os\.write|__program__|selfcheck\.calls|autograder\.sandbox)\b"
)


class Grader:
    def __init__(self, course: Course, limits: Limits, confined: bool = True) -> None:
        self.course, self.limits = course, limits
        self.plan = plan = plan_for(course)
        self.graded_with = graded_with(course, limits)
        self.sandbox = Sandbox(plan.guides, limits, confined)
        self.judges = {name: Judge(plan, name, course.rubric[name]) for name in course.rubric}
        self.sandbox.prove(course.reference)

    def grade(self, submission: Submission) -> tuple[Result, Source | None]:
        """The result before any late policy, and the code that it is for."""
        result = Result(**asdict(submission.who), status="graded", max_score=self.course.max_score)
        result.graded_with = self.graded_with
        try:
            work = extract(submission, self.course, self.limits, result.other_files)
            source, result.exercises = self._best(work, result.other_files)
        except NotGradable as problem:
            result.status, result.reason = problem.status, problem.reason
            return result, None
        result.file, result.examples = source.name, self.plan.examples
        result.raw_score = _total(result.exercises)
        if work.damaged:
            result.flags.append(f"Could not read {work.damaged[0]}, which may hold more work.")
        if sum(why.startswith("scored") for why in result.other_files.values()) > 1:
            result.flags.append("Several files hold different work. Is it all one student's?")
        if word := REACHES_FOR_THE_GRADER.search(source.code):
            result.flags.append(f"The code mentions {word[0]}, which could upset the measurements.")
        if all(verdict.outcome == "not-started" for verdict in result.exercises.values()):
            result.flags.append("No function is started. Was the wrong file handed in?")
        return result, source

    def _best(self, work: Work, others: dict[str, str]) -> tuple[Source, dict[str, Verdict]]:
        graded = []
        for source in work.candidates:
            try:
                graded.append((source, self.verdicts(source, work.siblings(source))))
            except TooComplex:
                others[source.name] = "could not be parsed within the limits"
        if not graded:
            raise NotGradable("too-large", "The code could not be parsed within the limits.")
        best = max(graded, key=lambda pair: (_total(pair[1]), _started(pair[1])))
        for source, verdicts in graded:
            if source is not best[0]:
                scored = f"scored {_total(verdicts)}, and the better file counts"
                others[source.name] = scored if _started(verdicts) else "holds only the stubs"
        return best

    def verdicts(self, source: Source, siblings: dict[str, Source]) -> dict[str, Verdict]:
        with closing(Session(self.sandbox, source, siblings)) as session:
            runs = {name: session.run(name) for name in self.judges}
            return {name: self._verdict(name, runs, session) for name in self.judges}

    def _verdict(self, name: str, runs: Mapping[str, Run | None], session: Session) -> Verdict:
        judge = self.judges[name]
        if not (helpers := self._to_blame(name, runs, session.uses)):
            return judge.verdict(runs[name])
        mended = judge.verdict(session.run(name, helpers))
        mended.advice.append(_see_helpers(list(helpers), mended))
        if mended.outcome == "passed":
            return mended
        return max(mended, judge.verdict(runs[name]), key=lambda verdict: verdict.score)

    def _to_blame(
        self, name: str, runs: Mapping[str, Run | None], uses: Mapping[str, list[str]]
    ) -> dict[str, Function]:
        """Right versions of the faulty helpers that a failing function may lean on."""
        helpers = [other for other in uses.get(name, []) if other != name and other in runs]
        if not helpers or self.judges[name].passes(runs[name]):
            return {}
        faulty = [helper for helper in helpers if not self.judges[helper].passes(runs[helper])]
        may_call = self.course.rubric[name].may_call
        if any(helper not in may_call or name in uses.get(helper, []) for helper in faulty):
            return {}
        return {helper: self.judges[helper].reference for helper in faulty}


def graded_with(course: Course, limits: Limits) -> str:
    return f"{course.fingerprint}-{zlib.crc32(repr(limits).encode()):08x}"


def _see_helpers(helpers: list[str], verdict: Verdict) -> Advice:
    verb = "are" if len(helpers) > 1 else "is"
    calls = f"This function calls your {listed(helpers)}, which {verb} not right yet."
    if verdict.outcome == "passed":
        return Advice(f"{calls} It is right in itself, so it keeps its points.")
    return Advice(f"{calls} That costs nothing here: we tried it with that fixed.")


def _total(verdicts: Mapping[str, Verdict]) -> int:
    return sum(verdict.score for verdict in verdicts.values())


def _started(verdicts: Mapping[str, Verdict]) -> int:
    return sum(verdict.outcome != "not-started" for verdict in verdicts.values())
