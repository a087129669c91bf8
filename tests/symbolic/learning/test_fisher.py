"""The Fisher metric against quadrature of finite-difference scores, and textbook values."""

from random import Random

import mpmath
import pytest
import sympy
from sympy import Interval, Matrix, Rational, cos, exp, log, loggamma, oo, pi, sqrt

import covarify as cv

x, y, m, r = sympy.symbols("x y m r", real=True)
a, b = sympy.symbols("a b", positive=True)
n = sympy.Symbol("n", positive=True, integer=True)
LINE, HALF, COUNTS = sympy.Reals, Interval(0, oo), sympy.Naturals0
z = (x - m) / b
AT = {a: Rational(5, 2), b: Rational(3, 5), m: Rational(1, 3)}


def gaussian(mean, deviation, at=x):
    return -((at - mean) ** 2) / (2 * deviation**2) - log(deviation) - log(2 * pi) / 2


STUDENT = loggamma((a + 1) / 2) - loggamma(a / 2) - log(a * pi) / 2 - log(b)
CONTINUOUS = {
    "power chart": (gaussian(m, b ** (1 / a)), LINE),
    "natural": (m * x - a * x**2 - m**2 / (4 * a) + log(a / pi) / 2, LINE),
    "laplace": (-abs(x - m) / b - log(2 * b), LINE),
    "cauchy": (-log(pi * b * (1 + z**2)), LINE),
    "logistic": (-z - log(b) - 2 * log(1 + exp(-z)), LINE),
    "student": (STUDENT - (a + 1) / 2 * log(1 + z**2 / a), LINE),
    "weibull": (log(a / b) + (a - 1) * log(x / b) - (x / b) ** a, HALF),
    "rayleigh": (log(x / b**2) - x**2 / (2 * b**2), HALF),
    "log-normal": (gaussian(m, b, log(x)) - log(x), HALF),
    "inverse gamma": (a * log(b) - loggamma(a) - (a + 1) * log(x) - b / x, HALF),
    "wald": (log(a / (2 * pi * x**3)) / 2 - a * (x - b) ** 2 / (2 * b**2 * x), HALF),
    "pareto": (log(a) + a * log(2) - (a + 1) * log(x), Interval(2, oo)),
    "von mises": (a * cos(x - m) - log(2 * pi * sympy.besseli(0, a)), Interval(-pi, pi)),
}


@pytest.mark.parametrize("name", CONTINUOUS)
@pytest.mark.long
def test_continuous_families_match_quadrature(name):
    density, support = CONTINUOUS[name]
    parameters = [each for each in AT if density.has(each)]
    found = cv.Model(density, [x], parameters).fisher({x: support}, timeout=60)
    assert not found.has(sympy.Integral)
    function = sympy.lambdify([x, *parameters], density, "mpmath")
    theta = [mpmath.mpf(AT[each]) for each in parameters]
    cuts = [support.start, *(c for c in (AT[m], 3) if c in support), support.end]
    direction = [1, -2, 3][: len(theta)]

    def integrand(at):
        def moved(t):
            return function(at, *(v + t * d for v, d in zip(theta, direction, strict=True)))

        return mpmath.diff(moved, 0) ** 2 * mpmath.exp(moved(0))

    expected = mpmath.quad(integrand, [float(cut) for cut in cuts])
    value = (Matrix([direction]) * found.subs(AT) * Matrix(direction))[0]
    assert float(value) == pytest.approx(float(expected), rel=1e-6)


TRIALS = x * log(b) + (n - x) * log(1 - b) + log(sympy.binomial(n, x))
FAILURES = loggamma(x + a) - loggamma(a) - loggamma(x + 1) + x * log(1 - b) + a * log(b)


