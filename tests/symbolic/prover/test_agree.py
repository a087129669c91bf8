import pytest
import sympy
from sympy import Abs, Function, Matrix, MatrixSymbol, Symbol, cos, exp, log, sin, sqrt

import covarify as cv

alpha, x = sympy.symbols("alpha x", real=True)
f = Function("f")


@pytest.mark.parametrize("order", range(4))
@pytest.mark.parametrize("curve", [exp(alpha * x), log(1 + alpha), 1 / (1 - alpha) + sin(alpha)])
def test_a_taylor_polynomial_agrees_to_its_order_and_no_further(curve, order):
    polynomial = curve.series(alpha, 0, order + 1).removeO()
    verdict = cv.agree(curve, polynomial, in_=alpha, order=order)
    assert verdict.status == cv.replay(verdict.certificate).status == "proved"
    beyond = cv.agree(curve, polynomial + 7 * alpha ** (order + 1), in_=alpha, order=order + 1)
    assert beyond.status == "refuted"
    assert alpha not in beyond.counterexample


def test_any_smooth_function():
    linear = f(x) + alpha * f(x).diff(x)
    assert cv.agree(f(x + alpha), linear, in_=alpha, order=1).scope == "any smooth f"
    assert cv.agree(f(x + alpha), linear, in_=alpha, order=2).status == "refuted"


def test_matrices_and_hypotheses():
    a, b = Matrix([cos(alpha), alpha * x]), Matrix([1, alpha])
    assert cv.agree(a, b, in_=alpha, order=1).status == "refuted"
    assert cv.agree(a, b, in_=alpha, order=1, given=[sympy.Eq(x, 1)])
    assert cv.agree(Matrix([alpha**2, 0]), 0, in_=alpha, order=1)


def test_a_positive_step_size_still_tends_to_zero():
    step = Symbol("step", positive=True)
    assert cv.agree(exp(step), 1 + step, in_=step, order=1)
    assert cv.agree(exp(step), 1, in_=step, order=1).status == "refuted"


@pytest.mark.parametrize(
    ("a", "b", "order"),
    [
        (sin(alpha) / alpha, 1, 1),
        (sin(alpha) / alpha, 0, 0),
        (Abs(alpha), alpha, 1),
        (sqrt(Abs(alpha)), 0, 0),
        (sympy.sign(alpha), 0, 0),
    ],
)
def test_a_singularity_at_zero_decides_nothing(a, b, order):
    verdict = cv.agree(a, b, in_=alpha, order=order)
    assert verdict.status == "undecided"
    assert "smooth at alpha = 0" in verdict.explain()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        *(({"order": order}, "whole number") for order in (-1, 1.5, True, "2", 10**6)),
        ({"in_": alpha + 1}, "Symbol"),
        ({"given": [alpha > 0]}, "mentions alpha"),
        ({"a": Matrix([1, 2])}, "cv.agree compares"),
        ({"a": MatrixSymbol("A", 2, 2), "b": 0}, "as_explicit"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(cv.StatementError, match=message):
        cv.agree(**{"a": alpha, "b": alpha, "in_": alpha, "order": 1, **change})
