"""Runs the catalogue's mistakes, alone and in pairs, to learn what each looks like."""

import inspect
import zlib
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from pathlib import Path

from autograder.catalogue import Form
from autograder.plan import Plan
from selfcheck.calls import Answer, Call, Part, agree, observe, quietly
from selfcheck.guide import Guide, Suspect, signature
from selfcheck.program import Function
from selfcheck.text import show_call


def checksum(plan: Plan, guide: Guide) -> int:
    """Changes with the line-up, and with anything that could change it."""
    code = [Path(inspect.getfile(user)).read_bytes() for user in (Comparison, Form, Guide, Call)]
    functions = [plan.reference.functions[name] for name in plan.reference.reach[guide.name]]
    probes = [show_call(guide.name, call) for call in guide.calls[: guide.probes]]
    course = plan.reference.preamble, functions, plan.forms, plan.equally_right, guide.returns
    return zlib.crc32(repr((code, course, probes, guide.suspects)).encode())


@quietly(0)
def line_up(plan: Plan, guide: Guide) -> list[list[Suspect]]:
    """For each value that the function returns, the ways of getting it wrong."""

    @cache
    def probed(forms: tuple[int, ...]) -> list[list[Answer]]:
        return [
            [observe(function, call, guide.several) for call in guide.calls[: guide.probes]]
            for function in _functions(plan, guide, forms)
        ]

    def suspect(forms: tuple[int, ...], index: int) -> Suspect:
        ids = tuple(dict.fromkeys(plan.forms[form][0] for form in forms))
        # A pair that never returns anything would look like every other crash.
        working = [run for run in probed(forms) if any(answer.parts for answer in run)]
        return Suspect(ids, sorted({signature(run, index) for run in working}), forms)

    reach = [(name, plan.reference.functions[name]) for name in plan.reference.reach[guide.name]]
    fitting = [i for i, (_, form) in enumerate(plan.forms) if any(form.fits(*f) for f in reach)]
    fitting = [i for i in fitting if plan.forms[i][0] != "wrong-shape"]  # see selfcheck.reshape
    tables = []
    for index in range(len(guide.returns)):
        right = suspect((), index)
        singles = [suspect((form,), index) for form in fitting]
        singles = [
            single for single in singles if not set(single.signatures) <= {*right.signatures}
        ]
        edits = {single.forms: set(plan.forms[single.forms[0]][1].edits) for single in singles}
        # An edit that is made twice may undo itself.
        apart = [a + b for a, b in combinations(edits, 2) if edits[a].isdisjoint(edits[b])]
        pairs = [suspect(forms, index) for forms in apart]
        pairs = [p if probed(p.forms) else suspect(p.forms[::-1], index) for p in pairs]
        found = [suspect for suspect in (right, *singles, *pairs) if suspect.signatures]
        tables.append(sorted(found, key=lambda suspect: len(suspect.mistakes)))
    return tables


def _functions(plan: Plan, guide: Guide, forms: Sequence[int]) -> list[Function]:
    """The edited reference, once for each choice at kinks. Empty if the edits clash."""
    texts = [plan.edited(guide.name, forms, other_way) for other_way in (False, True)]
    distinct = [text for i, text in enumerate(texts) if text and text not in texts[:i]]
    return [plan.reference.load(guide.name, text) for text in distinct]


class Comparison:
    """Holds a suspect against a student on every call, running it no further than it must."""

    def __init__(self, plan: Plan, guide: Guide, forms: Sequence[int]) -> None:
        self.guide, self.functions = guide, _functions(plan, guide, forms)
        self.known: dict[tuple[int, int], list[Part]] = {}

    def _parts(self, way: int, i: int) -> list[Part]:
        if (way, i) not in self.known:
            call = Call(self.guide.calls[i].args)
            self.known[way, i] = observe(self.functions[way], call, self.guide.several).parts
        return self.known[way, i]

    def explains(self, answers: Sequence[Answer], index: int) -> bool:
        """Whether the suspect gives the student's value on every call that has only one.

        On a kink there are several, and where the suspect stops with an error anything may happen.
        """

        def same(a: list[Part], b: list[Part]) -> bool:
            if index >= min(len(a), len(b)):
                return len(a) == len(b)
            return agree(a[index], b[index], 1e-7) or repr(a[index]) == repr(b[index])  # nan, too

        with quietly(0):
            for i, answer in enumerate(answers):
                one = self._parts(0, i)
                if one and not same(answer.parts, one) and same(one, self._parts(-1, i)):
                    return False
        return True
