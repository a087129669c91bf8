"""Points whose functions solve a differential equation, or are nondegenerate everywhere."""

import numpy
import pytest
import scipy.linalg
import sympy
from flint import ctx, fmpq_mat
from sympy import Function, MatrixSymbol, Rational, ZeroMatrix, exp, symbols

import covarify as cv
from covarify.symbolic.kernel.evaluation import compute
from covarify.symbolic.kernel.meaning import satisfaction
from covarify.symbolic.kernel.terms import TRUE, make, number
from covarify.symbolic.prover.base.effort import Budget, Effort
from covarify.symbolic.prover.confirm.closed import establish_quantified
from covarify.symbolic.prover.points.quantified import floats
from covarify.symbolic.prover.refute.quantified import QuantifiedRefuter
from covarify.symbolic.statements.statement import read_statement
from tests.symbolic.prover.points.test_counterexample_claims import replayed

m, n = symbols("m n", integer=True, positive=True)
k, s, a = symbols("k", nonnegative=True), symbols("s", real=True), symbols("a", positive=True)
x, y, size = Function("x", real=True), Function("y", real=True), Function("size", positive=True)
t, u, A = MatrixSymbol("t", n, 1), MatrixSymbol("u", n, 1), MatrixSymbol("A", n, n)
path, psi, loss = cv.function("path", n), cv.function("psi", m), cv.function("loss")
slopes = cv.jacobian(psi(u), u)


def follows(curve, field):
    return cv.forall(s, cv.equal(cv.diff(curve, s), field))


FROM_ZERO = cv.equal(path(0), ZeroMatrix(n, 1))
LINEAR_FLOW = [FROM_ZERO, follows(path(s), -2 * A * (path(s) - t)), cv.positive_definite(A)]
FALSE_CLAIMS = {
    "the wrong rate": (
        cv.equal(cv.norm(path(k) - t) ** 2, exp(-3 * k) * cv.norm(t) ** 2),
        [FROM_ZERO, follows(path(s), -2 * (path(s) - t))],
    ),
    "a rate for every matrix": (cv.norm(path(k) - t) <= exp(-k) * cv.norm(t), LINEAR_FLOW),
    "a straight path": (
        cv.equal(cv.dot(path(k), t) ** 2, cv.norm(path(k)) ** 2 * cv.norm(t) ** 2),
        LINEAR_FLOW,
    ),
    "an unknown loss": (loss(path(k)) >= loss(path(0)), [follows(path(s), -loss.grad(path(s)))]),
    "a path for each task": (
        cv.equal(path(k, t) - t, exp(-k) * (path(0, t) - t)),
        [cv.forall(t, follows(path(s, t), -2 * (path(s, t) - t)))],
    ),
    "two rates": (
        x(k) >= exp(-2 * k),
        [
            *(follows(x(s), y(s) - 2 * x(s)), follows(y(s), x(s) - 2 * y(s))),
            *(cv.equal(x(0), 1), cv.equal(y(0), Rational(-1, 2))),
        ],
    ),
    "second order": (x(k) ** 2 <= x(0) ** 2, [follows(x(s).diff(s), -3 * x(s).diff(s) - 2 * x(s))]),
    "rotation": (
        x(k) <= -1,
        [follows(x(s), y(s)), follows(y(s), -x(s)), cv.equal(x(0), -1), cv.equal(y(0), 0)],
    ),
    "critical damping": (
        x(k) <= 0,
        [
            follows(x(s).diff(s), -4 * x(s).diff(s) - 4 * x(s)),
            *(cv.equal(x(0), 0), cv.equal(x(s).diff(s).subs(s, 0), 3)),
        ],
    ),
    "a chain with one rate": (
        x(k) <= 0,
        [follows(x(s), y(s) - x(s)), follows(y(s), -y(s)), cv.equal(x(0), 0), cv.equal(y(0), 1)],
    ),
    "a value at a later time": (x(0) <= 2, [follows(x(s), -x(s)), cv.equal(x(1), 1)]),
    "a rate that grows": (x(k) >= exp(-k), [follows(x(s), -s * x(s)), cv.equal(x(0), 1)]),
    "a schedule for a column": (
        cv.equal(path(k), exp(-k) * t),
        [follows(path(s), -(1 + 2 * s) * path(s)), cv.equal(path(0), t)],
    ),
    "the logistic equation": (
        x(k) <= x(0),
        [follows(x(s), x(s) * (1 - x(s))), cv.equal(x(0), Rational(1, 2))],
    ),
    "a terminal speed": (x(k) <= 1, [follows(x(s), 4 - x(s) ** 2), cv.equal(x(0), 0)]),
    "a gradient in the range of a matrix that moves": (
        cv.invertible(slopes * slopes.T),
        [cv.forall(u, cv.equal(slopes * cv.pinv(slopes) * psi(u), psi(u)))],
    ),
    "forcing": (x(k) <= 1, [follows(x(s), s - x(s)), cv.equal(x(0), 1)]),
    "a positive function": (size(k) <= size(0) * exp(-2 * a * k), [follows(size(s), -a * size(s))]),
    "an inequality": (
        x(k) <= exp(-2 * k),
        [cv.forall(s, x(s).diff(s) <= -x(s)), cv.equal(x(0), 1)],
    ),
    "a submersion": (
        cv.full_column_rank(cv.jacobian(psi(u), u)),
        [cv.forall(u, cv.full_row_rank(cv.jacobian(psi(u), u)))],
    ),
}


