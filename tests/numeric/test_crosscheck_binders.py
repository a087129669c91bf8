"""Forged findings about sums, structured matrices, gradients and functions of matrices."""

import pytest
import sympy as sp
from sympy import BlockMatrix, DiagMatrix, KroneckerProduct, Rational, Trace
from sympy.matrices.expressions.matexpr import MatrixElement

import covarify as cv
from covarify.symbolic.kernel.meaning import meaning, slot
from covarify.symbolic.kernel.terms import ONE, make, number
from covarify.symbolic.statements.from_sympy import Reader
from covarify.symbolic.verdicts.verdict import Status

from .test_crosscheck import check, point

m, n = sp.symbols("m n", integer=True, positive=True)
i, k = sp.symbols("i k", integer=True)
t, u = sp.symbols("t u", real=True)
A, B, X = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n), sp.MatrixSymbol("X", m, n)
x, y = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("y", n, 1)
f, psi, W = cv.function("f"), cv.function("psi", n, 1), cv.function("W", n, n)
equal, half, ALL = cv.equal, Rational(1, 2), (i, 0, n - 1)
LOGS = x.applyfunc(sp.Lambda(u, sp.log(u)))
GAUSS = equal(2 * cv.sum(i, (i, 1, k)), k * (k + 1))
PULLED = psi.jacobian(x).T * f.hessian(psi(x)) * psi.jacobian(x)
ROOT = cv.power(A, half)
ROOT_SLOPE = cv.diff(cv.power(A + t * B * B.T, half), t, at=0)
BEND = cv.hessian(cv.dot(y, psi(x)), x)

TRUE = {
    "a limit": (GAUSS, [k >= 0]),
    "a name that is bound and free": (equal(cv.sum(i, (i, 1, 2)) + i, i + 3), []),
    "an index": (x[k, 0] ** 2 <= cv.norm(x) ** 2, [k >= 0, k < n]),
    "a range": (cv.dot(x, cv.softmax(y)) > 0, [cv.forall(ALL, x[i, 0] > 0)]),
    "one entry of an undefined matrix": (x[n - 1, 0] > 0, [MatrixElement(LOGS, 0, 0) > 0]),
    "a cancelling inner product": (equal(cv.dot(x, (A - A.T) * x / 3), 0), []),
    "a square at 0": (equal(cv.grad(cv.norm(x) ** 2, x, at=0 * x), 0 * x), []),
    "a singular root": (equal(ROOT * ROOT, A), [cv.positive_semidefinite(A)]),
    "a root's slope": (
        equal(ROOT * ROOT_SLOPE + ROOT_SLOPE * ROOT, B * B.T),
        [cv.positive_definite(A)],
    ),
    "a tiny exponential": (cv.positive_definite(cv.expm(DiagMatrix(300 * x))), []),
    "a saturated softmax": (cv.softmax(300 * x)[0, 0] < 1, [n > 1]),
    "a chain": (equal(cv.grad(f(psi(x)), x), psi.jacobian(x).T * f.grad(psi(x))), []),
    "a symmetric Hessian": (cv.symmetric(BEND), []),
    "equal inputs": (equal(f.grad(x), f.grad(y)), [equal(3 * x, 3 * y)]),
    "for all, in the goal": (cv.forall(y, cv.dot(y, A * y) >= 0), [cv.positive_semidefinite(A)]),
}
FALSE = {
    "a sum that runs backwards": (GAUSS, []),
    "an index outside": (x[k, 0] ** 2 <= cv.norm(x) ** 2, [k >= 0, k <= n]),
    "a short range": (cv.forall(ALL, x[i, 0] > 0), [cv.forall((i, 1, n - 1), x[i, 0] > 0), n > 1]),
    "a lost transpose": (equal(cv.grad(Trace(A * B), B), A), []),
    "a corner": (cv.norm(cv.grad(cv.norm(x), x)) <= 1, []),
    "a lost curvature": (equal(cv.hessian(f(psi(x)), x), PULLED), []),
    "a scalar's rule": (equal(cv.diff(W(t) ** 2, t), 2 * W(t) * cv.diff(W(t), t)), []),
    "swapped factors": (equal(KroneckerProduct(A, X), KroneckerProduct(A.T, X)), []),
    "blocks": (cv.symmetric(BlockMatrix([[A, B], [B, A]])), [cv.symmetric(A)]),
    "an indefinite root": (equal(ROOT * ROOT, A), [cv.symmetric(A)]),
    "exponentials": (equal(cv.expm(A) * cv.expm(B), cv.expm(A + B)), []),
    "norms": (cv.norm(X, "nuc") <= cv.norm(X, 2), []),
    "for all, in the goal": (cv.forall(y, cv.dot(y, A * y) >= 0), [cv.symmetric(A)]),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_statement_is_sampled_and_passes(name):
    result = check(*TRUE[name])
    assert (result.disagreement, result.reason) == (None, None)
    assert result.samples >= 5


@pytest.mark.parametrize("name", FALSE)
def test_a_false_proof_meets_an_objection(name):
    objection = check(*FALSE[name]).disagreement
    assert objection.startswith("at ") and "#" not in objection


def test_a_condition_has_nameless_binders():
    claim = cv.forall(ALL, x[i, 0] * sp.Abs(x[i, 0]) >= 0)
    conditions = (meaning(Reader().read(LOGS)).defined,)
    assert check(claim, status=Status.CONDITIONAL).disagreement
    result = check(claim, status=Status.CONDITIONAL, conditions=conditions)
    assert result.samples > 50 and not result.disagreement


def test_what_cannot_be_sampled_gives_a_reason():
    everywhere, large = cv.forall(y, f(y) >= f(x)), sp.MatrixSymbol("L", 60, 60)
    assert "for all" in check(sp.Not(everywhere), [f(x) > f(0 * x)]).reason
    assert "too long" in check(equal(cv.grad(cv.norm(large) ** 2, large), 2 * large)).reason
    assert "limit" in check(cv.sum(i**2, (i, 0, sp.floor(Trace(A)))) >= 0).reason


def refuted(goal, given, power):
    """At x = (1, 0), where f is the squared norm to this power."""
    column = slot(0, (number(2), ONE))
    body = make("matrix", make("trace", column.T * column) ** power, data=(1, 1))
    witness = {**point({n: 2, x: sp.Matrix([1, 0])}), "f": body}
    return check(goal, given, Status.REFUTED, witness=witness)


def test_a_function_of_a_matrix_as_counterexample():
    goal = equal(f.hessian(x), 2 * sp.Identity(n))
    assert (refuted(goal, [], 2).samples, refuted(goal, [], 2).disagreement) == (1, None)
    assert "the goal holds" in refuted(goal, [], 1).disagreement


def test_a_counterexample_is_tried_at_instances_of_for_all():
    quadratic = cv.forall(y, equal(f(2 * y), 4 * f(y)))
    assert not refuted(f(x) > 1, [quadratic], 1).disagreement
    assert "does not hold" in refuted(f(x) > 1, [quadratic], 2).disagreement
    assert refuted(quadratic, [], 2).samples == 1
    assert "the goal holds" in refuted(quadratic, [], 1).disagreement
