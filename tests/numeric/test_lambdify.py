import inspect
import warnings

import numpy as np
import pytest
import sympy as sp

import covarify as cv
from covarify.numeric.compiler.source import generate
from covarify.numeric.derivatives import differentiate
from covarify.numeric.operators import ROWS
from covarify.numeric.special_functions import SPECIAL_FUNCTIONS
from covarify.symbolic.kernel.terms import make, variable

from ..oracle.sampling import FUNCTIONS

x, y = sp.symbols("x y", real=True)
m, n = sp.symbols("m n", integer=True, positive=True)
A, S = sp.MatrixSymbol("A", m, n), sp.MatrixSymbol("S", n, n)
OWN = {
    "abs": sp.Abs,
    "sigmoid": lambda u: 1 / (1 + sp.exp(-u)),
    "softplus": lambda u: sp.log(1 + sp.exp(u)),
    "relu": lambda u: sp.Max(u, 0),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_and_its_slope_agree_with_sympy(name):
    exact = (OWN.get(name) or getattr(sp, name))(x)
    point = sp.Rational(17, 10) if name == "acosh" else sp.Rational(3, 10)
    step = sp.Rational(1, 10**15)
    here, ahead = (exact.subs(x, at).evalf(50) for at in (point, point + step))
    term = make(name, variable("x"))
    compiled = generate([variable("x")], [term, differentiate(term, variable("x"))])
    expected = [float(here), float((ahead - here) / step)]
    assert compiled(np.float64(point)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("name", "count"), SPECIAL_FUNCTIONS)
def test_special_functions_agree_with_sympy(name, count):
    last = sp.Rational(17, 10) if name in ("asec", "acsc", "acoth", "zeta") else sp.Rational(7, 10)
    symbols, point = sp.symbols(f"u:{count}", real=True), [3, 2, last / 2, last][-count:]
    point[0] = 2 if count == 2 else point[0]
    function = getattr(sp, name)
    exact = sp.erfinv(1 - last) if name == "erfcinv" else function(*point)
    found = cv.lambdify(symbols, function(*symbols))(*map(float, point))
    assert found == pytest.approx(float(exact.evalf(30)), rel=1e-12)


def test_stable_forms_hold_far_out():
    assert ROWS["softplus"].floats(np.array([1000.0, -50.0])) == pytest.approx(
        [1000, np.exp(-50)], rel=1e-14, abs=0
    )
    assert cv.lambdify(x, sp.erfc(x))(10) == pytest.approx(2.088487583762545e-45, rel=1e-12, abs=0)
    assert cv.lambdify(x, sp.sinh(x))(1e-20) == 1e-20


def test_batch_axes_come_first_and_constants_broadcast():
    found = cv.lambdify([x, y], sp.Matrix([[x, 1], [0, x * x]]))(np.arange(3), np.ones((4, 1)))
    assert found.shape == (4, 3, 2, 2)
    assert found[1, 2].tolist() == [[2, 1], [0, 4]]
    first, second = cv.lambdify([[x, y]], [x - y, 7])([[5, 1], [3, 2]])
    assert (first.tolist(), second.tolist()) == ([4, 1], [7, 7])
    assert cv.lambdify(x, sp.Matrix([x, 1]))([]).shape == (0, 2, 1)


def test_matrix_expressions():
    random = np.random.default_rng(0)
    a, s, scale = random.normal(size=(5, 2, 3)), random.normal(size=(3, 3)), np.arange(1, 6)
    expressions = [
        cv.inv(A.T * A + x * sp.Identity(n)) * cv.pinv(A),
        sp.Trace(S**3) * sp.Determinant(S) / n + A[0, 0],
    ]
    matrix, scalar = cv.lambdify([A, S, x], expressions)(a, s, scale)
    for i in range(5):
        expected = np.linalg.solve(a[i].T @ a[i] + scale[i] * np.eye(3), np.linalg.pinv(a[i]))
        assert matrix[i] == pytest.approx(expected)
    assert scalar == pytest.approx(np.trace(s @ s @ s) * np.linalg.det(s) / 3 + a[:, 0, 0])


def test_pieces_relations_and_derivatives():
    pieces = sp.Piecewise((sp.log(x), x > 0), (2, x < -1))
    with pytest.warns(RuntimeWarning, match="NaN at 1 of 3"):
        np.testing.assert_equal(cv.lambdify(x, pieces)([1, -2, -0.5]), [0, 2, np.nan])
    assert cv.lambdify(x, (x > 0) & sp.Ne(x, 2))([-1, 1, 2]).tolist() == [False, True, False]
    assert cv.lambdify(x, sp.Max(x, 0).diff(x))([-1, 0, 1]).tolist() == [0, 0.5, 1]
    slope = sp.Derivative(sp.loggamma(x) * sp.atan2(x, y), x, 2, y)
    expected = float(slope.doit().subs({x: 2, y: 3}))
    assert cv.lambdify([x, y], slope)(2, 3) == pytest.approx(expected)


@pytest.mark.parametrize("expression", [cv.inv(S), cv.pinv(S), sp.Determinant(S)])
def test_a_nan_stays_in_its_entry(expression):
    batch = np.array([np.eye(2), [[np.nan, 0], [0, 1]], np.zeros((2, 2))])
    with warnings.catch_warnings(action="ignore"):
        found = cv.lambdify(S, expression)(batch)
    assert np.isfinite(found[0]).all() and np.isnan(found[1]).all()
    assert np.isnan(found[2]).all() == isinstance(expression, cv.inv)


def test_names_never_reach_the_source():
    odd = sp.Symbol("lambda); raise SystemExit #")
    function = cv.lambdify([odd, sp.Symbol("t1")], odd**3 + sp.Symbol("t1"))
    assert function(2, 1) == 9
    code = inspect.getclosurevars(function._compiled).nonlocals["plain"].__code__
    assert code.co_varnames[:2] == ("v0", "v1")


def test_cost_follows_the_distinct_subterms():
    expression = x
    for _ in range(2000):
        expression = sp.Add(expression, expression, evaluate=False)
        expression = sp.Mul(sp.S.Half, expression, evaluate=False)
    assert cv.lambdify(x, expression)(3) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.lambdify(x, x + y), "'y' is free"),
        (lambda: cv.lambdify(x, sp.Function("f")(x)), "'f' is undefined"),
        (lambda: cv.lambdify(x, sp.airyai(x)), "'airyai' has no numerical form"),
        (lambda: cv.lambdify([x, x], x), "twice"),
        (lambda: cv.lambdify([x + 1], x), "cannot be an argument"),
        (lambda: cv.lambdify(S, S)(np.ones((2, 3))), r"\(\.\.\., n=2, n=2\), not \(2, 3\)"),
        (lambda: cv.lambdify([[x, y]], x)([1, 2, 3]), r"\(\.\.\., 2\), not \(3,\)"),
        (lambda: cv.lambdify([x, y], x)([1, 2], [1, 2, 3]), r"x has \(2,\), y has \(3,\)"),
        (lambda: cv.lambdify([n, S], S)(3, np.eye(2)), "the matrices make it 2"),
        (lambda: cv.lambdify(x, x)(1j), "real"),
        (lambda: cv.lambdify(x, x)(1, 2), "expected 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_an_array_gives_one_array():
    assert cv.lambdify([x, y], sp.Array([x, y]))([1, 2], 3).tolist() == [[1, 3], [2, 3]]
    cube = cv.lambdify([sp.Array([x, y])], sp.Array([[[x * y, 1]], [[0, y]]]))
    assert cube([2, 5]).tolist() == [[[10, 1]], [[0, 5]]]


def test_a_finite_sum_or_product_is_written_out():
    i, j = sp.symbols("i j", integer=True)
    v = sp.MatrixSymbol("v", 4, 1)
    assert cv.lambdify(x, sp.Sum(x**i, (i, 0, 3)))(2) == 15
    assert cv.lambdify(x, sp.Sum(x * j, (j, 1, i), (i, 0, 3)))(1) == 10
    assert cv.lambdify(v, sp.Product(v[i, 0], (i, 0, 3)))([[1], [2], [3], [4]]) == 24
    with pytest.raises(ValueError, match="fixed number"):
        cv.lambdify([x, n], sp.Product(x**i, (i, 0, n)))


def test_the_incomplete_gamma_function():
    found = cv.lambdify([y, x], sp.lowergamma(y, x))(1, [0, 2])
    assert found == pytest.approx([0, 1 - np.exp(-2)])
