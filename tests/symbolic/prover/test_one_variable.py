"""Inequalities by Taylor bounds, by Rolle's theorem and by concavity, with their near misses."""

import json

import pytest
import sympy
from flint import fmpq

import covarify as cv
from covarify.symbolic.kernel.terms import make, number
from covarify.symbolic.prover.base.effort import Budget
from covarify.symbolic.prover.base.polynomials import Ring
from covarify.symbolic.prover.inequalities.taylor import POINT, Curve
from tests.symbolic.prover.claim_files import claim_of, vocabulary

NAMES = {**vocabulary(sympy.symbols("x y z", real=True)), "R": sympy.Rational}


def verdict_on(text):
    _, goal, given = claim_of(f"label | {text}", NAMES)
    return cv.prove(goal, given)


def steps_in_certificate(text):
    verdict = verdict_on(text)
    assert (verdict.status, verdict.trust) == ("proved", "certificate")
    assert cv.replay(json.loads(json.dumps(verdict.certificate))).status == "proved"
    return len(verdict.certificate["steps"])


@pytest.mark.parametrize(
    "text",
    [
        "sin(x) >= 2*x/pi | x >= 0 | x <= pi/2",
        "sin(pi*x) <= 4*x*(1 - x) | x >= 0 | x <= 1",
        "2*sin(x) + tan(x) > 3*x | x > 0 | x < R(3, 2)",
        "sin(x)*(2 + cos(x))**-1 < x/3 | x > 0",
        "cos(x) <= exp(-x**2/2) | x**2 <= 2",
    ],
)
def test_the_sides_may_touch(text):
    assert steps_in_certificate(text)


@pytest.mark.parametrize(
    "text",
    [
        "exp(x) > x**7/1000 + 3*sin(x) - 2 | x > 0",
        "x*sin(1/x) > 1 - 1/(5*x**2) | x >= 1",
        "atan(x) > 3*x/(1 + 2*sqrt(1 + x**2)) | x > 0",
        "x*log(x)**2 < 1 + x**2*(2 + cos(x)) | x > 0",
        "log(x)**3 < 11*sqrt(x) + cos(x) + 1 | x > 1",
        "log(1 + exp(-x)) < exp(-x) - exp(-2*x)/2 + exp(-3*x)/3",
        "-x*log(x) - (1 - x)*log(1 - x) <= 2*log(2)*sqrt(x*(1 - x)) | x > 0 | x < 1",
    ],
)
def test_an_end_may_be_infinite_or_singular(text):
    assert steps_in_certificate(text)


@pytest.mark.parametrize(
    "text",
    [
        "exp(x) >= x + y | y >= 0 | Eq(y**2, 1 + x**2) | x >= 0",
        "sin(x)*cos(y) + cos(x)*sin(y) >= (x + y)/2 | x + y >= 0 | x + y <= 1",
        "y*sin(x) >= x*sin(y) | 0 <= x | x <= y | y <= 3",
        "y*exp(x) + z*cos(x) < 7 | y**2 + 4*z**2 <= 4 | x >= 0 | x <= 1",
        "exp(x**3 + x + 2) < exp(y**3 + y + 2) + z | 0 < x | x < y | z > 0",
    ],
)
def test_there_may_be_further_variables(text):
    assert steps_in_certificate(text)


@pytest.mark.parametrize(
    "text",
    [
        "x**200 - 200*x + 199 > 0 | Ne(x, 1)",
        "(1 - x/150)**150 >= 1 - x | x <= 150",
        "x**100*(1 - x) <= R(1, 270) | x >= 0",
        "x**300 - 3*x**100 + x**7 + 3 > 0 | x > -1",
    ],
)
def test_a_high_degree_with_few_terms(text):
    assert steps_in_certificate(text)


def test_a_proof_does_not_grow_with_the_degree():
    sizes = {steps_in_certificate(f"x**{d} - {d}*x + {d - 1} >= 0") for d in (40, 200, 2000)}
    assert len(sizes) == 1


@pytest.mark.parametrize(
    "text",
    [
        "sin(x) > 2*x/pi | x >= 0 | x <= pi/2",
        "sin(x) >= 2*x/pi | x >= 0 | x <= R(158, 100)",
        "x**201 - 201*x + 200 >= 0",
        "x**200 - 200*x + 199 > 0",
    ],
)
def test_a_near_miss_is_refuted(text):
    assert verdict_on(text).status == "refuted"


@pytest.mark.parametrize("side", [1, -1])
def test_an_estimate_is_below_the_function(side):
    """exp(v) − 1 − v ≥ c·v², and on [-1, 1] the best c is at the left end of the interval."""
    curve = Curve(Ring(Budget(1e6)), make("exp", POINT) - 1 - POINT)
    assert curve.contact(fmpq(0)) == 2
    least = curve.estimate(number(0), side, 2, *(fmpq(0), fmpq(side))[::side]).least
    best = sympy.Rational(1, 2) if side > 0 else sympy.exp(-1)
    assert best / 4 < sympy.Rational(int(least.p), int(least.q)) <= best
