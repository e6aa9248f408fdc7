"""The checks themselves, and the plan that is drawn from them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import UserError
from autograder.course import BUNDLED, Course
from tests.kit import put

FIVE_FACTS = [
    "The loss is never negative",
    "Scaling W up changes nothing once all margins are above 1",
    "Including the correct class",
    "L1 prefers sparse weights",
    "L2 prefers spread weights",
]


@pytest.fixture(scope="module")
def checks(grader):
    return [check for checks in grader.plan.checks.values() for check in checks]


@pytest.mark.parametrize("fact", FIVE_FACTS)
def test_the_named_facts_are_public_properties(checks, fact):
    assert any(
        check.title.startswith(fact) and check.public and check.generated for check in checks
    )


def test_every_title_is_a_sentence(checks):
    assert [c.title for c in checks if not c.title.endswith(".") or c.title.count(" ") < 3] == []


def test_there_are_1000_examples_and_100_points(grader):
    assert grader.plan.examples >= 1000
    assert Course(BUNDLED).max_score == 100


def test_inputs_are_those_that_the_stubs_promise(grader):
    for guide in grader.plan.guides.values():
        for i in range(len(guide.calls)):
            given = dict(zip(guide.parameters, guide.arguments(i), strict=True))
            arrays = {name: a for name, a in given.items() if isinstance(a, np.ndarray)}
            assert all(a.dtype == (np.int64 if n == "y" else float) for n, a in arrays.items())
            C = len(given.get("W", given.get("scores")))
            assert 2 <= C < 64 and given.get("delta", 1) > 0 and given.get("reg", 0) >= 0
            if "X" in given:
                assert given["X"].shape == (len(given["y"]), given["W"].shape[1])
                assert 0 <= given["y"].min() <= given["y"].max() < C


def test_gradients_meet_kinks_and_every_kind_of_input(grader):
    for name in ("svm_gradient", "svm_objective"):
        guide = grader.plan.guides[name]
        assert len(guide.kinks) >= 20
        assert [kind.description for kind in guide.kinds if not kind.calls] == []


shares = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)
directions = st.lists(st.integers(-3, 3), min_size=4, max_size=4).map(np.array)


@given(st.lists(st.tuples(shares, directions), min_size=1, max_size=8), directions.filter(np.any))
def test_exactly_the_mixes_of_kink_directions_are_subgradients(grader, terms, outward):
    from subgradients import within

    found = [direction * 1.0 for _, direction in terms]
    assert within(sum(share * direction for share, direction in terms), found)
    furthest = sum((d for d in found if d @ outward > 0), np.zeros(4))
    assert not within(furthest + 1e-6 * outward, found)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no exercise"),
        ("[f]\npoints = 2.5\nsection = ''", "points"),
        ("[f]\npoints = 2\nsection = ''\nmay_cal = []", "may_cal"),
        ("[f]\npoints = 2\nsection = ''\nmay_call = ['g']", "g, which is not an exercise"),
    ],
)
def test_a_faulty_rubric_is_refused(tmp_path, text, said):
    with pytest.raises(UserError, match=said):
        assert Course(put(tmp_path, {"autograder/checks/rubric.toml": text})).rubric
