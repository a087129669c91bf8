"""Counterexamples and conditions of statements with measures and sequences."""

import pickle

import pytest
from sympy import ImmutableMatrix, Lambda, MatrixSymbol, Ne, Rational, Symbol, sqrt, symbols

import covarify as cv
from covarify.symbolic.kernel.meaning import meaning, slot
from covarify.symbolic.kernel.terms import conjuncts, number, replace, variable
from covarify.symbolic.statements.statement import read_statement
from covarify.symbolic.verdicts.points import point
from covarify.symbolic.verdicts.summary import needs

x, y, z, u = symbols("x y z u", real=True)
n = Symbol("n", integer=True, positive=True)
g, third = MatrixSymbol("g", n, 1), Rational(1, 3)


def test_a_counterexample_is_a_distribution_that_breaks_the_claim():
    verdict = cv.prove(cv.mean(x * y, (x, y)) >= cv.mean(x, (x, y)) * cv.mean(y, (y, x)))
    (atoms,) = verdict.counterexample.values()
    assert all(w > 0 for w, _ in atoms) and sum(w for w, _ in atoms) == 1
    means = [sum(w * at[axis] for w, at in atoms) for axis in (0, 1)]
    assert sum(w * a * b for w, (a, b) in atoms) < means[0] * means[1]
    replayed = cv.replay(verdict.certificate)
    assert f"at      {replayed.point}\n" in repr(verdict)
    for text in (verdict.explain(), verdict._repr_markdown_(), repr(replayed)):
        assert "weight" in text and "N[" not in text and "w[" not in text
    assert pickle.loads(pickle.dumps(verdict)).counterexample == verdict.counterexample


def test_a_hinted_measure_comes_back_as_it_was_given():
    atoms = [(third, 5), (2 * third, sqrt(2))]
    verdict = cv.prove(cv.mean(z, z) ** 2 >= cv.mean(z**2, z), hint={z: atoms})
    assert verdict.counterexample == {z: atoms}
    assert "z ~ {weight 1/3 at 5, weight 2/3 at √2}" in repr(verdict)


def test_a_joint_hint_may_list_its_variables_in_any_order():
    verdict = cv.prove(cv.mean(x * cv.dot(g, g), (x, g)) >= 0, hint={(g, x): [(1, ([1, 7], -3))]})
    assert verdict.counterexample == {n: 2, (x, g): [(1, (-3, ImmutableMatrix([1, 7])))]}


def test_a_variable_that_is_also_free_keeps_its_own_value():
    hint = {z: 3, (z,): [(-2, 4)]}
    assert cv.prove(cv.integral(z, z) > z, hint=hint).counterexample == hint


@pytest.mark.parametrize(
    ("hint", "message"),
    [
        ({z: 3}, r"list of \(weight, z\) pairs"),
        ({z: [(1, x)]}, "constant number"),
        ({(x, z): [(1, (0, 0))]}, "measure for x, z, but the statement has one only for z"),
    ],
)
def test_a_bad_hint_for_a_measure_says_what_is_needed(hint, message):
    with pytest.raises(cv.StatementError, match=message):
        cv.prove(cv.mean(z, z) >= 0, hint=hint)


def test_a_huge_measure_in_a_certificate_is_cut_short():
    witness = {variable("N[z]"): number(10**30), "w[z]": number(0), "z": slot(0)}
    assert point(read_statement("integral(z, z) > 0").statement, witness).endswith("at 12, …}")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("sum(a(i), (i, 1, T)) > a(0)", "T = 2, a(0) = 1, a(1) = 0, a(2) = 5"),
        ("sum(a(i), (i, 1, T)) > a(1/2)", "T = 2, a(u) = u³ - 2·u + 1"),
        ("sum(a'(i), (i, 1, T)) > 0", "T = 2, a(u) = u³ - 2·u + 1"),
        ("sum(a(i), (i, 1, 50*T)) > 0", "T = 2, a(u) = u³ - 2·u + 1"),
        ("forall(y, a(y) > sum(a(i), (i, 1, T)))", "T = 2, a(u) = u³ - 2·u + 1"),
    ],
)
def test_a_sequence_is_shown_by_its_values_only_if_nothing_else_matters(text, shown):
    witness = {variable("T"): number(2), "a": slot(0) ** 3 - 2 * slot(0) + 1}
    assert point(read_statement(text, (), [cv.function("a")]).statement, witness) == shown


def test_a_sequence_is_still_a_function_in_the_counterexample():
    a, i = cv.function("a"), Symbol("i", integer=True)
    hint = {a: Lambda(u, u**3 - 2 * u + 1)}
    assert cv.prove(cv.sum(a(i), (i, 1, 2)) < a(0), hint=hint).counterexample == hint


@pytest.mark.parametrize(
    ("text", "need"),
    [
        ("mean(1/z, z) > 0", "z ≠ 0 at each atom of z"),
        ("1/integral(z^2, z) > 0", "∫_z[z²] ≠ 0"),
        ("mean(1/(z - mean(z, z)), z) > 0", "z - 𝔼_z[z] ≠ 0 at each atom of z"),
        ("mean(1/y, (x, y)) > 0", "y ≠ 0 at each atom of (x, y)"),
        ("mean(mean(1/(x - z), x), z) > 0", "x - z ≠ 0 at each atom of z and of x"),
        ("convex(mean(y/z, z), y > 0)", "z ≠ 0 at each atom of z"),
        ("convex(y/c, y)", "c ≠ 0"),
        ("mean(z/c, z) > 0", "c ≠ 0"),
        # These may be over nothing at all.
        ("integral(z/c, z) > 0", "c ≠ 0 at each atom of z"),
        ("sum(1/c, (i, 1, k)) > 0", "for all j = 1..k: c ≠ 0"),
    ],
)
def test_a_condition_is_stated_by_the_variable_of_its_measure(text, need):
    statement = read_statement(text).statement
    assert need in needs(statement, conjuncts(meaning(statement.goal).defined))


def test_a_condition_on_a_class_can_be_given_back():
    goal = cv.convex(y**2 + 1 / x, y)
    assert cv.prove(goal).conditions == (Ne(x, 0),)


def test_a_condition_on_a_mean_can_be_given_back():
    goal = cv.equal(1 / cv.mean(z, z), 1 / cv.mean(z, z))
    assert cv.prove(goal).conditions == (Ne(cv.mean(z, z), 0),)


def test_the_values_of_a_sequence_are_simplified():
    statement = read_statement("sum(a(i), (i, 1, T)) > 0", (), [cv.function("a")]).statement
    body = read_statement("u*(11 - 22/sqrt(125))*sqrt(5)*sqrt(5) = 0", ()).statement.goal
    formula = replace(meaning(body.arguments[0]).value, {variable("u"): slot(0)})
    assert (
        point(statement, {variable("T"): number(1), "a": formula}) == "T = 1, a(1) = 55 - 22·√5/5"
    )
