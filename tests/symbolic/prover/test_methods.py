"""Families of claims that get a certificate only through one method of the search."""

import pytest
import sympy

import covarify as cv


def certified(goal, *given):
    verdict = cv.prove(goal, given)
    return (verdict.status, verdict.trust) == ("proved", "certificate")


@pytest.mark.parametrize(
    "total",
    [
        "a*(x-1)*(y-1)*(z-1) + b*(u-1)*(v-1)*(w-1)",
        "a*(x-1)*(y-1)*(z-1)*(u-1) + b*(v-w)**4*(x-1)",
        "a*(x-1)**3*(y-1)**3 + b*(z-1)**3*(x+2)**2",
    ],
)
def test_a_multiplied_out_sum_is_signed_by_parts(total):
    given = ["a > 0", "b > 0", *(f"{name} > 1" for name in "xyzuvw")]
    assert certified(f"{sympy.expand(total)} > 0", *given)


@pytest.mark.parametrize(
    "goal",
    [
        "sin(sqrt(1 + sqrt(1 + x^2))*sqrt(sqrt(1 + x^2) - 1)) = sin(x)",
        "cos(sqrt(2 + sqrt(4 + x^2))*sqrt(sqrt(4 + x^2) - 2)) = cos(x)",
        "erf(sqrt(sqrt(x^2 + y^2) + y)*sqrt(sqrt(x^2 + y^2) - y)) = erf(x)",
    ],
)
def test_a_nested_root_is_written_through_known_ones(goal):
    assert certified(goal, "x > 0", "y > 0")


@pytest.mark.parametrize(
    "goal",
    [
        "sin(x*y) + cos(x + y) < 1.9",
        "exp(sin(3*x)) - x*cos(5*x) > 1/10",
        "erf(x*y) + sin(3*x)*cos(2*y) > -1/2",
    ],
)
def test_intervals_settle_an_inequality_on_a_box(goal):
    assert certified(goal, "0 <= x <= 1", "0 <= y <= 1")


@pytest.mark.parametrize(
    "goal", ["x^(2*k) >= 0", "x^(k + 1) = x*x^k", "x^(j + k) = x^j*x^k", "x*x^(2*k + 1) >= 0"]
)
def test_whole_powers_split_for_a_base_of_any_sign(goal):
    assert certified(goal, "integer(j)", "integer(k)", "j >= 0", "k >= 0")


SIZE = sympy.Symbol("n", integer=True, positive=True)
U, V = (sympy.MatrixSymbol(name, SIZE, 1) for name in "uv")
A, B = (sympy.MatrixSymbol(name, SIZE, SIZE) for name in "AB")


@pytest.mark.parametrize("inside", [U / (1 + cv.norm(V) ** 2) + V, A * U - B * V, A * B + B.T])
def test_a_squared_norm_is_signed_before_it_is_multiplied_out(inside):
    root = sympy.sqrt(1 + cv.norm(inside) ** 2)
    assert certified(cv.norm(inside / root) ** 2 < 1)
