"""Derivatives in entries and in values, and of bodies that hide where they are defined."""

import pytest
import sympy
from sympy import Add, Derivative, Eq, Function, MatrixSymbol, Subs, Trace, asin, sqrt

import covarify as cv

x, y, n = sympy.symbols("x y n")
A, B = MatrixSymbol("A", 2, 2), MatrixSymbol("B", 2, 2)
f = Function("f")


@pytest.mark.parametrize(
    ("body", "entry", "slope"),
    [
        (Trace(A), A[0, 0], 1),
        (Trace(A * B), A[0, 1], B[1, 0]),
        (Trace(A.T * A) + A[1, 0], A[1, 0], 2 * A[1, 0] + 1),
    ],
    ids=str,
)
def test_an_entry_varies_wherever_its_matrix_stands(body, entry, slope):
    assert cv.prove(cv.equal(Derivative(body, entry), slope), timeout=60)
    assert cv.prove(cv.equal(Derivative(body, entry), 0)).status == "refuted"


@pytest.mark.parametrize(
    ("body", "target"),
    [
        (Trace(MatrixSymbol("M", n, n)), MatrixSymbol("M", n, n)[0, 0]),
        (Subs(f(y), y, x), f(x)),
        (f(Add(x, 0, evaluate=False)), f(x)),
        (Derivative(f(x) ** 2, x), Derivative(f(x), x)),
        (cv.inv(A)[0, 0] + A[0, 0], cv.inv(A)[0, 0]),
    ],
    ids=str,
)
def test_a_target_that_may_hide_in_the_body_is_refused(body, target):
    slope = sympy.Expr.__new__(Derivative, body, sympy.Tuple(target, 1))
    with pytest.raises(cv.StatementError, match="Derivative"):
        cv.prove(cv.equal(slope, 0))


def test_plainly_different_values_of_a_function_are_independent():
    assert cv.prove(cv.equal(Derivative(f(x) * f(y), f(x)), f(y)))


@pytest.mark.parametrize(
    "slope",
    [
        Derivative(Subs(x, y, sqrt(-(x**2))), x),
        Derivative(x * y + sqrt(-(x**2)), y, x),
        Derivative(x * y + asin(1 + x**2), y, x),
        Derivative(x * y + sympy.Piecewise((0, Eq(x, 0))), y, x),
    ],
    ids=str,
)
def test_a_body_that_exists_at_one_point_has_no_slope(slope):
    for value in (1, 2):
        assert cv.prove(cv.equal(slope, value), given=[Eq(x, 0)], timeout=3).status == "undecided"


def test_a_dropped_part_needs_only_what_it_needs_nearby():
    slope = Derivative(x * y + sqrt(x), y, x)
    assert cv.prove(cv.equal(slope, 1), given=[x > 0])
    assert cv.prove(cv.equal(slope, 1), given=[x >= 0]).conditions == (x > 0,)
    assert cv.prove(cv.equal(Derivative(abs(x) + sympy.log(y), y, x), 0), given=[y > 0])
    assert cv.prove(cv.equal(Derivative(abs(x) + abs(y), y, x), 0), given=[y > 0])


def test_a_corner_that_jumps_onto_the_point_leaves_no_slope():
    jump = sympy.Piecewise((1, Eq(x, 0)), (0, True))
    slope = Derivative(y + Derivative(abs(y + jump) - y - jump, y), x)
    assert not cv.prove(cv.equal(slope, 0), given=[Eq(x, 0), Eq(y, 0)], timeout=3)