@pytest.fixture(autouse=True)
def as_precise_as_the_worker():
    with ctx.workprec(192):
        yield


def refuter_for(goal, given, work):
    statement = read_statement(goal, given).statement
    return statement, QuantifiedRefuter(statement, Budget(work))


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_a_false_claim_is_refuted_and_the_kernel_agrees_with_each_instance(name):
    statement, refuter = refuter_for(*FALSE_CLAIMS[name], 15_000)
    assert not replayed(refuter.refute(Effort.ALGEBRA).last).assumptions
    assert refuter.has_instance
    for point in refuter.instances():
        formula = satisfaction(statement, (), point.witness)
        last = establish_quantified(formula, (), Budget(200_000))
        assert replayed(last) == (formula, frozenset())


def test_sympy_agrees_that_the_counterexample_solves_the_equations():
    found = cv.prove(*FALSE_CLAIMS["two rates"], timeout=60).counterexample
    first, second = found[x](s), found[y](s)
    assert sympy.expand(first - (exp(-s) + 3 * exp(-3 * s)) / 4) == 0
    assert sympy.expand(second - (exp(-s) - 3 * exp(-3 * s)) / 4) == 0


@pytest.mark.parametrize(
    "given",
    [
        [follows(x(s), -x(s)), cv.equal(x(0), 1), cv.equal(x(1), 1)],
        [follows(x(s), 1 + x(s) ** 2)],
        [follows(size(s), -size(s) - 1)],
        [follows(x(s), x(s) * (1 - x(s))), cv.equal(x(0), 2)],
        [cv.forall(s, sympy.Ne(x(s), 0)), x(0) > 0, x(1) < 0],
    ],
)
def test_no_instance_is_found_where_there_is_no_solution(given):
    assert refuter_for(a > 1, given, 3_000)[1].instance(TRUE, Effort.ALGEBRA) is None


@pytest.mark.parametrize(
    ("operator", "oracle", "shape"),
    [
        *(
            ("pseudoinverse", scipy.linalg.pinv, x)
            for x in [(1, 1), (1, 3), (4, 1), (2, 2), (2, 3)]
        ),
        *(("expm", scipy.linalg.expm, (side, side)) for side in (1, 2, 4)),
    ],
)
def test_the_floats_that_steer_agree_with_scipy(operator, oracle, shape):
    matrices = numpy.random.RandomState(0).randint(-2, 3, (100, *shape)).astype(float)
    matrix = make("zero", *map(number, shape))
    term, values = make(operator, matrix), {matrix: matrices}
    floats.evaluate([term], values, overflow=0)
    assert numpy.allclose(values[term], [oracle(each) for each in matrices])


@pytest.mark.parametrize(
    "operator",
    [
        *("positive_definite", "symmetric", "determinant", "inverse", "invertible"),
        *("full_row_rank", "full_column_rank"),
    ],
)
def test_the_floats_of_larger_matrices_agree_with_exact_arithmetic(operator):
    random = numpy.random.RandomState(0)
    shape = {"full_row_rank": (3, 4), "full_column_rank": (4, 3)}.get(operator, (4, 4))
    matrices = random.randint(-1, 2, (200, *shape))
    if shape == (4, 4):
        matrices[::2] = matrices[::2] @ matrices[::2].swapaxes(1, 2)
    matrix = make("zero", *map(number, shape))
    term, values = make(operator, matrix), {matrix: matrices.astype(float)}
    floats.evaluate([term], values, overflow=0)
    for each, found in zip(matrices, values[term], strict=True):
        exact = compute(term, [fmpq_mat(each.tolist())])
        if term.sort == "f":
            assert (found == 0) == exact
        else:
            expected = exact.tolist() if term.shape else exact
            assert numpy.allclose(found, numpy.array(expected, float))
