"""How strong the checks and the diagnosis are. `make mutants` prints the figures."""

import re
from collections import Counter
from contextlib import closing
from itertools import combinations, product

from autograder.catalogue import Reference
from autograder.course import BUNDLED, Course
from autograder.grader import Grader
from autograder.sandbox.session import Session
from autograder.settings import Limits
from selfcheck.source import Source
from tests.kit import REFERENCE, SECOND
from tests.mutants import mutants
from tests.oracle import is_right
from tests.second_mistakes import FORMS

SOLUTIONS = [Reference(REFERENCE), Reference(SECOND)]
# In a helper these show in the caller as a crash, or not at all.
ONLY_THE_HELPERS = {"wrong-shape", "layout-transposed", "shape-assumed", "mutates-input"}


def graded(grader, name, source):
    with closing(Session(grader.sandbox, Source("svm.py", [(0, source)]), {})) as session:
        run = session.run(name)
    return grader.judges[name].verdict(run), run


def edited(name, *forms):
    """second_solution.py's function with these forms' edits, or None if they clash."""
    code = SOLUTIONS[1].functions[name]
    for _, _, *texts in forms:
        for old, new in zip(texts[::2], texts[1::2], strict=True):
            if old not in code:
                return None
            code = code.replace(old, new)
    return code


def known_mistakes(plan):
    """(mistake, function, source): every form in the catalogue, then every second form."""
    reference = plan.reference
    occurs = {(form[0], name) for form in FORMS for name in form[1]}
    for (mistake, form), name in product(plan.forms, plan.guides):
        helpers = [h for h in reference.reach[name][1:] if form.fits(h, reference.functions[h])]
        if form.fits(name, reference.functions[name]):
            yield mistake, name, reference.source(reference.edited([form], [name]))
        elif helpers and (mistake, name) in occurs and mistake not in ONLY_THE_HELPERS:
            # In a private copy of the helper, the mistake is this function's own.
            code = "\n".join(reference.edited([form], [name, *helpers]).values())
            code = re.sub(rf"\b({'|'.join(helpers)})\b", r"my_\1", code)
            yield mistake, name, reference.source({name: code})
    for form in FORMS:
        for name in form[1]:
            yield form[0], name, SOLUTIONS[1].source({name: edited(name, form)})


def pairs(grader, name):
    """For each distinguishable pair of second forms: its ids, and the ids that were named."""

    def behaviour(*forms):
        if not (code := edited(name, *forms)):
            return None, None
        verdict, run = graded(grader, name, SOLUTIONS[1].source({name: code}))
        values = [
            [(s, [round(float(f"{x:.7g}"), 12) + 0 for x in n]) for s, n in a.parts]
            for a in run.answers
        ]
        manner = {"loops-over-examples", "quadratic-memory", "mutates-input"} & {*verdict.mistakes}
        works = any(part[0] is not None for answer in run.answers for part in answer.parts)
        return works and repr((values, sorted(manner))), {*verdict.mistakes}

    forms = [form for form in FORMS if name in form[1]]
    alone = {behaviour(form)[0] for form in forms} | {behaviour()[0], None, False}
    seen = {}
    for a, b in combinations(forms, 2):
        if a[0] != b[0] and (found := behaviour(a, b))[0] not in alone:
            seen.setdefault(found[0], (set(), found[1]))[0].add(frozenset({a[0], b[0]}))
    # Two different pairs that give the same answers cannot be told apart by anyone.
    return [(set(*ids), named) for ids, named in seen.values() if len(ids) == 1]


def mutation(grader, name):
    """For each mutant of this function: its text, whether it is right, and whether it passed."""
    for solution in SOLUTIONS:
        for code in mutants(solution.functions[name]):
            verdict, _ = graded(grader, name, solution.source({name: code}))
            function = solution.load(name, solution.functions | {name: code})
            yield code, is_right(name, function), verdict.score == verdict.max_score


def main():
    grader = Grader(Course(BUNDLED), Limits(cpu_seconds=0.5))
    with closing(grader.sandbox):
        names = list(grader.judges)
        tally = Counter()
        for code, right, passed in (found for name in names for found in mutation(grader, name)):
            tally[right, passed] += 1
            if right != passed:
                print("RIGHT, BUT FAILED:" if right else "WRONG, BUT PASSED:", code, sep="\n")
        wrong = tally[False, False] + tally[False, True]
        print(
            f"Mutants: {tally.total()}. Wrong: {wrong}, of which {tally[False, False]} lose points."
        )
        print(f"Right: {tally.total() - wrong}, of which {tally[True, True]} get full marks.")

        singles = [
            (m, graded(grader, n, source)[0]) for m, n, source in known_mistakes(grader.plan)
        ]
        exact = sum(verdict.mistakes == [mistake] for mistake, verdict in singles)
        public = sum(any(c.public and not c.passed for c in v.checks) for _, v in singles)
        print(
            f"Known mistakes: {len(singles)}. Named exactly: {exact}. Caught in public: {public}."
        )

        double = [pair for name in names for pair in pairs(grader, name)]
        full = sum(ids == named for ids, named in double)
        misnamed = sum(bool(named - ids) for ids, named in double)
        print(f"Distinguishable pairs: {len(double)}. Named in full: {full}. Misnamed: {misnamed}.")
    return tally[False, True] + tally[True, False]


if __name__ == "__main__":
    raise SystemExit(main() > 0)
