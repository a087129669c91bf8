"""`.doit()` on a derivative gives the right formula, or none."""

import numpy as np
import pytest
import sympy as sp

import covarify as cv

m, n = sp.symbols("m n", integer=True, positive=True)
a, b, u = sp.symbols("a b u", real=True)


def derivatives_that_exist_nowhere(size):
    x, y = sp.MatrixSymbol("x", size, 1), sp.MatrixSymbol("y", size, 1)
    A, B = sp.MatrixSymbol("A", size, size), sp.MatrixSymbol("B", size, size)
    return [
        cv.grad(cv.norm(x), x, at=0),
        cv.grad(cv.norm(x - y), x, at=y),
        cv.grad(cv.norm(A * x), x, at=0),
        cv.grad(cv.norm(x.applyfunc(sp.Lambda(u, sp.exp(u) - 1))), x, at=0),
        cv.grad(cv.norm(x, 1), x, at=0),
        cv.grad(cv.norm(x - y, 1), x, at=y),
        cv.hessian(cv.norm(x), x, at=0),
        cv.jacobian(x / cv.norm(x), x, at=0),
        cv.grad(sp.log(sp.Determinant(A)), A, at=0),
        cv.grad(sp.Trace(cv.inv(A - B)), A, at=B),
        cv.grad(cv.norm(A, "nuc"), A, at=0),
    ]


@pytest.mark.parametrize(
    "derivative",
    [
        *derivatives_that_exist_nowhere(n),
        *derivatives_that_exist_nowhere(2),
        cv.diff(abs(a - b), a, at=b),
        cv.diff(sp.Max(a, b), a, at=b),
        cv.diff(sp.log(a - b), a, at=b - 1),
        cv.diff(sp.log(a), a, at=-n),
        cv.diff(sp.log(a), a, at=-(sp.Symbol("c") ** 2)),
        cv.diff(sp.sqrt(a), a, at=-1 - b**2),
        cv.diff(abs(a), a, at=sp.Symbol("z", zero=True)),
        cv.diff(sp.floor(a), a, at=n),
    ],
    ids=str,
)
def test_a_derivative_that_exists_nowhere_has_no_formula(derivative):
    with pytest.raises(cv.StatementError, match="not smooth at that point"):
        derivative.doit()


def test_a_derivative_that_exists_somewhere_has_one():
    x, y = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("y", n, 1)
    assert cv.grad(cv.norm(x) ** 2, x, at=0).doit() == sp.ZeroMatrix(n, 1)
    assert cv.diff(sp.log(a - b), a, at=b + 2).doit() == sp.Rational(1, 2)
    assert cv.grad(sp.log(n - 5) * cv.dot(x, y), x).doit() == sp.log(n - 5) * y
    slope = cv.lambdify([y], cv.grad(cv.norm(x - y), x, at=0).doit())
    np.testing.assert_allclose(slope([[3], [4]]), [[-0.6], [-0.8]])


def nuclear_slope(shape):
    W = sp.MatrixSymbol("W", *shape)
    return cv.lambdify([W], cv.grad(cv.norm(W, "nuc"), W).doit())


@pytest.mark.parametrize(
    ("declared", "shape"),
    [
        ((2, 3), (2, 3)),
        ((3, 2), (3, 2)),
        ((1, n), (1, 4)),
        ((n, n + 1), (2, 3)),
        ((n, 2 * n), (2, 4)),
        ((n, n), (3, 3)),
        ((m, n), (4, 2)),
    ],
    ids=str,
)
def test_the_gradient_of_a_nuclear_norm_is_the_polar_factor(declared, shape):
    value = np.random.default_rng(0).normal(size=shape)
    left, _, right = np.linalg.svd(value, full_matrices=False)
    np.testing.assert_allclose(nuclear_slope(declared)(value), left @ right, atol=1e-12)


@pytest.mark.parametrize("shape", [(1, 2), (2, 3), (3, 7)])
def test_the_formula_for_a_tall_matrix_gives_no_number_for_a_wide_one(shape):
    with pytest.warns(RuntimeWarning, match="NaN"):
        values = nuclear_slope((m, n))(np.random.default_rng(0).normal(size=(200, *shape)))
    assert np.isnan(values).all()
