"""Right and forged counterexamples that are measures, sequences and functions of a class."""

import pytest
import sympy as sp
from sympy import Rational

import covarify as cv
from covarify.symbolic.kernel.meaning import slot
from covarify.symbolic.kernel.terms import make, number, variable
from covarify.symbolic.verdicts.verdict import Status

from .test_crosscheck import check, point

T = sp.Symbol("T", integer=True, positive=True)
i = sp.Symbol("i", integer=True)
k = sp.Symbol("k", integer=True, nonnegative=True)
a, u, z = sp.symbols("a u z", real=True)
y, h = sp.MatrixSymbol("y", 3, 1), sp.Function("h")
SLOT = slot(0)


def refuted(goal, given=(), values=None, **bodies):
    return check(goal, given, Status.REFUTED, witness={**point(values or {}), **bodies})


def is_confirmed(result):
    return (result.samples, result.disagreement) == (1, None)


def at_atoms(goal, count, weight):
    """The k-th atom is at k."""
    witness = {variable("N[z]"): number(count), "w[z]": weight, "z": SLOT}
    return check(goal, [], Status.REFUTED, witness=witness)


def test_a_measure():
    no_variance = cv.equal(cv.mean(z**2, z), cv.mean(z, z) ** 2)
    assert is_confirmed(at_atoms(no_variance, 2, SLOT / 3))
    assert "the goal holds" in at_atoms(no_variance, 1, SLOT).disagreement
    assert "does not hold" in at_atoms(no_variance, 2, SLOT / 4).disagreement
    assert "does not hold" in at_atoms(cv.mean(z**2, z) >= 0, 2, 5 - 3 * SLOT).disagreement
    assert is_confirmed(at_atoms(cv.integral(z**2, z) >= 0, 2, 5 - 3 * SLOT))


def test_a_sequence():
    given = [cv.forall((i, 0, T - 1), cv.equal(h(i + 1), 2 * h(i)))]
    assert is_confirmed(refuted(h(T) < 2, given, {T: 1}, h=SLOT + 1))
    assert "does not hold" in refuted(h(T) < 2, given, {T: 2}, h=SLOT + 1).disagreement


def test_a_limit_may_depend_on_the_variable_of_a_for_all():
    bounded = cv.forall(k, cv.sum(h(i), (i, 1, k)) <= 20)
    assert is_confirmed(refuted(bounded, h=SLOT))
    assert "no sample" in refuted(bounded, h=SLOT / 1000).reason
    assert "does not hold" in refuted(h(1) < 0, [bounded], h=SLOT).disagreement


@pytest.mark.parametrize(
    ("hypothesis", "inside", "outside"),
    [
        (cv.convex(h(u), u), SLOT**4, SLOT**4 - SLOT**2 / 100),
        (cv.strongly_convex(h(u), u, 2), SLOT**2, SLOT**4),
        (cv.lipschitz(h(u), u, 1), make("sin", SLOT), SLOT**2 / 1000),
        (cv.lipschitz_gradient(h(u), u, 1), make("cos", SLOT), make("cos", SLOT) * 101 / 100),
        (cv.forall(u, h(u) >= 0), (SLOT - 3) ** 2, (7 * SLOT - 3) ** 2 - number(1) / 100),
    ],
)
def test_a_function_must_be_in_its_class(hypothesis, inside, outside):
    assert is_confirmed(refuted(h(0) > 100, [hypothesis], h=inside))
    assert "does not hold" in refuted(h(0) > 100, [hypothesis], h=outside).disagreement
    assert is_confirmed(refuted(hypothesis, h=outside))
    assert not is_confirmed(refuted(hypothesis, h=inside))
    assert is_confirmed(refuted(h(0) > 100, [sp.Not(hypothesis)], h=outside))
    assert is_confirmed(refuted(sp.Not(hypothesis), h=inside))


def test_a_goal_that_holds_everywhere_meets_an_objection_only_if_that_is_certain():
    bowl = cv.norm(y) ** 2 + a * y[0, 0] * y[1, 0]
    assert is_confirmed(refuted(cv.convex(bowl, y), values={a: Rational(21, 10)}))
    assert "the goal holds" in refuted(cv.convex(bowl, y), values={a: 2}).disagreement
    hidden = refuted(cv.forall(u, sp.Ne(sp.exp(u), 5)))
    assert (hidden.samples, hidden.disagreement) == (0, None) and "no sample" in hidden.reason
