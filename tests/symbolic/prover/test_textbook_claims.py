"""Textbook claims and near misses, several for each of the prover's methods."""

from pathlib import Path

import pytest
import sympy
from sympy import Function, Identity, MatrixSymbol, Trace, exp, log, symbols

import covarify as cv
from tests.symbolic.prover.claim_files import claim_of, lines_of, vocabulary

pytestmark = pytest.mark.long

m, n, k = symbols("m n k", integer=True, positive=True)
SHAPES = {"ABGHUQ": (n, n), "XY": (m, n), "Z": (n, k), "W": (m, m), "L": (n, m), "K": (k, k)}
SHAPES |= {"uvw": (n, 1), "o": (m, 1)}
VARIABLES = [
    *(m, n, k, Function("f"), Function("g")),
    *symbols("x y z a b c d", real=True),
    *symbols("p q r s t lam", positive=True),
    *symbols("i j", integer=True),
    *(MatrixSymbol(name, *shape) for names, shape in SHAPES.items() for name in names),
]
NAMES = {
    **vocabulary(VARIABLES),
    **{"loss": cv.function("loss"), "chart": cv.function("chart", m)},
    **{"had": sympy.HadamardProduct, "diag": sympy.DiagMatrix},
    **{"blocks": sympy.BlockMatrix, "ones": sympy.OneMatrix(n, 1), "half": sympy.Rational(1, 2)},
    **{"I": Identity(n), "Im": Identity(m), "det": sympy.Determinant},
    "sigmoid": lambda value: 1 / (1 + exp(-value)),
    "softplus": lambda value: log(1 + exp(value)),
    "norm2": lambda matrix: Trace(matrix.T * matrix),
    "nonzero": lambda matrix: sympy.Ne(matrix, sympy.ZeroMatrix(*matrix.shape)),
}
LINES = lines_of(*sorted(Path(__file__).parent.glob("*_claims.txt")))


@pytest.mark.parametrize("line", LINES)
def test_the_verdict_is_the_label(line):
    label, goal, given = claim_of(line, NAMES)
    try:
        status = cv.prove(goal, given, timeout=30).status
    except cv.ContradictoryHypotheses:
        status = "contradictory"
    assert status == label
