import pytest
import sympy
from sympy import Matrix, cos, exp, sin

import covarify as cv

a, b, c, s, t, w = sympy.symbols("a b c s t w", real=True)
ROTATION = cv.Action({a: a * cos(w) - b * sin(w), b: a * sin(w) + b * cos(w)}, [w], [0])


def test_rotation():
    assert ROTATION.generators == (Matrix([-b, a]),)
    assert ROTATION.is_action()
    assert cv.invariant(a**2 + b**2, ROTATION).trust == "certificate"
    assert cv.invariant(a**2 + b**2, ROTATION)
    assert cv.invariant([a**2 + b**2, a], ROTATION).status == "refuted"


def test_the_order_of_composition_matters():
    def affine(law):
        return cv.Action({a: s * a + t}, [s, t], [1, 0], law, given=[s > 0]).is_action()

    assert affine(lambda g, h: [g[0] * h[0], g[0] * h[1] + g[1]])
    assert affine(lambda g, h: [g[0] * h[0], h[0] * g[1] + h[1]]).status == "refuted"


def test_an_action_keeps_its_domain():
    positive = sympy.Symbol("p", positive=True)
    assert cv.Action({a: a * exp(w)}, [w], [0], given=[a > 0]).is_action()
    assert cv.Action({a: a + w}, [w], [0], given=[a > 0]).is_action().status == "refuted"
    assert cv.Action({positive: positive + w}, [w], [0]).is_action().status == "refuted"


def test_equivariance():
    assert cv.equivariant({a: -b, b: a}, ROTATION)
    assert cv.equivariant([b, a], ROTATION).status == "refuted"
    scaling, twice = cv.Action({a: a * exp(w)}, [w], [0]), cv.Action({c: c * exp(2 * w)}, [w], [0])
    assert cv.equivariant(a**2, scaling, twice)
    assert cv.equivariant(a**3, scaling, twice).status == "refuted"


def test_conservation():
    f = sympy.Function("f")
    assert cv.conserved(f(a**2 + b**2), [-b, a], [a, b])
    assert cv.conserved(f(a), [0, f(b)], [a, b])
    assert cv.conserved(a * b, [-b, a], [a, b]).status == "refuted"
    assert cv.conserved(a / b, [a, b], [a, b]).status == "conditional"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.Action({a: a + w}, [w, w], [0, 0]), "listed twice"),
        (lambda: cv.Action({a: a + w}, [a], [0]), "both a coordinate"),
        (lambda: cv.Action({a: a + w}, [w], [0, 0]), "one entry for each"),
        (lambda: cv.Action({a: a + w}, [w], [0], given=[w != 0]), "Write Ne"),
        (lambda: cv.Action({a: a * w}, [w], [1]).is_action(), "Pass `compose`"),
        (lambda: cv.Action({a: a / w}, [w], [0]).generators, "no derivative"),
        (lambda: cv.invariant(a * w, ROTATION), "group parameter w"),
        (lambda: cv.invariant(sympy.Symbol("a"), ROTATION), "both named a"),
        (lambda: cv.equivariant([a], ROTATION), "one entry for each"),
        (lambda: cv.conserved(a, [1], [a, b]), "one entry for each"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("weight", [1, 0.5])
def test_a_moved_expression_keeps_its_domain(weight):
    shift = cv.Action({a: a + w}, [w], [0])
    ratio = sympy.Mul(weight, a, 1 / a, evaluate=False)
    verdict = cv.invariant(ratio, shift, timeout=60)
    assert set(verdict.conditions) == {sympy.Ne(a, 0), sympy.Ne(a + w, 0)}
    assert cv.equivariant([sympy.Add(a, ratio, evaluate=False)], shift).status == "conditional"
    assert cv.conserved(a - b, [ratio, weight], [a, b]).status == "conditional"
    away = cv.Action({a: a + w}, [w], [0], given=[a > 0])
    assert cv.invariant(ratio, away).status == "conditional"