@pytest.mark.parametrize(
    ("density", "support", "expected"),
    [
        (x * log(b) - b - log(sympy.factorial(x)), COUNTS, 1 / b),
        ((x - 1) * log(1 - b) + log(b), sympy.Naturals, 1 / (b**2 * (1 - b))),
        (TRIALS, sympy.Range(n + 1), n / (b * (1 - b))),
        (TRIALS.subs(n, 4), range(5), 4 / (b * (1 - b))),
        (FAILURES, COUNTS, a / (b**2 * (1 - b))),
        (FAILURES.subs(a, 3), COUNTS, 3 / (b**2 * (1 - b))),
        (log(sympy.binomial(x + 2, x) * b**3 * (1 - b) ** x), COUNTS, 3 / (b**2 * (1 - b))),
        (b * x - log(1 + exp(b)), [0, 1], exp(b) / (1 + exp(b)) ** 2),
    ],
)
def test_discrete_families(density, support, expected):
    found = cv.Model(density, [x], [b]).fisher({x: support}, given=[b < 1], timeout=60)
    assert sympy.cancel(found[0] - expected) == 0


def test_correlated_gaussian():
    density = -(x**2 - 2 * r * x * y + y**2) / (2 * (1 - r**2)) - log(2 * pi * sqrt(1 - r**2))
    found = cv.Model(density, [x, y], [r]).fisher({x: LINE, y: LINE}, [r > -1, r < 1], 60)
    assert sympy.cancel(found[0] - (1 + r**2) / (1 - r**2) ** 2) == 0


def test_plain_symbols():
    t, mu, sigma = sympy.symbols("t mu sigma")
    found = cv.Model(gaussian(mu, sigma, t), [t], [mu, sigma]).fisher({t: LINE})
    assert found == sympy.diag(1, 2) / sigma**2


@pytest.mark.parametrize(
    ("density", "support", "message"),
    [
        (-log(b), Interval(0, b), "the support moves with b"),
        (-b * x, HALF, "not normalised"),
        (b * x, [0, 1], "not normalised"),
        (gaussian(0, b), HALF, "not normalised"),
        (Matrix([b, x]), HALF, "one output"),
    ],
)
def test_bad_densities(density, support, message):
    with pytest.raises(ValueError, match=message):
        cv.Model(density, [x], [b]).fisher({x: support})


def test_joint_signed_measure_with_two_outputs():
    f = cv.Model(Matrix([m * x, m]), [x], [m])
    measure = cv.Measure(-x * y, over={x: Interval(0, 1)}, joint={x: y})
    assert f.metric(measure) == Matrix([-Rational(1, 9) - Rational(1, 4)])


def test_convergence_is_a_condition():
    f, measure = cv.Model(m * x, [x], [m]), cv.Measure(exp(-r * x), over={x: HALF})
    assert f.metric(measure, given=[r > 1]) == Matrix([2 / r**3])
    assert f.metric(measure).subs(r, -1).has(sympy.Integral)


def test_an_integral_that_is_not_found_stays_unevaluated():
    measure = cv.Measure(x**x, over={x: Interval(0, 1)})
    found = cv.Model(m, [x], [m]).metric(measure, timeout=1)
    assert found == Matrix([sympy.Integral(x**x, (x, 0, 1))])


def positive_anyhow(random):
    """A formula in r and m that is positive at all signs of both, though its factors are not."""
    shift, other = random.sample([-7, -1, 0, 2, 5], 2)
    return random.choice(
        [
            (r + shift) ** 2,
            (r + shift) ** 2 * (m + other) ** 4,
            (r + shift) ** 2 / (m + other) ** 2,
            abs(r + shift) * exp(m / 9),
            1 + (r * m) ** 2,
        ]
    )


