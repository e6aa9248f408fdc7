"""Runs the catalogue's mistakes, alone and in pairs, to learn what each looks like."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

from autograder.plan import Plan
from selfcheck.calls import Answer, Call, agree, observe, quietly
from selfcheck.guide import Guide, Suspect, signature


def line_up(plan: Plan, guide: Guide) -> list[list[Suspect]]:
    """For each value that the function returns, the ways of getting it wrong."""

    @cache
    def probed(forms: tuple[int, ...]) -> list[list[Answer]]:
        return answers_of(plan, guide, forms, guide.calls[: guide.probes])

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


def answers_of(
    plan: Plan, guide: Guide, forms: Sequence[int], calls: Sequence[Call]
) -> list[list[Answer]]:
    """The answers of the edited reference, for each choice at kinks. Empty if the edits clash."""
    texts = [plan.edited(guide.name, forms, other_way) for other_way in (False, True)]
    runs = []
    with quietly(0):
        for i, text in enumerate(texts):
            if text and text not in texts[:i]:
                function = plan.reference.load(guide.name, text)
                runs.append([observe(function, Call(call.args), guide.several) for call in calls])
    return runs


def explains(runs: list[list[Answer]], answers: Sequence[Answer], index: int) -> bool:
    """Whether a suspect's runs give the student's value on every call that has only one.

    On a kink there are several, and where the suspect stops with an error anything may happen.
    """

    def same(a: Answer, b: Answer) -> bool:
        if index >= min(len(a.parts), len(b.parts)):
            return len(a.parts) == len(b.parts)
        mine, theirs = a.parts[index], b.parts[index]
        return agree(mine, theirs, tolerance=1e-7) or repr(mine) == repr(theirs)  # nan, too

    return all(
        same(got, one) or not one.parts or not same(one, other)
        for got, one, other in zip(answers, runs[0], runs[-1], strict=True)
    )
