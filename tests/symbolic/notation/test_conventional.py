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
    "product(i + k, (i, 1, n))": "Π(i + k for i = 1..n)",
    "sum(i*j, (j, 0, n))": "Σ(i·j for j = 0..n)",
}


def test_a_derivative_along_a_column_is_an_inner_product_with_the_gradient():
    term = read_statement("diff(f(x + t*y), t) = 0", (), DECLARED).statement.goal.arguments[0]
    core = meaning(term).value
    assert "∇f(x + t·y)" in show(core) and "Σ" not in show(core)
    for seed in range(5):
        point = random_point(Random(seed), core)
        assert value(conventional(core), point) == value(core, point)


@pytest.mark.parametrize("text", FORMS)
def test_a_core_term_prints_as_the_notation_that_it_came_from(text):
    term = read_statement(f"{text} = 0", (), DECLARED).statement.goal.arguments[0]
    assert show(meaning(term).value) == show(term) == FORMS[text]
    assert "\\" not in "".join(_converted(latex(term)).itertext())


@pytest.mark.parametrize(
    ("text", "named", "core"),
    [
        ("convex(f(y), y)", "f(y) is convex in y ∈ ℝ^n", "f(u) is convex in u ∈ ℝ^n"),
        ("convex(1/t, t > 0)", "1/t is convex in t with t > 0", "1/u is convex in u with u > 0"),
        ("strongly_convex(t, t, c)", "t is c-strongly convex in t", "u - c·u²/2 is convex in u"),
        (
            "mean(s*t, (s, t)) > 0",
            "𝔼_(s, t)[s·t] > 0",
            "Σ(w[s,t](i)·s(i)·t(i) for i = 1..N[s,t]) > 0",
        ),
    ],
)
def test_classes_and_means_print_in_a_statement_and_in_a_proof(text, named, core):
    term = read_statement(text, (), DECLARED).statement.goal
    assert (show(term), show(meaning(term).value)) == (named, core)
    for each in (term, meaning(term).value):
        assert "\\" not in "".join(_converted(latex(each)).itertext())


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("s <= 1", "s <= 2"),
        ("(1 - s)*f(b)", "(1 - s)*f(a)"),
        ("f(s*a", "f(s*b"),
        ("b > 0", "b < 0"),
    ],
)
def test_only_the_whole_chord_formula_prints_as_convex(right, wrong):
    def printed(text):
        guards = [each for each in ("a > 0", "b > 0", "b < 0") if each in text]
        parts = [*text.split(";")[2:], *guards]
        unit, formula, *signs = (read_statement(x, (), DECLARED).statement.goal for x in parts)
        for name, guard in zip("sba", [unit, *reversed(signs)], strict=True):
            formula = make("forall", formula, variable(name), guard)
        return show(meaning(formula).value)

    text = "a > 0; b > 0; s >= 0 and s <= 1; s*f(a) + (1 - s)*f(b) >= f(s*a + (1 - s)*b)"
    assert printed(text) == "f(u) is convex in u with u > 0"
    assert "convex" not in printed(text.replace(right, wrong))


@pytest.mark.parametrize(
    ("shape", "space"),
    [((3, 1), "ℝ³"), ((1, 1), "ℝ^(1×1)"), ((1, 3), "ℝ^(1×3)"), ((2, 3), "ℝ^(2×3)")],
)
def test_a_class_shows_the_whole_shape_of_its_variable(shape, space):
    point = sympy.MatrixSymbol("Y", *shape)
    term = read_statement(cv.lipschitz(point, point, 2)).statement.goal
    assert show(term) == f"Y is 2-Lipschitz in Y ∈ {space}"
    assert "\\" not in "".join(_converted(latex(term)).itertext())


def test_a_measure_shows_where_its_atoms_lie():
    (measure,) = read_statement("mean(t, t > 0) > 0").statement.assumptions
    assert show(measure) == "t has a distribution of finite support on which t > 0"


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
