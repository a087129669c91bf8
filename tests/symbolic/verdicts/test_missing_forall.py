import re

import pytest
from sympy import MatrixSymbol, Symbol

import covarify as cv
from covarify.symbolic.prover.prove import prove_statement
from covarify.symbolic.statements.statement import read_statement

n = Symbol("n")
DECLARED = [cv.function("f"), *(MatrixSymbol(name, n, 1) for name in "vpq")]
TANGENT = "f(y) >= f(x) + f'(x)*(y - x)"


def notes(goal, *given):
    verdict = prove_statement(read_statement(goal, given, DECLARED), 10)
    assert verdict.status == "refuted"
    return re.findall(r"^  note +(.*)", repr(verdict), re.MULTILINE)


@pytest.mark.parametrize(
    ("statement", "fix"),
    [
        ((TANGENT, "f''(u) >= 0"), "forall(u, f′′(u) ≥ 0)"),
        ((TANGENT, "f''(x) >= 0"), "forall(x, f′′(x) ≥ 0)"),
        (
            ("f(q) >= f(p) + dot(∇f(p), q - p)", "∇²f(v) ⪰ 0"),
            "forall(v, positive_semidefinite(∇²f(v)))",
        ),
        (("f(3) = f(0)/8", "f(t + 1) = f(t)/2"), "forall(t, f(t + 1) = f(t)/2)"),
        (("f'(b) = 0", "f(b) <= f(y)"), "forall(y, f(b) ≤ f(y))"),
        (("f'(x) = 2*x", "f(x) = x^2"), "forall(x, f(x) = x²)"),
        (("sum(v[i], (i, 0, n - 1)) >= 0", "v[i] >= 0"), "forall((i, 0, n - 1), v[i] ≥ 0)"),
        (("f(1) <= f(0)", "f'(u) <= 0", "u >= 0"), "forall(u, u ≥ 0 implies f′(u) ≤ 0)"),
        (
            ("f(y) <= f(x) + f'(x)*(y - x) + (y - x)^2", "|f'(x) - f'(y)| <= |x - y|"),
            "forall([x, y], |f′(x) - f′(y)| ≤ |x - y|)",
        ),
    ],
)
def test_a_hypothesis_at_one_point_gets_a_forall_that_can_be_typed(statement, fix):
    (note,) = notes(*statement)
    assert f"write {fix}" in note
    read_statement(statement[0], [fix], DECLARED)


@pytest.mark.parametrize(
    "statement",
    [
        ("f(x) <= f(y)", "f'(x) = 0"),
        ("x <= y", "f(x) <= f(y)"),
        ("f'(x) > 0", "f(x) > 0"),
        ("f'(x) <= f'(y)", "f(x) <= f(y)"),
        ("f(y) <= f(x)", "y = x - f'(x)"),
        ("f(p) <= f(q)", "∇f(p) = 0"),
        ("f(x - h*f'(x)) <= f(x)", "h > 0", "f'(x) != 0"),
        ("f(1) > 0", "f(0) > 0"),
        ("f(y) > 0", "f(u)^2 >= 0"),
        ("mean(z, z) >= c", "c > 0"),
    ],
)
def test_an_ordinary_refutation_has_no_note(statement):
    assert not notes(*statement)


def test_a_sign_on_the_free_namesake_of_a_bound_variable_is_pointed_out():
    (note,) = notes("mean(z, z) >= 0", "z >= 0")
    assert note.startswith("z ≥ 0 says nothing of the z that mean binds")
    assert note.endswith("mean(..., z ≥ 0)")
