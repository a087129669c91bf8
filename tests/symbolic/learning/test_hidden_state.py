"""One call of a rule stands for every step, so what that call cannot show must be refused."""

import itertools

import pytest
import sympy
from sympy import Identity, Min

import covarify as cv


def descent(at):
    return -at.gradient


def counting(factor):
    return cv.Rule(lambda at, k: (-factor(k) * at.gradient, k + 1), lambda at: sympy.Integer(0))


class Calls:
    count = 0


def by_class():
    Calls.count += 1
    return Calls.count


def by_closure(calls=[0]):  # noqa: B006
    calls[0] += 1
    return calls[0]


ticks = (each for each in itertools.count())


@pytest.mark.parametrize("count", [by_class, by_closure, lambda: next(ticks)])
def test_a_python_counter_is_refused_before_it_shows(count):
    def late(at):
        return -at.gradient / (2 if count() > 50 else 1)

    inner = cv.Rule(lambda at, state: (late(at), state), lambda at: ())
    for rule in (late, lambda at: inner.update(at, ())[0]):
        with pytest.raises(cv.StatementError, match="remembers"):
            cv.same_rule(rule, descent, steps="all")


def test_a_gradient_that_is_kept_in_a_closure_is_refused_each_time():
    last = None

    def optimistic(at):
        nonlocal last
        old, last = at.gradient if last is None else last, at.gradient
        return old - 2 * at.gradient

    for _ in range(2):
        with pytest.raises(cv.StatementError, match="Python variable last"):
            cv.same_rule(optimistic, descent, steps="all")


@pytest.mark.parametrize(
    "test",
    [lambda k: k.is_odd, lambda k: sympy.ask(sympy.Q.odd(k)), lambda k: (k - 50).is_positive],
)
def test_sympy_may_not_be_asked_about_the_state(test):
    with pytest.raises(cv.StatementError, match="Piecewise"):
        cv.same_rule(counting(lambda k: 2 if test(k) else 1), descent, steps="all")


@pytest.mark.parametrize(
    "test",
    [
        lambda k: (k > 50) is sympy.true,
        lambda k: k.is_Integer and k > 50,
        lambda k: isinstance(k, int | sympy.Integer) and k > 50,
    ],
)
def test_a_late_test_by_identity_or_type_is_refused(test):
    with pytest.raises(cv.StatementError, match="what kind of object"):
        cv.same_rule(counting(lambda k: 2 if test(k) else 1), descent, steps="all")


def test_a_second_dummy_named_t_is_not_the_counter():
    first, second = sympy.Dummy("t"), sympy.Dummy("t")
    pair = counting(lambda k: first + k), lambda at: -(first + second) * at.gradient
    assert cv.same_rule(*pair, steps="all").status == "refuted"


def test_a_size_in_the_rule_is_that_size_in_the_hypotheses():
    n = sympy.Symbol("n", positive=True, integer=True)

    def damped(factor):
        return lambda at: -factor * (at.hessian + Identity(n)) * at.gradient

    pair = damped(Min(n, 2) / 2), damped(1)
    assert cv.same_rule(*pair, steps="all").status == "refuted"
    assert cv.same_rule(*pair, steps="all", given=[n >= 2]).status != "refuted"
    with pytest.raises(cv.StatementError, match="a constant in one place and a size in another"):
        cv.same_rule(lambda at: -n * at.gradient, damped(n), steps="all")
