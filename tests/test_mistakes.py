"""Mistakes are named, cost only their own function, and come with an example that is true."""

import re
from collections import Counter

import numpy as np
import pytest

from tests.kit import REFERENCE, ROOT, SECOND
from tests.mutants import mutants
from tests.oracle import is_right
from tests.second_mistakes import FORMS
from tests.strength import SOLUTIONS, graded, known_mistakes, pairs


@pytest.fixture(scope="module")
def known(grader, verdicts):
    return [(*case, verdicts(case[2])) for case in known_mistakes(grader.plan)]


def test_each_is_named_exactly(known):
    assert [(m, f, v[f].mistakes) for m, f, _, v in known if v[f].mistakes != [m]] == []


def test_each_costs_points_in_its_own_function_only(known):
    for mistake, name, _, verdicts in known:
        losing = [other for other, v in verdicts.items() if v.score < v.max_score]
        assert losing == [name], mistake
        assert [other for other, v in verdicts.items() if v.mistakes] == [name], mistake


def test_each_leaves_some_credit_unless_the_answer_is_constant(known):
    nothing = {(mistake, name) for mistake, name, _, v in known if not v[name].score}
    assert {case for case in nothing if case[0] != "returns-none"} == {("l1-no-abs", "l1_gradient")}


def test_each_is_tried_in_at_least_two_forms_in_each_function(grader, known):
    tried = Counter((mistake, name) for mistake, name, *_ in known)
    assert [case for case, count in tried.items() if count < 2] == []
    assert {form[0] for form in FORMS} == grader.plan.guides["hinge_loss"].advice.keys()


def test_pasted_examples_give_the_printed_values(known):
    def pasted(source, call):
        namespace = {}
        exec(source, namespace)
        with np.errstate(all="ignore"):
            return eval(call, namespace)

    def flat(value):
        parts = value if isinstance(value, tuple) else [value]
        return np.concatenate([np.ravel(part).astype(float) for part in parts])

    examples = [(source, v[f]) for _, f, source, v in known if v[f].example]
    assert len(examples) > 250
    for source, verdict in examples:
        call, expected, got = verdict.example.call, verdict.example.expected, verdict.example.got
        assert flat(pasted(REFERENCE, call)) == pytest.approx(flat(eval(expected)), rel=1e-9)
        assert got != expected
        if got == "an error":
            with pytest.raises(Exception) as error:
                pasted(source, call)
            assert verdict.error.startswith(error.typename)
        else:
            printed = flat(eval(got, {"nan": np.nan, "inf": np.inf}))
            assert flat(pasted(source, call)) == pytest.approx(printed, rel=1e-9, nan_ok=True)


def test_advice_points_to_real_sections_and_holds_no_code(grader):
    handout = (ROOT / "solutions/handout.md").read_text()
    headings = set(re.findall(r"(?m)^#+ (?:\d+\. )?(.*)", handout))
    body = [line.strip() for line in REFERENCE.split("\n") if re.match(r"    +\w+ = ", line)]
    for guide in grader.plan.guides.values():
        for advice in guide.advice.values():
            assert advice.section in headings
            assert not [line for line in body if line in advice.message + advice.hint]


@pytest.mark.parametrize("name", ["hinge_loss", "l2_penalty"])
def test_pairs_are_named_in_full(grader, name):
    """`make mutants` does this for every function."""
    found = pairs(grader, name)
    assert sum(ids == named for ids, named in found) >= 0.95 * len(found) > 0
    assert [named for ids, named in found if named - ids] == []


@pytest.mark.parametrize("name", ["hinge_loss", "svm_gradient", "l1_gradient"])
def test_the_checks_agree_with_an_independent_oracle_on_mutants(grader, name):
    """`make mutants` does this for every function, in both solutions."""
    solution = SOLUTIONS[0]
    for code in mutants(solution.functions[name]):
        verdict, _ = graded(grader, name, solution.source({name: code}))
        function = solution.load(name, solution.functions | {name: code})
        assert (verdict.outcome == "passed") == is_right(name, function), code


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("l2_penalty", "np.sum(W * W)", "np.sum(W * W) + 3", "exactly 3 too high"),
        ("hinge_loss", "return cost", "return cost - delta", "exactly delta too low"),
        ("svm_gradient", "return dW / n", "return 2 * dW / n", "exactly 2 times"),
        ("svm_gradient", "return dW", "dW[0] = 0\n    return dW", "only row 0 differs"),
        ("l1_penalty", "abs(w)", "abs(np.float32(w))", "close, but not exact"),
        ("l2_gradient", "W + W", "W + abs(W)", "only goes wrong when a weight is negative"),
        ("svm_loss_naive", "zip(X, y,", "zip(X[:200], y[:200],", "hundreds of examples"),
    ],
)
def test_an_unknown_mistake_is_measured_and_not_named(verdicts, name, old, new, said):
    verdict = verdicts(SECOND.replace(old, new))[name]
    assert verdict.mistakes == []
    assert said in verdict.advice[0].message
    assert 0 < verdict.score < verdict.max_score


def test_a_mistake_that_explains_only_the_probes_is_not_named(verdicts):
    code = SECOND.replace("return W + W", "return W if W.size < 7 else 3 * W")
    assert verdicts(code)["l2_gradient"].mistakes == []


def test_an_error_is_traced_to_the_statement_that_really_failed(verdicts):
    code = SECOND.replace("W + W", "two * W") + "one = int('one')\ntwo = 2 * one"
    verdict = verdicts(code)["l2_gradient"]
    assert (verdict.place.code, verdict.error[:10]) == ("one = int('one')", "ValueError")
