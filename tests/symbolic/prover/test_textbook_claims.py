"""Textbook claims and near misses, several for each of the prover's methods."""

from pathlib import Path

import pytest
import sympy
from sympy import Function, Identity, MatrixSymbol, Trace, exp, log, symbols

import covarify as cv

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
    **{name: getattr(sympy, name) for name in sympy.__all__},
    **{variable.name: variable for variable in VARIABLES},
    **{name: getattr(cv, name) for name in ("equal", "inv", "pinv", "invertible", "symmetric")},
    **{name: getattr(cv, name) for name in ("orthogonal", "full_row_rank", "full_column_rank")},
    **{name: getattr(cv, name) for name in ("dot", "norm", "power", "expm", "vec", "softmax")},
    **{name: getattr(cv, name) for name in ("grad", "jacobian", "hessian", "diff")},
    **{"loss": cv.function("loss"), "chart": cv.function("chart", m)},
    **{"kron": sympy.KroneckerProduct, "had": sympy.HadamardProduct, "diag": sympy.DiagMatrix},
    **{"blocks": sympy.BlockMatrix, "ones": sympy.OneMatrix(n, 1), "half": sympy.Rational(1, 2)},
    **{"definite": cv.positive_definite, "semidefinite": cv.positive_semidefinite},
    **{"I": Identity(n), "Im": Identity(m), "tr": Trace, "det": sympy.Determinant},
    "sigmoid": lambda value: 1 / (1 + exp(-value)),
    "softplus": lambda value: log(1 + exp(value)),
    "norm2": lambda matrix: Trace(matrix.T * matrix),
    "nonzero": lambda matrix: sympy.Ne(matrix, sympy.ZeroMatrix(*matrix.shape)),
}
FILES = sorted(Path(__file__).parent.glob("*_claims.txt"))
LINES = [line for file in FILES for line in file.read_text().splitlines()[1:]]


@pytest.mark.parametrize("line", LINES)
def test_the_verdict_is_the_label(line):
    label, *texts = line.split(" | ")
    goal, *given = (eval(text, dict(NAMES)) for text in texts)
    try:
        status = cv.prove(goal, given, timeout=30).status
    except cv.ContradictoryHypotheses:
        status = "contradictory"
    assert status == label
