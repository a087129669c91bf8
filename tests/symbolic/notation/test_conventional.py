from random import Random
from xml.etree import ElementTree

import pytest
import sympy

import covarify as cv
from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.kernel.terms import ONE, SCOPES, ZERO, equal, make, subterms, variable
from covarify.symbolic.kernel.variables import free_variables
from covarify.symbolic.notation.conventional import conventional
from covarify.symbolic.notation.latex import latex
from covarify.symbolic.notation.plain import show
from covarify.symbolic.statements.statement import read_statement

from ...oracle.sampling import EFFORT, n, random_point
from ...oracle.terms import value
from . import structures

rows, columns = sympy.symbols("m n")
DECLARED = [
    *(sympy.MatrixSymbol(name, columns, columns) for name in "AB"),
    *(sympy.MatrixSymbol(name, columns, 1) for name in "xy"),
    *(cv.function("f"), cv.function("psi", rows), cv.function("W", rows, columns)),
]
FORMS = {
    "(A*B) ⊙ A'": "(A·B) ⊙ Aᵀ",
    "diag(x)*diagonal(A)": "diag(x)·diagonal(A)",
    "ones(m, n)*tanh.(A*x)": "𝟙[m×n]·tanh.(A·x)",
    "[[A, x], [B, y]]": "[[A, x], [B, y]]",
    "A^(1/2)*A^k": "A^(1/2)·A^k",
    "∇f(A*y)": "∇f(A·y)",
    "∇²f(2*y)": "∇²f(2·y)",
    "jacobian(psi(x), x, at=y)": "J[psi](y)",
    "grad(f(A, t), A)": "∇₁f(A, t)",
    "diff(f(A, t), t)": "∂₂f(A, t)",
    "jacobian(grad(f(x, y), x), y)": "J₂[∇₁f](x, y)",
    "W''(2*t)": "W′′(2·t)",
    "sum(sum(A[i, j], (j, 0, i)), (i, 1, n))": "Σ(Σ(A[i, j] for j = 0..i) for i = 1..n)",
    "sum(i*j, (j, 0, n))": "Σ(i·j for j = 0..n)",
}


@pytest.mark.parametrize("text", FORMS)
def test_a_core_term_prints_as_the_notation_that_it_came_from(text):
    term = read_statement(f"{text} = 0", (), DECLARED).statement.goal.arguments[0]
    assert show(meaning(term).value) == show(term) == FORMS[text]
    assert "\\" not in "".join(_converted(latex(term)).itertext())


def _converted(text):
    return ElementTree.fromstring(pytest.importorskip("latex2mathml.converter").convert(text))


def test_the_conventional_form_of_a_core_term_has_its_value():
    random, compared = Random(0), 0
    for _ in range(80 * EFFORT):
        draw = random.choice([structures.scalar, structures.column, structures.square])
        try:
            core = meaning(draw(random, random.randint(1, 2))).value
        except Rejected:
            continue
        named = conventional(core)
        assert not any(term.operator in SCOPES for term in subterms(named))
        assert set(free_variables(named)) <= set(free_variables(core)), show(named)
        point = random_point(random, core)
        assert value(equal(named, core), point), show(named)
        compared += 1
    assert compared > 50


def test_a_table_is_left_alone_where_another_form_would_differ():
    i, j, v = structures.i, structures.j, structures.v
    shorter = make("tabulate", make("element", v, i, ZERO), i, j, variable("m"), ONE)
    assert show(meaning(shorter).value) == "[v[i] for i < m]"
    k = variable("k")
    summed = make("sum", make("element", k * v, i, ZERO) ** 2, k, ONE, n)
    core = meaning(make("tabulate", summed, i, j, n, ONE)).value
    assert show(core) == "[Σ((k·v)[i]² for k = 1..n) for i < n]"
    inverses = make("tabulate", make("delta", i, j) / (i - j + 1), i, j, n, n)
    assert "for i < n, j < n" in show(meaning(inverses).value)


def test_loose_and_deeply_nested_binders_print():
    term = make("bound", data=0)
    assert show(term) == "#0"
    for _ in range(300):
        term = make("series", term * make("bound", data=0), ZERO, n)
    assert len(show(term)) < 500 and len(latex(term)) <= 2000
