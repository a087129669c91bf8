import pytest
import sympy

import covarify as cv
from covarify.symbolic.kernel.meaning import slot
from covarify.symbolic.kernel.terms import ONE, make, number, variable
from covarify.symbolic.statements.statement import read_statement
from covarify.symbolic.verdicts import advice, points, summary, witness_values
from covarify.symbolic.verdicts.scope import merged_scope, scope

m, n = sympy.symbols("m n", integer=True, positive=True)
SHAPES = {"x": (n, 1), "y": (n, 1), "z": (3, 1), "K": (n * n, m + 1)}
DECLARED = [sympy.MatrixSymbol(name, *shape) for name, shape in SHAPES.items()]
DECLARED += [cv.function("f"), cv.function("psi", 2), cv.function("W", m, n)]


def read(goal, *given):
    return read_statement(goal, given, DECLARED).statement


@pytest.mark.parametrize(
    ("texts", "covered"),
    [
        (["f(x) = f(x)", "W(t)*x = 0"], "all dimensions; any smooth f, W"),
        (["x = x", "forall((i, 0, n - 1), x[i] > 0)"], "all dimensions"),
        (["x = x", "forall((i, 0, n - 1), i < 2)"], "dimensions with for all i = 0..n - 1: i < 2"),
        (["x = x", "sum(1, (i, 1, n)) < 3"], "dimensions with Σ(1 for i = 1..n) < 3"),
        (["x = x", "sum(x[i], (i, 0, n)) > 0"], "dimensions with Σ(x[i] for i = 0..n) > 0"),
        (["x = x", "‖ones(n)‖ < 2"], "dimensions with ‖𝟙[n]‖ < 2"),
        (["x = x", "x[2] > 0"], "dimensions with x[2] > 0"),
        (["K = K", "K = 0"], "any n, m; K of size (n·n)×(m + 1)"),
        (["psi(x) = 0"], "any n; psi from n×1 to 2×1; any smooth psi"),
        (["f(ones(3), 1) = 0"], "f from 3×1 and a scalar to a scalar; any smooth f"),
        (["forall(z, ‖z‖ >= 0)"], "z of size 3×1"),
        (["forall(t, t^2 >= 0)"], "as stated"),
    ],
)
def test_the_scope_names_all_that_ties_a_size_down(texts, covered):
    assert scope(read(*texts)) == covered


def test_the_same_names_in_another_order_are_listed_once():
    scopes = ["any smooth f, g; all x", "any smooth g, f; all y, x", "all x, y"]
    assert merged_scope(scopes) == "any smooth f, g; all y, x"


def test_a_statement_says_what_its_functions_take_and_give():
    assert str(summary.readable(read("W(t)*x = 0", "forall(y, f(x) <= f(y))", "t > 0"))) == (
        "W(t)·x = 0, given (for all y of size n×1: f(x) ≤ f(y)), t > 0, where x: n×1 matrix; "
        "W: smooth function from a scalar to m×n; f: smooth function from n×1 to a scalar"
    )


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["forall((i, 0, n), W(i + 1) = W(i))"], "sequence of m×n matrices"),
        (["W(2*t) = W(0)", "integer(t)"], "sequence of m×n matrices"),
        (["W(t/2) = W(0)", "integer(t)"], "smooth function"),
        (["W(t + 1) = W(t)"], "smooth function"),
        (["W'(t) = W(t)", "integer(t)"], "smooth function"),
        (["diff(W(t), t) = W(t)", "integer(t)"], "smooth function"),
        (["forall((i, 0, n), W(i) = 0)", "W(i) = 0"], "smooth function"),
        (["forall(t, W(t) = 0)", "integer(t)"], "smooth function"),
    ],
)
def test_a_function_is_a_sequence_only_if_it_is_taken_at_integers_alone(texts, kind):
    assert f"W: {kind}" in str(summary.readable(read(*texts)))


def test_a_scope_does_not_repeat_a_long_hypothesis():
    long = "sum(x[i]^2 + y[i]^2 + x[i]*y[i] + 7*x[i], (i, 0, n - 2)) > n"
    assert scope(read("x = x", long)) == "dimensions with which the hypotheses can hold"
    assert scope(read("x = x", long, "n > 2")) == "dimensions with n > 2 and the other hypotheses"


def test_a_witness_gives_a_function_of_a_matrix_by_its_formula():
    statement = read("f(x) < 0 or forall((i, 0, n - 1), x[i] > 1)")
    u, size = slot(0, (number(2), ONE)), variable("n")
    x = make("matrix_variable", size, ONE, data="x")
    witness = {size: number(2), x: make("matrix", ONE, number(2), data=(2, 1)), "f": u.T * u}
    assert points.point(statement, witness) == "n = 2, x = (1, 2), f(u) = uᵀ·u"
    assert witness_values.lines(statement, witness)[1:] == [
        "  f(x) < 0   [false: left 5, right 0]",
        "  for all i = 0..n - 1: x[i] > 1   [false]",
    ]


def test_advice_asks_for_nothing_about_a_bound_variable():
    tips = " ".join(advice.advice(read("sum(1/i, (i, 1, k)) > log(k)"), []))
    assert "only where k > 0." in tips


def test_a_scalar_function_of_a_witness_is_shown_as_a_scalar():
    witness = {"f": make("matrix", number(2), data=(1, 1))}
    assert points.point(read("f(z) = 0"), witness) == "f(u) = 2"


def test_a_sequence_is_not_called_smooth():
    statement = read("forall((i, 0, n), W(i) = 0)", "f(x) = 0")
    assert scope(statement).endswith("any smooth f; any sequence W")
    scopes = ["any sequence a", "any positive sequence a", "any sequence a, b"]
    assert merged_scope(scopes) == "any positive sequence a; any sequence a, b"
