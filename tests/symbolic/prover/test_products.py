"""Updates of a pseudo-inverse, products of bounded norms, shifted ranges, and long products."""

from pathlib import Path

import pytest
from sympy import Determinant, Function, Identity, MatrixSymbol, Trace, symbols

import covarify as cv
from benchmarks.bench_growth import FAMILIES, claim
from tests.symbolic.prover.claim_files import claim_of, lines_of, vocabulary

m, n = symbols("m n", integer=True, positive=True)
SHAPES = {"ABGHP": (n, n), "XY": (m, n), "W": (m, m), "uvw": (n, 1), "o": (m, 1)}
VARIABLES = [
    *(m, n, Function("f"), symbols("i", integer=True)),
    *symbols("x y", real=True),
    *symbols("p q r", positive=True),
    *(MatrixSymbol(name, *shape) for names, shape in SHAPES.items() for name in names),
]
NAMES = vocabulary(VARIABLES) | {"I": Identity(n), "det": Determinant}
NAMES["sq"] = lambda matrix: Trace(matrix.T * matrix)


def assert_certified(status, goal, given):
    verdict = cv.prove(goal, given, timeout=30)
    assert verdict.status == status
    assert cv.replay(verdict.certificate).status == status
    return verdict


@pytest.mark.parametrize("line", lines_of(Path(__file__).parent / "products.txt"))
def test_the_verdict_is_the_label(line):
    assert_certified(*claim_of(line, NAMES))


@pytest.mark.parametrize("count", [10, pytest.param(100, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", FAMILIES)
def test_many_matrices_take_a_few_steps_each(name, count):
    verdict = assert_certified(FAMILIES[name].status, *claim(FAMILIES[name], count))
    assert len(verdict.certificate["steps"]) <= 10 * count


def test_only_the_factors_are_asked_to_be_invertible():
    assert len(cv.prove(*claim(FAMILIES["inverse, with no hypotheses"], 60)).conditions) == 60
