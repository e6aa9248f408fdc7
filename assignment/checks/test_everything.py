"""Checks that every function gets, and the two on vectorizing."""

from growth import growing_problem, lines_stay_flat, memory_stays_linear
from selfcheck.checking import check, close_to
from strategies import VECTORIZED


@check(weight=3)
def test_recorded_answers(student, recorded):
    """Small inputs give the recorded answers."""
    for args, answer in recorded:
        assert student(*args) == close_to(answer)


@check(mistake="mutates-input", costs=0.2)
def test_arguments_come_back_unchanged(student, recorded):
    """The arguments come back unchanged."""
    for args, _ in recorded:
        student.observe(*args)
    assert not student.changed_an_argument


@check(*VECTORIZED, mistake="loops-over-examples", costs=0.6)
def test_no_loop_over_examples(student):
    """More examples do not make more lines of Python run."""
    assert lines_stay_flat(student, growing_problem(64), growing_problem(256))


@check(*VECTORIZED, mistake="quadratic-memory", costs=0.2)
def test_no_square_array(student):
    """Memory grows in proportion to the number of examples, not to its square."""
    assert memory_stays_linear(student, growing_problem(64), growing_problem(256))
