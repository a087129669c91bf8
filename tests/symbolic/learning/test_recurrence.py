import pytest
import sympy

import covarify as cv
from covarify.symbolic.learning.rules.recurrence import quantities, recurrences_of
from covarify.symbolic.learning.rules.symbolic_steps import symbolic_outcomes


def read(rule):
    [traced] = symbolic_outcomes([], 1, None)
    [recurrence] = recurrences_of(rule, traced.reader, traced.points[0])
    return recurrence, traced.points[0]


def test_a_recurrence_has_one_variable_for_each_part_of_the_state():
    recurrence, at = read(cv.rules.adam)
    column = quantities(at)[-1].shape
    assert [each.shape for each in recurrence.states] == [column, column, None, None]
    assert read(cv.rules.newton)[0].states == ()


@pytest.mark.parametrize(
    "rate",
    [
        lambda count: 1 if count == 1000 else 2,
        lambda count: 1 if count + 1 != 1000 else 2,
        lambda count: 1 if count > 1000 else 2,
        lambda count: 1 if count in {1000, 2000} else 2,
        lambda count: 1 if count % 1000 else 2,
        lambda count: int(count),
    ],
)
def test_python_may_not_branch_on_the_state(rate):
    rule = cv.Rule(lambda at, count: (rate(count) * at.gradient, count + 1), lambda at: 0)
    with pytest.raises(cv.StatementError, match="Piecewise"):
        read(rule)


def test_the_state_keeps_its_shape():
    rule = cv.Rule(lambda at, _: (at.gradient, at.gradient), lambda at: sympy.S.Zero)
    with pytest.raises(cv.StatementError, match="ZeroMatrix"):
        read(rule)


def test_the_first_state_may_not_be_told_by_its_type():
    def update(at, mean):
        mean = at.gradient if getattr(mean, "is_ZeroMatrix", False) else (mean + at.gradient) / 2
        return -mean, mean

    with pytest.raises(cv.StatementError, match="every state alike"):
        read(cv.Rule(update, lambda at: sympy.ZeroMatrix(*at.theta.shape)))
