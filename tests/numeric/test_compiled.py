"""`Model.compile()`, against mpmath and against plain NumPy."""

import random
from concurrent.futures import ThreadPoolExecutor

import mpmath
import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal
from sympy import Matrix, Piecewise, Rational, exp, sin, tanh

import covarify as cv

from ..oracle.sampling import FUNCTIONS

pytestmark = pytest.mark.usefixtures("backend")
x, y, a, b, c = sympy.symbols("x y a b c", real=True)
METHODS = ["value", "jacobian", "metric", "natural_gradient"]

# Each is real on (0, 1).
CASES = {
    **{name: getattr(sympy, name) for name in FUNCTIONS if hasattr(sympy, name)},
    **{name: getattr(sympy, name) for name in ("gamma", "loggamma", "factorial", "digamma")},
    "acosh": lambda u: sympy.acosh(1 + u),
    "abs": lambda u: abs(2 * u - 1),
    "sign": lambda u: u * sympy.sign(2 * u - 1),
    "floor": lambda u: u * sympy.floor(5 * u),
    "ceiling": lambda u: u * sympy.ceiling(5 * u),
    "power": lambda u: u ** (a * x) + u ** Rational(-3, 2) + sympy.sqrt(u) + (u - 2) ** -3 + 2**u,
    "sigmoid": lambda u: 1 / (1 + exp(-u)),
    "softplus": lambda u: sympy.log(1 + exp(u)),
    "relu": lambda u: sympy.Max(2 * u - 1, 0),
    "max": lambda u: sympy.Max(u, a * x, b / 2),
    "min": lambda u: sympy.Min(u, a * x, b),
    "polygamma": lambda u: sympy.polygamma(2, u),
    "atan2": lambda u: sympy.atan2(2 * u - 1, a - x),
    "Piecewise": lambda u: Piecewise((u**2, x < 0.4), (sin(u), (u > a) | (y > b)), (c, True)),
}


def random_fraction(rng, depth=2):
    """An expression that maps numbers in (0, 1) to one."""
    if not depth:
        return rng.choice([a, b, c]) * rng.choice([x, y, 1])
    u, v = random_fraction(rng, depth - 1), random_fraction(rng, depth - 1)
    return rng.choice([(u + v) / 2, 1 - u * v, u / (u + v + x), sin(u + v) ** 2, exp(-u - v)])


def check_against_mpmath(expression, seed=0):
    rng = np.random.default_rng(seed)
    theta, points = rng.uniform(0.2, 0.9, 3), rng.uniform(0.2, 0.9, (5, 2))
    # Left to itself, SymPy rewrites coth and its argument in complex exponentials.
    oracle = sympy.lambdify([a, b, c, x, y], expression, [{"coth": mpmath.coth}, "mpmath"])
    with mpmath.workdps(30):
        rows = [[mpmath.mpf(number) for number in (*theta, *point)] for point in points]
        values = np.array([float(oracle(*row)) for row in rows])
        orders = np.eye(3, 5, dtype=int).tolist()
        slopes = np.array([[float(mpmath.diff(oracle, row, n)) for n in orders] for row in rows])
    core = cv.Model(expression, [x, y], [a, b, c]).compile()
    assert_close(core.value(theta, points), values)
    assert_close(core.jacobian(theta, points), slopes)
    assert_close(core.metric(theta, points), slopes.T @ slopes / len(points))


def assert_close(actual, expected, tolerance=1e-12):
    assert actual.shape == expected.shape
    assert actual.dtype == np.float64
    scale = np.abs(expected).max(initial=0)
    assert_allclose(actual, expected, rtol=0, atol=tolerance * scale, equal_nan=False)


def wave():
    return cv.Model(a * sin(b * x + c * y), [x, y], [a, b, c]).compile()


def wave_in_numpy(method, theta, points, residual):
    """The four methods of `wave`, with its derivatives written out."""
    amplitude, frequencies = theta[..., :1], theta[..., None, 1:]
    angle = (frequencies * points).sum(axis=-1)
    slope = amplitude * np.cos(angle)
    jacobian = np.stack([np.sin(angle), slope * points[..., 0], slope * points[..., 1]], axis=-1)
    metric = jacobian.mT @ jacobian / points.shape[-2]
    force = (residual[..., None] * jacobian).mean(axis=-2)
    step = (np.linalg.pinv(metric, rtol=1e-12) @ force[..., None])[..., 0]
    return [amplitude * np.sin(angle), jacobian, metric, step][METHODS.index(method)]


def call(core, method, theta, points, residual):
    extra = [residual] if method == "natural_gradient" else []
    return getattr(core, method)(theta, points, *extra)


def data(theta_batch=(), point_batch=(), size=20, seed=0):
    rng = np.random.default_rng(seed)
    return (
        rng.uniform(0.5, 1.5, (*theta_batch, 3)),
        rng.normal(size=(*point_batch, size, 2)),
        rng.normal(size=(*point_batch, size)),
    )


