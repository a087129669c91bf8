"""`cv.lambdify` of structured matrices, sums and derivatives, against NumPy and differences."""

import tracemalloc

import numpy as np
import pytest
import scipy.linalg
import scipy.special
import sympy as sp
from sympy import BlockMatrix, DiagMatrix, HadamardProduct, KroneckerProduct, Rational, Trace

import covarify as cv

m, n = sp.symbols("m n", integer=True, positive=True)
i, j, k = sp.symbols("i j k", integer=True)
t, u = sp.symbols("t u", real=True)
X, S = sp.MatrixSymbol("X", m, n), sp.MatrixSymbol("S", n, n)
x, y = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("y", m, 1)
ROWS, COLUMNS = (i, 0, m - 1), (j, 0, n - 1)
LOG_SUM_EXP = sp.log(cv.sum(sp.exp(x[j, 0]), COLUMNS))


def each(matrix, body):
    return matrix.applyfunc(sp.Lambda(u, body))


def draw(*shape):
    return np.random.default_rng(sum(shape)).normal(size=shape)


def weighted(matrix):
    """A scalar that tells the entries apart."""
    rows, columns = matrix.shape
    return cv.sum(cv.sum(sp.sin(i + 2 * j + matrix[i, j]), (j, 0, columns - 1)), (i, 0, rows - 1))


VALUES = [
    (KroneckerProduct(X, S), np.kron),
    (cv.vec(X), lambda a, s: a.T.reshape(-1, 1)),
    (BlockMatrix([[X.T, S], [X * X.T, X]]), lambda a, s: np.block([[a.T, s], [a @ a.T, a]])),
    (cv.expm(S), lambda a, s: scipy.linalg.expm(s)),
    (cv.power(X * X.T, Rational(-1, 2)), lambda a, s: np.linalg.inv(scipy.linalg.sqrtm(a @ a.T))),
    (
        cv.norm(X, 2) + 10 * cv.norm(S, "nuc"),
        lambda a, s: np.linalg.norm(a, 2) + 10 * np.linalg.norm(s, "nuc"),
    ),
    (each(X, u / Trace(S)), lambda a, s: a / np.trace(s)),
    (cv.sum(cv.sum(S[i, j], (j, 0, i)), (i, 0, n - 1)), lambda a, s: np.tril(s).sum()),
    (cv.sum(cv.power(S, k), (k, -1, 1)), lambda a, s: np.linalg.inv(s) + np.eye(3) + s),
    (DiagMatrix(sp.DiagonalOf(S)) ** 2 * X.T, lambda a, s: np.diag(np.diag(s) ** 2) @ a.T),
    (cv.forall(COLUMNS, S[j, j] > -1), lambda a, s: (np.diag(s) > -1).all()),
]


@pytest.mark.parametrize(("expression", "reference"), VALUES)
def test_values_are_batched(expression, reference):
    first, second = draw(4, 1, 2, 3), draw(5, 3, 3)
    found = cv.lambdify([X, S], expression)(first, second)
    for row, column in np.ndindex(4, 5):
        assert np.allclose(found[row, column], reference(first[row, 0], second[column]))


