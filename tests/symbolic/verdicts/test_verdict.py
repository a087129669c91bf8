import json

import pytest
import sympy
from sympy import Eq, Function, Identity, Lambda, MatrixSymbol, Symbol, exp, log

import covarify as cv
from covarify.symbolic.verdicts.verdict import weakest

x, y = sympy.symbols("x y", real=True)
n = Symbol("n", integer=True, positive=True)
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
f = Function("f")


def test_only_the_prover_makes_verdicts_and_nobody_changes_them():
    with pytest.raises(TypeError):
        cv.Verdict()
    verdict = cv.prove(x**3 >= 0)
    with pytest.raises(AttributeError):
        verdict.status = "proved"
    verdict.certificate["status"] = "proved"
    assert cv.replay(verdict.certificate).status == "refuted"


@pytest.mark.parametrize(
    ("goal", "status"),
    [
        (exp(x) >= 1 + x, "proved"),
        (cv.equal(A * cv.inv(A), Identity(n)), "conditional"),
        (Eq(A * B, B * A), "refuted"),
    ],
)
def test_a_certificate_replays_from_json_as_the_same_statement(goal, status):
    verdict = cv.prove(goal)
    replayed = cv.replay(json.loads(json.dumps(verdict.certificate)))
    assert (verdict.status, verdict.trust) == (status, "certificate")
    assert (replayed.status, replayed.statement) == (status, verdict.statement)
    assert bool(verdict) == (status == "proved")


def test_conditions_say_what_definedness_takes():
    assert cv.prove(Eq((x**2 - 1) / (x - 1), x + 1)).conditions == (sympy.Ne(x, 1),)
    assert set(cv.prove(Eq(log(x * y), log(x) + log(y))).conditions) == {x > 0, y > 0}


def test_conditions_that_cannot_hold_leave_it_undecided():
    assert cv.prove(Eq(log(x) + log(-x), 5)).status == "undecided"


def test_contradictory_hypotheses_prove_nothing():
    with pytest.raises(cv.ContradictoryHypotheses):
        cv.prove(x > 7, given=[x * y > 1, x < 0, y > 0])


def test_the_scope_is_never_wider_than_the_proof():
    assert (
        cv.prove(Eq(sympy.Trace(A * B), sympy.Trace(B * A), evaluate=False)).scope
        == "all dimensions"
    )
    assert cv.prove(sympy.Trace(Identity(n)) > 2, given=[n >= 3]).scope == "dimensions with n ≥ 3"
    C = MatrixSymbol("C", 2, 2)
    cayley_hamilton = cv.equal(C * C + sympy.Determinant(C) * Identity(2), sympy.Trace(C) * C)
    assert cv.prove(cayley_hamilton).scope == "C of size 2×2"
    assert cv.prove(Eq(A * B, B * A)).scope == "n = 2"
    assert cv.prove(f(x) ** 2 >= 0).scope == "any smooth f"


def test_a_function_is_refuted_by_a_lambda():
    witness = cv.prove(Eq(f(x + y), f(x) + f(y))).counterexample
    function, a, b = witness[f], witness[x], witness[y]
    assert isinstance(function, Lambda)
    assert function(a + b) != function(a) + function(b)


def test_hypotheses_are_not_differentiated():
    assert cv.prove(Eq(f(x).diff(x), 0), given=[Eq(f(x), 0)]).status == "refuted"


def test_a_hint_is_checked_not_believed():
    assert cv.prove(x < y + 7, hint={x: 1234}).counterexample[x] == 1234
    ignored = cv.prove(x**2 + 1 > x, hint={x: 3})
    assert ignored
    assert "hint" in repr(ignored)
    with pytest.raises(cv.StatementError, match="hint names y"):
        cv.prove(x > 0, hint={y: 1})


def test_a_combined_verdict_is_as_weak_as_its_weakest_part():
    proved, conditional = cv.prove(x**2 + 1 > x), cv.prove(cv.equal(log(x**2), 2 * log(x)))
    both = weakest([proved, conditional])
    assert both.status == cv.replay(both.certificate).status == "conditional"
    assert weakest([both, cv.prove(x > 0)]).status == "refuted"


def test_a_constant_never_takes_a_users_letter_in_one_line_of_the_reasoning():
    e, pi = sympy.symbols("e pi", real=True)
    proof = cv.prove(sympy.And(e**2 + sympy.E > 2, pi**2 + sympy.pi > 3)).explain()
    assert ") exp(1) > 2" in proof and ") acos(-1) > 3" in proof
    assert "false: left exp(1) + 1" in cv.prove(e + sympy.E > 4 * e, hint={e: 1}).explain()
    square, own = (sympy.MatrixSymbol(name, *[sympy.Symbol("n")] * 2) for name in "AI")
    verdict = cv.prove(cv.equal(square * cv.inv(square) * own, own), [cv.invertible(square)])
    assert "A·A⁻¹ = Identity" in verdict.explain()
