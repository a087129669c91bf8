"""`cv.lambdify` of products over a range, and of what has no value."""

import math
from itertools import product

import numpy as np
import pytest
import sympy as sp

import covarify as cv

n = sp.Symbol("n", integer=True, positive=True)
i, j, k = sp.symbols("i j k", integer=True)
t, z = sp.symbols("t z", real=True)
x = sp.MatrixSymbol("x", n, 1)
ENTRIES = cv.product(x[i, 0], (i, 0, n - 1))


def test_limits_may_differ_across_the_batch_and_an_empty_product_is_one():
    with pytest.warns(RuntimeWarning, match="NaN at 2 of 10"):
        found = cv.lambdify([t, k], cv.product(t * i, (i, 1, k)))([[1], [-2]], [3, 1, 0, -4, 1.5])
    np.testing.assert_equal(found, [[6, 1, 1, 1, np.nan], [-48, -2, 1, 1, np.nan]])


def test_a_factor_beyond_one_range_of_the_batch_is_ignored():
    assert cv.lambdify([k], cv.product(1 / (3 - i), (i, 1, k)))([2, 0]).tolist() == [0.5, 1]
    assert cv.lambdify([k], cv.product(1 / (3 - i), (i, k, 2 * k)))([1, 4])[0] == 0.5


def test_products_and_sums_nest_and_shadow():
    series = cv.sum(cv.product(t / j, (j, 1, i)), (i, 0, k))
    assert np.allclose(cv.lambdify([t, k], series)([1, -2], 30), np.exp([1, -2]))
    factorials = cv.product(cv.product(i, (i, 1, i)), (i, 1, k)) + i
    assert cv.lambdify([k, i], factorials)(4, 1000) == 1288
    assert cv.lambdify([t], sp.Sum(cv.product(t + j, (j, 1, i)), (i, 0, 2)))(1) == 9


@pytest.mark.parametrize(
    "body",
    [
        lambda at: at(i),
        lambda at: at(i) * cv.sum(at(j) + 1, (j, 0, i)),
        lambda at: cv.product(at(j) + i, (j, i, 2)),
        lambda at: sp.Piecewise((at(i) ** 2, i > 1), (at(0) + at(i), True)),
    ],
)
def test_derivatives_are_right_where_factors_are_zero(body):
    whole = cv.product(body(lambda at: x[at, 0]), (i, 0, 2))
    points = np.array(list(product([0, 2, -1], repeat=3)), float)
    value = cv.lambdify([x], whole)
    slope, bend = (cv.lambdify([x], take(whole, x)) for take in (cv.grad, cv.hessian))
    steps = 1e-6 * np.eye(3)[:, :, None]
    around = points[:, None, :, None]
    differences = (value(around + steps) - value(around - steps)) / 2e-6
    assert np.allclose(slope(points[..., None])[..., 0], differences, atol=1e-5)
    differences = (slope(around + steps) - slope(around - steps))[..., 0] / 2e-6
    assert np.allclose(bend(points[..., None]), differences, atol=1e-5)


def test_a_slope_at_a_root():
    slope = cv.lambdify([t, k], cv.diff(cv.product(t - i, (i, 1, k)), t))
    assert slope([1, 2, 3, 1, 7], [3, 3, 3, 1, 0]).tolist() == [2, -1, 2, 1, 0]


def test_a_long_product_may_leave_the_floats_on_its_way():
    assert np.isclose(cv.lambdify([k], sp.log(cv.product(i, (i, 1, k))))(5000), math.lgamma(5001))
    ratio = cv.product(i + 1, (i, 1, k)) / cv.product(-i, (i, 1, k))
    assert np.allclose(cv.lambdify([k], ratio)([999, 2]), [-1000, 3])
    value, slope = cv.lambdify([x], [sp.log(ENTRIES), cv.grad(sp.log(ENTRIES), x)])(
        np.full((400, 1), 0.01)
    )
    assert np.isclose(value, 400 * math.log(0.01)) and np.allclose(slope, 100)
    columns = np.array([[1e200, 1e200, -1e-300], [1e200, 1e200, 0]])[..., None]
    assert np.allclose(cv.lambdify([x], ENTRIES)(columns), [-1e100, 0])


def test_a_model_may_have_a_product(backend):
    core = cv.Model(cv.product(z - i * t, (i, 1, 2)), inputs=[z], parameters=[t]).compile()
    assert core.jacobian([1], [[1], [3]]).tolist() == [[1], [-5]]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (cv.mean(t * z, z), "cv.mean has no value, since it is over any measure of z.*cv.sum"),
        (cv.diff(cv.integral(t * z, (z, k)), t), "cv.integral has no value.* of z, k"),
        (cv.convex(t * z**2, z), "cv.convex is about all points"),
        (cv.product(t, (i, 1, k)), "'k' is free"),
    ],
)
def test_what_has_no_value_is_named(expression, message):
    with pytest.raises(ValueError, match=message):
        cv.lambdify([t], expression)
