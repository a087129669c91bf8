"""Means, integrals, sums over one range and hypotheses for all values: claims and near misses."""

from pathlib import Path

import pytest
import sympy
from sympy import Identity, MatrixSymbol, Trace, symbols

import covarify as cv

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
OURS = "equal inv invertible symmetric dot norm vec grad hessian diff mean integral sum forall"
NAMES = {
    **{name: getattr(sympy, name) for name in sympy.__all__},
    **{variable.name: variable for variable in VARIABLES},
    **{name: getattr(cv, name) for name in OURS.split()},
    **{name: cv.function(name) for name in "fhpq"},
    **{"g": cv.function("g", n), "H": cv.function("H", n, n)},
    **{"definite": cv.positive_definite, "semidefinite": cv.positive_semidefinite},
    **{"I": Identity(n), "tr": Trace, "kron": sympy.KroneckerProduct},
    "outer": lambda column: column * column.T,
    "var": lambda value, of: cv.mean((value - cv.mean(value, of)) ** 2, of),
    "cov": lambda column, of: cv.mean(NAMES["outer"](column - cv.mean(column, of)), of),
}
LINES = (Path(__file__).parent / "claims_about_means.txt").read_text().splitlines()[1:]


@pytest.mark.parametrize("line", LINES)
def test_the_verdict_fits_the_label(line):
    label, *texts = line.split(" | ")
    goal, *given = (eval(text, dict(NAMES)) for text in texts)
    verdict = cv.prove(goal, given, timeout=30)
    if label == "proved":
        assert (verdict.status, verdict.trust) == ("proved", "certificate")
    else:
        assert verdict.status in ("refuted", "undecided")
