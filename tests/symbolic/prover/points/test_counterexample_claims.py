"""False claims about sequences, measures and classes of function, and their counterexamples."""

import json
from pathlib import Path

import pytest
import sympy
from sympy import Function, Identity, MatrixSymbol, Trace, symbols

import covarify as cv

n, T = symbols("n T", integer=True, positive=True)
t, k = sympy.Symbol("t", integer=True), sympy.Symbol("k", integer=True, nonnegative=True)
f, x = cv.function("f"), cv.function("x", n, 1)
VARIABLES = [
    *(n, T, t, k, MatrixSymbol("A", n, n)),
    *symbols("b c z", real=True),
    *symbols("p q s eta mu L", positive=True),
    *(MatrixSymbol(name, n, 1) for name in "uvwyg"),
]
NAMES = {
    **{name: getattr(sympy, name) for name in sympy.__all__},
    **{name: getattr(cv, name) for name in ("equal", "inv", "symmetric", "orthogonal", "power")},
    **{name: getattr(cv, name) for name in ("dot", "norm", "softmax", "grad", "diff")},
    **{name: getattr(cv, name) for name in ("sum", "product", "forall", "mean", "integral")},
    **{name: getattr(cv, name) for name in ("convex", "strongly_convex", "lipschitz")},
    **{variable.name: variable for variable in VARIABLES},
    **{"definite": cv.positive_definite, "semidefinite": cv.positive_semidefinite},
    **{"lipschitz_gradient": cv.lipschitz_gradient, "I": Identity(n), "tr": Trace},
    **{"f": f, "x": x, "F": cv.function("F", n, 1), "a": cv.function("a"), "h": cv.function("h")},
    "rate": Function("rate", positive=True),
    "descent": lambda step: cv.forall(
        (t, 0, T - 1), cv.equal(x(t + 1), x(t) - step * f.grad(x(t)))
    ),
}
LINES = (Path(__file__).parent / "counterexample_claims.txt").read_text().splitlines()[1:]


def claim(text):
    goal, *given = (eval(part, dict(NAMES)) for part in text.split(" | "))
    return goal, given


@pytest.mark.long
@pytest.mark.parametrize("line", LINES)
def test_the_verdict_is_the_label(line):
    label, text = line.split(" | ", 1)
    if label == "contradictory":
        with pytest.raises(cv.ContradictoryHypotheses):
            cv.prove(*claim(text), timeout=60)
        return
    verdict = cv.prove(*claim(text), timeout=60)
    assert verdict.status == label
    assert cv.replay(json.loads(json.dumps(verdict.certificate))).status == label