LOSSES = {
    "a layer": cv.norm(each(X * x, sp.tanh(u)) - y) ** 2,
    "softmax": cv.dot(y, each(cv.softmax(X * x), sp.log(u))),
    "a moving body": weighted(each(X, sp.sin(u * cv.norm(X)))),
    "a triangle": cv.sum(cv.sum(X[i, j] ** 3, (j, 0, i)), ROWS) + X[0, 0],
    "a sum in a sum": cv.sum((X[i, 0] - cv.sum(X[i, 1] ** 2, ROWS)) ** 2, ROWS),
    "a sum of matrices": weighted(cv.sum(X[i, 1] * cv.power(X * X.T, i), ROWS)),
    "a branch": cv.sum(sp.Piecewise((sp.log(X[0, j]), X[0, j] > 0), (X[1, j], True)), COLUMNS),
    "blocks": weighted(BlockMatrix([[X, y], [X.T * X, x]])),
    "kronecker": weighted(KroneckerProduct(X, X.T * X)) + weighted(cv.vec(X)),
    "diagonals": weighted(DiagMatrix(X * x) * HadamardProduct(X, X))
    + weighted(sp.DiagonalOf(X.T * X)),
    "inverses": weighted(cv.pinv(X)) + weighted(cv.pinv(X.T)) + sp.log(sp.Determinant(X * X.T)),
    "powers": weighted(cv.expm(X.T * y * x.T)) + weighted((X.T * y * x.T) ** 3),
    "roots": weighted(cv.power(X * X.T, Rational(-2, 3))),
    "norms": cv.norm(X, "nuc") + 2 * cv.norm(X.T, "nuc") + cv.norm(X * x, 1),
    "a gradient": cv.norm(cv.grad(weighted(X * x) ** 2, x)) ** 2
    + weighted(cv.jacobian(cv.softmax(X * x), x)),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_gradient_agrees_with_differences(name):
    loss, point, rest = LOSSES[name], draw(2, 3), (draw(3, 1), draw(2, 1))
    steps = 1e-6 * np.eye(6).reshape(2, 3, 2, 3)
    ahead, behind = cv.lambdify([X, x, y], loss)([point + steps, point - steps], *rest)
    found = cv.lambdify([X, x, y], cv.grad(loss, X))([point, point], *rest)
    assert np.allclose(found, (ahead - behind) / 2e-6, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("scale", [1, 1000])
def test_log_sum_exp_and_softmax_stay_finite(scale):
    points, parts = scale * draw(2, 4, 1), [cv.grad(LOG_SUM_EXP, x), cv.hessian(LOG_SUM_EXP, x)]
    value, slope, bend = cv.lambdify([x], [LOG_SUM_EXP, *parts])(points)
    weights = scipy.special.softmax(points, axis=1)
    assert np.allclose(value, scipy.special.logsumexp(points, axis=(1, 2)))
    assert np.allclose(slope, weights)
    assert np.allclose(bend, weights * np.eye(4) - weights @ weights.mT)
    assert np.allclose(cv.lambdify([x], cv.jacobian(cv.softmax(x), x))(points), bend)


def test_a_derivative_at_a_point_captures_nothing():
    slope = cv.grad(cv.norm(x) ** 4, x, at=2 * x)
    assert cv.lambdify([x], slope)([[1], [0]]).tolist() == [[32], [0]]
    inner = cv.sum(cv.diff(t**3 * k, t, at=k), (k, 1, 2))
    assert cv.lambdify([k], inner + k)(100) == 127


def test_limits_may_be_arguments_that_differ_across_the_batch():
    with pytest.warns(RuntimeWarning, match="NaN at 1 of 4"):
        found = cv.lambdify([t, k], cv.sum(t**i, (i, 0, k)))(2, [3, 0, -5, 1.5])
    np.testing.assert_equal(found, [15, 1, 0, np.nan])
    assert cv.lambdify([k], cv.sum(i, (i, 1, k)))(10**6) == 500_000_500_000


@pytest.mark.parametrize(
    "expression",
    [
        cv.power(S, Rational(1, 2)),
        cv.power(S * S.T - 2 * sp.Identity(n), Rational(1, 3)),
        S[5, 0],
        cv.grad(sp.log(sp.Determinant(S)), S),
    ],
)
def test_outside_a_domain_is_nan(expression):
    with pytest.warns(RuntimeWarning, match="NaN"):
        assert np.isnan(cv.lambdify([S], expression)([[1, 1], [0, -1]])).all()


@pytest.mark.parametrize(
    "loss", [LOSSES["a layer"], LOSSES["softmax"], LOSSES["a triangle"], cv.norm(X, "nuc")]
)
def test_a_large_gradient_takes_no_direction_for_each_entry(loss):
    slope = cv.lambdify([X, x, y], cv.grad(loss, X))
    tracemalloc.start()
    found = slope(draw(100, 100), draw(100, 1), draw(100, 1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(found).all() and peak < 2 * 10**7


def test_sizes_may_be_sums():
    whole = sp.MatrixSymbol("M", m + n, 1)
    function = cv.lambdify([whole, x, y], whole - BlockMatrix([[x], [y]]))
    assert function([[5], [5]], [[1]], [[2]]).tolist() == [[4], [3]]
    with pytest.raises(ValueError, match=r"m \+ n is 2, but a matrix makes it 3"):
        function(np.ones((3, 1)), [[1]], [[2]])


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (cv.function("f")(x), "'f' is undefined"),
        (cv.forall(u, u**2 >= x[0, 0]), "only over a range"),
        (cv.sum(x[i, 0], (i, 0, k)), "'k' is free"),
        (cv.grad(cv.norm(x * x.T, 2), x), "through spectral.norm"),
    ],
)
def test_what_has_no_value_is_named(expression, message):
    with pytest.raises(ValueError, match=message):
        cv.lambdify([x], expression)


@pytest.mark.parametrize("scale", [10.0, 0.1])
def test_a_determinant_may_leave_the_floats_on_its_way_to_a_logarithm(scale):
    size, log_det = 400, sp.log(sp.Determinant(S))
    wanted = [log_det, cv.grad(log_det, S), sp.Determinant(S) ** Rational(1, size)]
    value, slope, mean = cv.lambdify([S], wanted)(scale * np.eye(size))
    np.testing.assert_allclose([value, mean], [size * np.log(scale), scale])
    np.testing.assert_allclose(slope, np.eye(size) / scale)
