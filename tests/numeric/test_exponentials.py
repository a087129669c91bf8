"""Sigmoid, softplus and log-sum-exp far out, in the forms that people type, against mpmath."""

import warnings

import mpmath
import numpy as np
import pytest
import sympy
from sympy import cosh, exp, log, sqrt

import covarify as cv

pytestmark = pytest.mark.usefixtures("backend")
x, a, b = sympy.symbols("x a b", real=True)
z = a * x + b
SIGMOIDS = [1 / (1 + exp(-z)), exp(z) / (1 + exp(z)), 1 - 1 / (exp(z) + 1)]
FORMS = [
    *SIGMOIDS,
    *(x * log(each) + (1 - x) * log(1 - each) for each in SIGMOIDS[:2]),
    exp(b) * exp(a * x) / (1 + exp(b) * exp(a * x)),
    z * SIGMOIDS[0],
    log(1 + exp(z)),
    z + log(1 + exp(-z)),
    log(1 + 2**z) / 3,
    log(exp(a * x) + exp(b) + 3 * exp(-z)),
    log(x**2 * exp(z) + exp(-a)),
    exp(a) / (exp(a) + exp(a + x) + exp(b)),
    (exp(z) - exp(-z)) / (exp(z) + exp(-z)),
    log(cosh(z)),
    log((1 + sympy.tanh(z / 2)) / 2),
    log(1 + (x + 2) ** z),
    sympy.Piecewise((exp(z), z > 1e-3), (1, True)) / (1 + exp(z)),
    exp(z / 2) / sqrt(1 + exp(z)),
]
INPUTS = [-1, 0, 0.5, 1]


def exact(parts, theta):
    function = sympy.lambdify([a, b, x], parts, "mpmath")
    with mpmath.workprec(5000):
        return np.array([function(*map(mpmath.mpf, (*theta, at))) for at in INPUTS], dtype=float)


@pytest.mark.parametrize("theta", [(1000, 0), (-1000, 3), (709, -5), (-745, -746), (50, 1)])
@pytest.mark.parametrize("formula", FORMS, ids=str)
def test_values_and_slopes_stay_finite_and_right(formula, theta):
    core, points = cv.Model(formula, [x], [a, b]).compile(), np.array(INPUTS)[:, None]
    parts = [formula, formula.diff(a), formula.diff(b)]
    expected = exact(parts, theta)
    close = {"rtol": 1e-9, "atol": 1e-9}
    np.testing.assert_allclose(core.value(theta, points), expected[:, 0], **close)
    np.testing.assert_allclose(core.jacobian(theta, points), expected[:, 1:], **close)
    metric = expected[:, 1:].T @ expected[:, 1:] / len(INPUTS)
    np.testing.assert_allclose(core.metric(theta, points), metric, **close)
    value, *slopes = cv.lambdify([a, b, x], parts)(*theta, INPUTS)
    np.testing.assert_allclose(value, expected[:, 0], **close)
    assert np.isfinite(slopes).all()


def test_a_run_survives_a_saturated_loss():
    core = cv.Model(a * x, [x], [a]).compile()
    path = core.run(
        lambda at: -at.gradient, [-1000], [[1]], [1], 1, loss=lambda f, y: log(1 + exp(-y * f))
    )
    assert path.tolist() == [[-1000], [-999]]


def test_a_nan_warns_only_if_its_inputs_are_finite():
    core, function = cv.Model(log(a * x), [x], [a]).compile(), cv.lambdify(x, log(x))
    for call in (lambda at: core.value([1], [[at], [1]]), lambda at: function([at, 1])):
        with pytest.warns(RuntimeWarning, match="NaN at 1 of 2"):
            call(-1)
        with warnings.catch_warnings(action="error"):
            assert np.isnan(call(np.nan)[0])
    with pytest.warns(RuntimeWarning, match="NaN"):
        cv.Model(sqrt(a * x), [x], [a]).compile().metric([1], [[-1]])


def test_an_overflow_leaves_the_other_entries_alone():
    core = cv.Model(1 / (1 + exp(-a * x)), [x], [a]).compile()
    assert core.value([1], [[-np.inf], [-1000], [1000], [np.inf]]).tolist() == [0, 0, 1, 1]
    assert cv.Model(exp(-exp(a * x)), [x], [a]).compile().jacobian([1], [[1000]]) == 0