def test_every_function_has_a_case():
    assert set(FUNCTIONS) <= set(CASES)


@pytest.mark.parametrize("name", CASES)
def test_function_agrees_with_mpmath(name):
    rng = random.Random(name)
    for seed in range(2):
        inner = CASES[name](random_fraction(rng, 1))
        check_against_mpmath(random_fraction(rng, 1) * inner + inner**2, seed)


@pytest.mark.parametrize("seed", range(10))
def test_random_expression_agrees_with_mpmath(seed):
    check_against_mpmath(random_fraction(random.Random(seed), 4), seed)


@pytest.mark.parametrize(
    "expression",
    [sympy.S(3), x, a, a + b, a + b * x, a * b, (a + b) * x, x * y, -a, tanh(a) * sympy.pi + x],
    ids=str,
)
def test_constant_entries_and_unused_parameters(expression):
    check_against_mpmath(expression)


def test_branch_that_is_not_taken_may_be_undefined():
    half = Rational(1, 2)
    check_against_mpmath(Piecewise((b * sympy.sqrt(a * (x - half)), x > half), (c * x, True)))


def test_network_agrees_with_backpropagation():
    symbols = sympy.symbols("w:12")
    units = (symbols[i] * tanh(symbols[4 + i] * x + symbols[8 + i]) for i in range(4))
    core = cv.Model(sum(units), [x], symbols).compile()
    rng = np.random.default_rng(0)
    theta, points = rng.normal(size=12), rng.normal(size=(40_001, 1))
    inner = theta[4:8] * points + theta[8:]
    slope = theta[:4] / np.cosh(inner) ** 2
    jacobian = np.hstack([np.tanh(inner), slope * points, slope])
    weights = rng.normal(size=len(points))
    assert_close(core.jacobian(theta, points), jacobian)
    assert_close(core.metric(theta, points), jacobian.T @ jacobian / len(points))
    assert_close(core.metric(theta, points, weights), jacobian.T * weights @ jacobian)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("theta_batch", "point_batch", "size"),
    [
        ((), (), 1),
        ((), (), 70_001),
        ((4,), (), 20),
        ((), (4,), 20),
        ((3,), (3,), 20),
        ((2, 1), (5,), 20),
        ((3_001,), (), 23),
        ((2,), (2,), 40_001),
        ((0,), (), 20),
    ],
)
def test_batches_broadcast_and_the_last_chunk_may_be_ragged(method, theta_batch, point_batch, size):
    arguments = data(theta_batch, point_batch, size)
    expected = wave_in_numpy(method, *arguments)
    tolerance = 1e-10 if method == "natural_gradient" else 1e-12
    assert_close(call(wave(), method, *arguments), expected, tolerance)


def test_no_points():
    theta, points, _ = data((2,), size=0)
    assert wave().value(theta, points).shape == (2, 0)
    assert wave().jacobian(theta, points).shape == (2, 0, 3)
    assert_close(wave().metric(theta, points, weights=[]), np.zeros((2, 3, 3)))


@pytest.mark.parametrize("batch", [(), (4,)])
def test_weights_may_be_negative_and_batched(batch):
    theta, points, _ = data()
    weights = np.random.default_rng(1).normal(size=(*batch, 20))
    jacobian = wave_in_numpy("jacobian", *data())
    expected = np.einsum("...k,ki,kj->...ij", weights, jacobian, jacobian)
    assert_close(wave().metric(theta, points, weights), expected)


@pytest.mark.parametrize("outputs", [[a * x + b * y], [a * sin(b * x), c * y, sympy.S(2), a]])
def test_outputs_add_an_axis_and_the_metric_sums_over_it(outputs):
    theta, points, weights = data((2,))
    core = cv.Model(Matrix(outputs), [x, y], [a, b, c]).compile()
    parts = [cv.Model(output, [x, y], [a, b, c]).compile() for output in outputs]
    values = np.stack([part.value(theta, points) for part in parts], axis=-1)
    jacobian = np.stack([part.jacobian(theta, points) for part in parts], axis=-2)
    metric = np.einsum("bkoi,bkoj->bij", jacobian, jacobian) / 20
    force = np.einsum("bko,bkoi->bi", values, jacobian) / 20
    assert_close(core.value(theta, points), values)
    assert_close(core.jacobian(theta, points), jacobian)
    assert_close(core.metric(theta, points), metric)
    weighted = np.einsum("k,bkoi,bkoj->bij", weights, jacobian, jacobian)
    assert_close(core.metric(theta, points, weights), weighted)
    step = np.einsum("bij,bj->bi", np.linalg.pinv(metric), force)
    assert_close(core.natural_gradient(theta, points, values), step, 1e-10)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        np.int8,
        np.float32,
        lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
        lambda array: np.broadcast_to(array, array.shape),
    ],
    ids=["list", "Fortran", "integer", "single", "strided", "read-only"],
)
def test_form_of_an_array_does_not_matter(method, convert):
    arguments = [np.round(20 * array) for array in data((2,))]
    converted = [convert(array) for array in arguments]
    assert_close(call(wave(), method, *converted), call(wave(), method, *arguments))


