"""The fused loop's elementary functions, against mpmath and at the floats where NumPy is exact."""

import itertools

import mpmath
import numpy as np
import pytest
import sympy

import covarify as cv
from covarify.numeric.jit.loop import Loop

x, y, unused = sympy.symbols("x y unused")
MOST_ULPS = {"exp": 2, "log": 1, "sin": 2, "cos": 2, "cosh": 2, "tan": 4, "erfc": 5}  # Or else 3.
EDGES = [0, 5e-324, 1e-310, 2.3e-308, 1e-160, 1e-20, 0.5, 1, 2, 3, 27, 40, 709.7, 709.9, 710.4]
EDGES += [711, 745, 746, 2.0**30, 1e15, 2.0**53 + 2, 1e22, 1e160, 1.7e308, np.inf, np.nan]
EDGES = np.array([*EDGES, *(-np.array(EDGES))])
ANGLES = [np.arange(1, 200) * np.pi / 2, 2.0 ** np.arange(20, 1000, 9), 7 ** np.arange(11) * np.pi]

# The function, and more points where it is hard.
CASES = {
    "exp": [np.linspace(-745, 709.7, 300)],
    "log": [1 + np.linspace(-0.3, 0.42, 300)],
    **dict.fromkeys(("sin", "cos", "tan"), ANGLES),
    **{name: [np.linspace(-710, 710, 100)] for name in ("sinh", "cosh", "tanh")},
    **{name: [1 - 0.7 ** np.arange(100)] for name in ("asin", "acos", "atanh")},
    **{name: [1 + 0.7 ** np.arange(100)] for name in ("atan", "asinh", "acosh")},
    **{name: [np.linspace(-7, 27, 300)] for name in ("erf", "erfc")},
}


def values(expression, *columns, backend="jit"):
    core = cv.Model(expression, [x, y][: len(columns)], [unused]).compile(backend)
    points = np.stack(columns, axis=-1)
    assert isinstance(core._values.choose(points), Loop) == (backend == "jit")
    return core.value([0], points)


def ulps(actual, function, *columns):
    with mpmath.workprec(120):
        exact = [function(*map(mpmath.mpf, point)) for point in zip(*columns, strict=True)]
        errors = [
            abs(found - right) / np.spacing(abs(float(right)))
            for found, right in zip(actual, exact, strict=True)
            if not mpmath.im(right) and abs(right) < 1e308
        ]
    assert len(errors) > 100
    return float(np.max(np.array(errors, float)))


def assert_as_in_numpy(expression, *columns):
    actual, expected = (values(expression, *columns, backend=b) for b in ("jit", "numpy"))
    np.testing.assert_allclose(actual, expected, rtol=1e-13, atol=1e-315)
    numbers = ~np.isnan(expected)
    assert np.array_equal(np.signbit(actual[numbers]), np.signbit(expected[numbers]))


pytestmark = pytest.mark.filterwarnings("ignore:the result is NaN")


@pytest.mark.parametrize("name", CASES)
def test_function_is_right_to_a_few_units_in_the_last_place(name):
    rng = np.random.default_rng(0)
    sizes = np.exp(rng.uniform(-740, 3 if name in ("exp", "sinh", "cosh", "erfc") else 700, 200))
    points = np.concatenate([rng.uniform(-1, 1, 200), rng.normal(0, 5, 200), sizes, *CASES[name]])
    points = np.concatenate([points, -points])
    found = values(getattr(sympy, name)(x), points)
    assert ulps(found, getattr(mpmath, name), points) <= MOST_ULPS.get(name, 3)


@pytest.mark.parametrize("name", [*CASES, "Abs", "sign", "floor", "ceiling", "sqrt", "sech", "cot"])
def test_function_has_numpys_value_at_the_edges(name):
    assert_as_in_numpy(getattr(sympy, name)(x), EDGES)


@pytest.mark.parametrize("function", [sympy.Pow, sympy.atan2, sympy.Max, sympy.Min])
def test_function_of_two_has_numpys_value_at_the_edges(function):
    pairs = np.array(list(itertools.product(EDGES, EDGES)))
    # NumPy's choice between 0 and −0 depends on the processor.
    pairs = pairs[pairs.any(axis=1)] if function in (sympy.Max, sympy.Min) else pairs
    assert_as_in_numpy(function(x, y), *pairs.T)


def test_power_is_right_also_near_the_ends_of_the_range():
    rng = np.random.default_rng(0)
    logarithms = np.concatenate([rng.normal(0, scale, 200) for scale in (1e-9, 0.3, 3, 100)])
    bases, exponents = np.exp(logarithms), rng.uniform(-740, 705, 800) / logarithms
    assert ulps(values(x**y, bases, exponents), mpmath.power, bases, exponents) <= 2


@pytest.mark.parametrize("doubled", [-17, -16, -3, 3, 5, 10, 13, 14, 16, 18, 31, 32, 34, 41])
def test_power_with_a_fixed_exponent(doubled):
    points, exponent = np.random.default_rng(0).normal(0, 3, 400), sympy.Rational(doubled, 2)
    assert ulps(values(x**exponent, points), lambda at: at ** (doubled / 2), points) <= 12


@pytest.mark.parametrize("backend", ["numpy", "jit"])
@pytest.mark.parametrize("doubled", [-9, -7, -5, -3, 3, 5, 7, 9])
def test_a_half_power_of_minus_zero_is_not_negative(doubled, backend):
    (found,) = values(x ** sympy.Rational(doubled, 2), np.array([-0.0]), backend=backend)
    assert found == (0 if doubled > 0 else np.inf)
    assert not np.signbit(found)


def test_atan2_is_right_in_every_octant():
    rng = np.random.default_rng(0)
    pair = rng.normal(size=(2, 1000)) * np.exp(rng.normal(0, 1, (2, 1000)))
    assert ulps(values(sympy.atan2(x, y), *pair), mpmath.atan2, *pair) <= 3
