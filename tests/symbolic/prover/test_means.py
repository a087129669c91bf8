"""Means, integrals, sums over one range and hypotheses for all values: claims and near misses."""

from pathlib import Path

import pytest
from sympy import Identity, MatrixSymbol, symbols

import covarify as cv
from tests.symbolic.prover.claim_files import claim_of, lines_of, vocabulary

pytestmark = pytest.mark.long

m, n, N = symbols("m n N", integer=True, positive=True)
SHAPES = {"ABS": (n, n), "X": (m, n), "G": (m, m), "uvwz": (n, 1), "o": (m, 1)}
VARIABLES = [
    *(m, n, N),
    *symbols("x y a b c", real=True),
    *symbols("r s t", positive=True),
    *symbols("i j", integer=True),
    *(MatrixSymbol(name, *shape) for names, shape in SHAPES.items() for name in names),
]
NAMES = {
    **vocabulary(VARIABLES),
    **{name: cv.function(name) for name in "fhpq"},
    **{"g": cv.function("g", n), "H": cv.function("H", n, n)},
    **{"I": Identity(n)},
    "outer": lambda column: column * column.T,
    "var": lambda value, of: cv.mean((value - cv.mean(value, of)) ** 2, of),
    "cov": lambda column, of: cv.mean(NAMES["outer"](column - cv.mean(column, of)), of),
}
LINES = lines_of(Path(__file__).parent / "claims_about_means.txt")


@pytest.mark.parametrize("line", LINES)
def test_the_verdict_fits_the_label(line):
    label, goal, given = claim_of(line, NAMES)
    verdict = cv.prove(goal, given, timeout=30)
    if label == "proved":
        assert (verdict.status, verdict.trust) == ("proved", "certificate")
    else:
        assert verdict.status in ("refuted", "undecided")