@pytest.mark.parametrize("method", METHODS)
def test_arguments_and_earlier_results_are_left_alone(method):
    core, arguments = wave(), data()
    first = call(core, method, *arguments)
    call(core, method, *data(seed=1))
    assert_close(first, wave_in_numpy(method, *data()))
    for used, original in zip(arguments, data(), strict=True):
        assert_array_equal(used, original)


@pytest.mark.parametrize("method", METHODS)
def test_two_threads_share_a_core(method):
    core, jobs = wave(), [data(size=50_000, seed=seed) for seed in range(8)]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda job: call(core, method, *job), jobs))
    for job, result in zip(jobs, results, strict=True):
        assert_close(result, wave_in_numpy(method, *job))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("argument", [0, 1], ids=["theta", "x"])
@pytest.mark.parametrize("poison", [np.nan, np.inf])
def test_nan_stays_in_its_batch_entry(method, argument, poison):
    arguments = data((3,), (3,))
    expected = wave_in_numpy(method, *arguments)
    arguments[argument][1, ..., 1] = poison
    result = call(wave(), method, *arguments)
    assert np.isnan(result[1]).all()
    assert_close(result[::2], expected[::2])


@pytest.mark.parametrize("batch", [1, 300])
@pytest.mark.parametrize("expression", [a * b * x + c, (a + b + c) * x, a * sin(b * x), x], ids=str)
def test_singular_metric_gives_the_shortest_step(expression, batch):
    theta, points, residual = data((batch,))
    theta[1::3, 0] = 0
    core = cv.Model(expression, [x, y], [a, b, c]).compile()
    expected = np.linalg.pinv(core.jacobian(theta, points), rtol=1e-10) @ residual
    assert_close(core.natural_gradient(theta, points, residual), expected, 1e-10)


@pytest.mark.parametrize("batch", [1, 300])
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize(("eigenvalue", "kept"), [(1e-11, True), (1e-13, False)])
def test_cut_off_is_relative_to_the_largest_eigenvalue(eigenvalue, kept, scale, batch):
    core = cv.Model(a * x + b * y, [x, y], [a, b]).compile()
    points = scale * np.diag([1, eigenvalue**0.5])
    step = core.natural_gradient(np.ones((batch, 2)), points, points.sum(axis=1))
    assert_close(step, np.tile([1.0, kept], (batch, 1)))


@pytest.mark.parametrize(
    "name", ["lambda", "np", "out", "x", "sin", "θ₁", r"\alpha_{1}", "a b", "1/0", "'\n)", "{0}"]
)
def test_symbol_names_are_only_names(name):
    first, second, point = sympy.Symbol(name), sympy.Dummy(name), sympy.Symbol(name + name)
    core = cv.Model(first * sin(second * point), [point], [first, second]).compile()
    assert_close(core.jacobian([2, 3], [[1]]), np.array([[np.sin(3), 2 * np.cos(3)]]))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("theta", "points", "expected"),
    [
        ((4,), (20, 2), r"\.\.\., 3[)\]]"),
        ((), (20, 2), r"\.\.\., 3[)\]]"),
        ((3,), (20, 1), r"\.\.\., N, 2[)\]]"),
        ((3,), (2,), r"\.\.\., N, 2[)\]]"),
        ((4, 3), (5, 20, 2), r"\(4,.*\(5,"),
    ],
)
def test_wrong_shape_names_the_expected_one(method, theta, points, expected):
    with pytest.raises(ValueError, match=expected):
        call(wave(), method, np.ones(theta), np.ones(points), np.ones(20))


@pytest.mark.parametrize(
    ("method", "name"), [("metric", "weights"), ("natural_gradient", "residual")]
)
@pytest.mark.parametrize("shape", [(19,), (21,), (20, 1)])
def test_each_point_needs_one_weight_or_residual(method, name, shape):
    with pytest.raises(ValueError, match=rf"{name}.*\.\.\., 20[)\]]"):
        getattr(wave(), method)(*data()[:2], np.ones(shape))


def test_complex_numbers_are_refused():
    with pytest.raises((TypeError, ValueError), match="real"):
        wave().value(np.array([1, 2, 3j]), data()[1])


@pytest.mark.parametrize(
    ("expression", "named"),
    [
        (sympy.Function("mystery")(a * x), "mystery"),
        (a * sympy.airyai(x), "airyai"),
        (sympy.besselj(a, x), "besselj"),
        (a * x + sympy.Symbol("stray"), "stray"),
    ],
    ids=str,
)
def test_what_cannot_be_compiled_is_named_at_once(expression, named):
    model = cv.Model(expression, [x], [a])
    with pytest.raises(ValueError, match=named):
        model.compile()