def random_family(random):
    rate, whole = positive_anyhow(random), random.random() < 0.5
    factors, support = random.choice(
        [
            ([(rate, a), (x, a - 1), (exp(-rate * x), 1), (sympy.gamma(a), -1)], HALF),
            ([(rate / pi, Rational(1, 2)), (exp(-rate * x**2), 1)], LINE),
            ([(x**2, a * rate), (a * rate + Rational(1, 2), 1)], Interval(-1, 1)),
        ]
    )
    if whole:
        return log(sympy.Mul(*(base**power for base, power in factors))), support
    return sum(power * log(base) for base, power in factors), support


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.long
def test_random_families_match_quadrature_at_every_sign(seed):
    random = Random(seed)
    density, support = random_family(random)
    found = cv.Model(density, [x], [a, r, m]).fisher({x: support}, timeout=120)
    function = sympy.lambdify([x, a, r, m], density, "mpmath")
    for signs in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        theta = [Rational(5, 2), *(sign * Rational(random.choice([1, 15]), 2) for sign in signs)]
        direction = [random.choice([-2, 1, 3]) for _ in theta]

        def integrand(at, theta=theta, direction=direction):
            def moved(t):
                return function(at, *(v + t * d for v, d in zip(theta, direction, strict=True)))

            return mpmath.diff(moved, 0) ** 2 * mpmath.exp(moved(0))

        near = [side * 10.0**power for side in (1, -1) for power in range(-7, 7)]
        near += [side * (1 - 10.0**-power) for side in (1, -1) for power in range(1, 7)]
        cuts = sorted({support.start, support.end, 0, *(c for c in near if c in support)})
        expected = mpmath.quad(integrand, [float(cut) for cut in cuts], maxdegree=4)
        there = found.subs(dict(zip([a, r, m], theta, strict=True)))
        value = (Matrix([direction]) * there * Matrix(direction))[0]
        assert float(value) == pytest.approx(float(expected), rel=1e-4), (density, theta)


def test_a_factor_of_a_logarithm_may_be_negative():
    rate = (r + 5) ** 2
    gamma = a * log(rate) + (a - 1) * log(x) - rate * x - loggamma(a)
    found = cv.Model(gamma, [x], [a, r]).fisher({x: HALF}, timeout=60)
    assert found.subs({a: 2, r: -6}) == Matrix([[pi**2 / 6 - 1, 2], [2, 8]])
    power = cv.Model(log((y**2) ** a * (a + Rational(1, 2))), [y], [a])
    assert power.fisher({y: Interval(-1, 1)}, timeout=60).subs(a, 1) == Matrix([Rational(4, 9)])


@pytest.mark.parametrize("order", [1, -1])
def test_a_support_may_depend_on_another_variable(order):
    c = sympy.Symbol("c", positive=True)
    density = loggamma(a + b + c) - sum(map(loggamma, (a, b, c)))
    density += (a - 1) * log(x) + (b - 1) * log(y) + (c - 1) * log(1 - x - y)
    over = dict([(y, Interval(0, 1 - x)), (x, Interval(0, 1))][::order])
    found = cv.Model(density, [x, y], [a, b, c]).fisher(over, timeout=120)
    own = sympy.diag(*map(sympy.trigamma, (a, b, c)))
    assert found == own - sympy.ones(3) * sympy.trigamma(a + b + c)


@pytest.mark.parametrize(
    ("over", "message"),
    [
        ({y: Interval(0, 1 - x), x: Interval(0, 2)}, "may be empty"),
        ({y: Interval(0, x), x: Interval(0, y)}, "depend on each other"),
        ({y: Interval(0, x), x: [1, 2]}, "cannot use x"),
    ],
)
def test_supports_that_make_no_region(over, message):
    with pytest.raises(ValueError, match=message):
        cv.Model(m * x * y, [x, y], [m]).metric(cv.Measure(1, over))


def test_a_small_shortfall_shows_in_the_message():
    density = gaussian(0, 2 + exp(-(b**2)) / 10**6)
    with pytest.raises(ValueError, match=r"total minus 1 is -5\.73\d*[eE]-7"):
        cv.Model(density, [x], [b]).fisher({x: Interval(-10, 10)}, timeout=60)


def test_a_finite_range_may_bound_another():
    i, j = sympy.symbols("i j", integer=True)
    triangle = cv.Measure(1, over={j: sympy.Range(0, 3 - i), i: sympy.Range(0, 3)})
    found = cv.Model(m * (i + 2 * j), [i, j], [m]).metric(triangle, timeout=60).doit()
    assert found[0] == sum((u + 2 * v) ** 2 for u in range(3) for v in range(3 - u))
