"""Makes the plan: one pytest run of every check against the reference, noting each call."""

import inspect
import pickle
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from autograder import UserError
from autograder.catalogue import InputKind, Mistake, Reference
from autograder.course import Course
from autograder.plan import Check, Plan, Trial
from autograder.suspects import checksum, line_up
from selfcheck.calls import Answer, Call, observe
from selfcheck.checking import Student
from selfcheck.diagnose import differs
from selfcheck.drawing import Drawing, body, draw, title
from selfcheck.guide import Guide, Kind, load
from selfcheck.verdict import Advice


class Recorder(Drawing):
    def __init__(self, course: Course, plan: Plan) -> None:
        super().__init__(plan.guides)
        self.course, self.plan = course, plan
        self.functions = {name: plan.reference.load(name) for name in plan.guides}
        self.other_way = {
            name: plan.reference.load(name, plan.edited(name, [], other_way=True))
            for name in plan.guides
        }
        self.known: dict[tuple[object, ...], int] = {}

    def note(self, name: str, call: Call) -> int:
        """The call's place in the plan. Checks that make the same call share it."""
        guide, key = self.guides[name], (name, *call.key())
        if key not in self.known:
            self.known[key] = len(guide.calls)
            answer = observe(self.functions[name], call, guide.several)
            if len(answer.parts) != len(guide.returns):
                raise UserError(f"The reference's {name} fails: {answer.text or 'see `returns`'}")
            if differs(observe(self.other_way[name], Call(call.args), guide.several), answer):
                guide.kinks.add(len(guide.calls))
            guide.calls.append(call)
            guide.expected.append(answer)
        return self.known[key]

    @pytest.fixture
    def reference(self) -> None:
        """Like `student`, this is filled in when the examples are run."""

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        for item in items:
            where = f"{item.path.name}: {item.originalname}"
            if not item.get_closest_marker("check"):
                raise pytest.UsageError(f"{where} needs @check(...).")
            if (name := item.callspec.params["student"]) not in self.guides:
                raise pytest.UsageError(
                    f"{where} checks {name}, which is not in rubric.toml. "
                    "To take an exercise out of the score, give it 0 points."
                )

    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        marker, name = next(pyfuncitem.iter_markers("check")), str(pyfuncitem.funcargs["student"])
        trials: list[Trial] = []

        def ask(call: Call) -> Answer:
            trials[-1].calls.add(index := self.note(name, call))
            return self.guides[name].expected[index]

        for example in draw(pyfuncitem):
            trials.append(Trial(example, set()))
            trials[-1].run(body(pyfuncitem.function), Student(ask), self.functions[name])
        if not any(trial.calls for trial in trials):
            pytest.fail("This check never calls `student`.", pytrace=False)
        if (mistake := marker.kwargs["mistake"]) and mistake not in self.guides[name].advice:
            pytest.fail(f"The mistake {mistake} is not in the catalogue.", pytrace=False)
        check = Check(
            module=pyfuncitem.path.stem,
            function=pyfuncitem.originalname,
            title=title(pyfuncitem),
            public=pyfuncitem.path.is_relative_to(self.course.public_checks),
            generated=hasattr(pyfuncitem.function, "hypothesis"),
            trials=trials,
            **marker.kwargs,
        )
        self.plan.checks[name].append(check)
        return True


def record(course: Course) -> Plan:
    catalogue, inputs = course.table("mistakes.py"), course.table("probes.py")
    mistakes: list[Mistake] = catalogue["MISTAKES"]
    reference = Reference(course.reference.read_text(encoding="utf-8"))
    if missing := course.rubric.keys() - (reference.functions.keys() & inputs["PROBES"].keys()):
        raise UserError(f"{min(missing)} needs a function in {course.reference.name} and probes.")
    plan = Plan(
        reference,
        forms=[(mistake.id, form) for mistake in mistakes for form in mistake.forms],
        equally_right=catalogue["EQUALLY_RIGHT"],
        guides={name: _guide(course, reference, name, mistakes) for name in course.rubric},
        checks={name: [] for name in course.rubric},
    )
    for mistake, form in [*plan.forms, *(("EQUALLY_RIGHT", form) for form in plan.equally_right)]:
        if not any(form.fits(*function) for function in reference.functions.items()):
            raise UserError(
                f"mistakes.py: {mistake} edits {form.edits[0].old!r}, "
                f"which is no longer in {course.reference.name}."
            )
    recorder = Recorder(course, plan)
    for name, guide in plan.guides.items():
        for args in inputs["PROBES"][name]:
            recorder.note(name, Call(args))
        guide.probes = len(guide.calls)

    folders = [str(course.public_checks), str(course.hidden_checks)]
    sys.path[:0] = folders
    Path("pytest.ini").write_text("[pytest]\nmarkers = check\n")
    options = ["-qx", "--tb=short", "-c", "pytest.ini", "--noconftest", "-p", "no:cacheprovider"]
    if code := pytest.main([*options, *folders], plugins=[recorder]):
        failed = code == pytest.ExitCode.TESTS_FAILED
        raise UserError("The reference must pass every check." * failed)
    shipped: dict[str, Guide] = {}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        shipped = load(course.public_checks / "recorded.json")
    for name, guide in plan.guides.items():
        guide.kinds = [kind for known in inputs["INPUT_KINDS"] if (kind := _kind(guide, known))]
        # Lining up takes far longer than all the rest, so reuse the student package's if we can.
        if name in shipped:
            guide.suspects, guide.checksum = shipped[name].suspects, shipped[name].checksum
        if guide.checksum != checksum(plan, guide):
            guide.suspects = line_up(plan, guide)
            guide.checksum = checksum(plan, guide)
    return plan


def _guide(course: Course, reference: Reference, name: str, mistakes: list[Mistake]) -> Guide:
    exercise = course.rubric[name]
    parameters = inspect.signature(reference.load(name)).parameters
    return Guide(
        name,
        parameters=list(parameters),
        defaults=[None if p.default is p.empty else p.default for p in parameters.values()],
        returns=list(exercise.returns),
        section=exercise.section,
        advice={
            m.id: Advice(m.message, m.hint, m.section or exercise.section, m.id) for m in mistakes
        },
    )


def _kind(guide: Guide, known: InputKind) -> Kind | None:
    wanted = inspect.signature(known.test).parameters
    if not wanted.keys() <= set(guide.parameters):
        return None
    places = [guide.parameters.index(name) for name in wanted]
    calls = [
        i for i in range(len(guide.calls)) if known.test(*(guide.arguments(i)[p] for p in places))
    ]
    return Kind(known.description, known.mistake, calls)


if __name__ == "__main__":
    try:
        Path(sys.argv[2]).write_bytes(pickle.dumps(record(Course(Path(sys.argv[1])))))
    except UserError as error:
        sys.exit(str(error))
