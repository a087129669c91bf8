"""Certificates that misuse a bound variable, an index or a size are rejected."""

from functools import reduce
from itertools import permutations

import pytest
from sympy import S

import covarify as cv
from covarify.symbolic.kernel import evaluation, replay
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.kernel.scopes import abstract, between, delta, each, series, table
from covarify.symbolic.kernel.terms import (
    FALSE,
    HALF,
    ONE,
    TRUE,
    ZERO,
    at_least,
    conjuncts,
    equal,
    greater,
    make,
    number,
    product,
    total,
    variable,
)
from covarify.symbolic.kernel.theories.elementary import exp, log, sin
from covarify.symbolic.kernel.theories.inverses import pinv
from covarify.symbolic.kernel.theories.matrices import eye, trace
from covarify.symbolic.kernel.theories.tables import element

from ...oracle.sampling import m, matrix, n, x, y, z
from ...oracle.terms import value
from .test_forgeries import TWO, certificate, grid, rejected, repeated, step

A, v = matrix("A"), matrix("v", n, 1)
BOUND, BOUND_MATRIX = make("bound", data=0), make("bound_matrix", n, n, data=0)


def always(formula, variable, guard=TRUE):
    return make("always", abstract(formula, variable), abstract(guard, variable))


def test_honest_certificates_pass():
    goal = make("forall", at_least(x * x, 0), x, TRUE)
    steps = step("square", y), step("generalise", meaning(goal).value, y, using=[0])
    assert cv.replay(certificate(goal, *steps)).status == "proved"
    goal = equal(make("hadamard", A, A.T), make("hadamard", A.T, A))
    assert cv.replay(certificate(goal, step("by_indices", meaning(goal).value))).status == "proved"


def test_only_an_arbitrary_variable_is_generalised():
    fact, goal = greater(x, 0), always(greater(y, 0), y)
    last = step("generalise", goal, x, using=[0])
    rejected("not arbitrary", goal, step("assume", fact), last, given=[fact])
    rejected("not established", goal, step("square", x), last)
    goal = always(equal(y, x), y)
    steps = step("combine", equal(x, x)), step("generalise", goal, x, using=[0])
    rejected("not arbitrary", goal, *steps)
    rejected("step 1", goal, steps[0], step("generalise", goal, x + 0, using=[0]))
    goal = each(lambda i: at_least(x, i), ZERO, ONE)
    steps = step("combine", at_least(x, x)), step("generalise", goal, x, using=[0])
    rejected("not arbitrary", goal, *steps)


def test_only_the_formulas_own_range_is_discharged():
    goal, narrow = each(lambda i: at_least(i, 1), ZERO, TWO), between(x, ONE, TWO)
    rejected("not arbitrary", goal, step("assume", narrow), step("generalise", goal, x, using=[0]))


@pytest.mark.parametrize("size", [m + n, n + m, ONE * (m + n)])
def test_a_matrix_has_no_twin_whose_size_is_written_another_way(size):
    fixed, twin = matrix("X", n + m, 1), matrix("X", size, 1)
    goal = always(equal(matrix("Y", n + m, 1), fixed), matrix("Y", n + m, 1))
    steps = step("combine", equal(twin, twin)), step("generalise", goal, twin, using=[0])
    rejected("not arbitrary", goal, *steps)


@pytest.mark.parametrize(("old", "new"), [(n, m), (n, ONE), (TWO, m)])
def test_a_substitution_changes_no_size(old, new):
    """Or a matrix would turn into its namesake, which is arbitrary."""
    own, twin, other = matrix("X", old, old), matrix("X", new, new), matrix("Y", new, new)
    same, alike = equal(old, new), equal(trace(own), trace(twin))
    steps = (
        step("assume", same),
        step("combine", equal(trace(twin), trace(twin))),
        step("substitution", alike, old, new, using=[0, 1]),
        step("generalise", always(alike, twin), twin, using=[2]),
        step("instance", always(alike, twin), other, using=[3]),
    )
    rejected("size cannot change", equal(trace(own), trace(other)), *steps, given=[same])


def test_a_size_is_neither_generalised_nor_bound():
    size = make("and", make("integer", n), at_least(n, 1))
    last = step("generalise", always(at_least(x, 1), x), n, using=[0])
    rejected("size cannot vary", equal(A, A), step("assume", size), last)
    for term in (
        lambda: make("sum", trace(eye(n)), n, ZERO, ONE),
        lambda: trace(make("tabulate", trace(eye(n)), n, x, TWO, TWO)),
        lambda: trace(make("map", trace(eye(n)), n, A)),
    ):
        rejected("size", equal(term(), 0))
    rejected("size", make("forall", equal(A, A), n, TRUE))


@pytest.mark.parametrize("rule", ["assume", "combine", "by_indices", "excluded_middle"])
def test_a_step_has_no_loose_variable(rule):
    rejected("outside its binder", TRUE, step(rule, equal(BOUND, BOUND)))


def test_a_loose_variable_is_no_witness_and_no_statement():
    rejected("closed", greater(x, 0), step("enclose", TRUE), witness={x: BOUND})
    forged = certificate(equal(x, x), step("combine", TRUE))
    forged["terms"][0] = ["bound", [], 0]
    with pytest.raises(cv.InvalidCertificate, match="must be formulas"):
        cv.replay(forged)


@pytest.mark.parametrize(
    ("rule", "formula", "term"),
    [
        ("instance", make("always", equal(BOUND, trace(BOUND_MATRIX)), TRUE), x),
        ("instance", make("always", equal(BOUND, trace(BOUND_MATRIX)), TRUE), A),
        ("instance", make("always", equal(BOUND_MATRIX, A), TRUE), v),
        ("instance", make("each", equal(BOUND_MATRIX, A), ZERO, ONE), A),
        ("generalise", make("always", TRUE, greater(BOUND, 0)), matrix("B")),
        ("generalise", make("each", TRUE, ZERO, ONE), matrix("B")),
    ],
)
def test_a_value_has_the_sort_of_its_bound_variable(rule, formula, term):
    steps = step("assume", formula), step(rule, formula, term, using=[0])
    rejected("does not (fit|apply)", equal(A, A), *steps)


def test_an_instance_lies_in_the_range():
    fact = each(lambda i: greater(i, 0), ONE, TWO)
    for index in (ZERO, x, ONE + HALF):
        steps = step("assume", fact), step("instance", fact, index, using=[0])
        rejected("side condition", greater(index, 0), *steps, given=[fact])


def corner(entry):
    return element(pinv(table(entry, n, n)), ZERO, ZERO)


@pytest.mark.parametrize(
    "goal",
    [
        equal(element(eye(n), x, x), 1),
        equal(element(eye(n), ONE, ONE), 1),
        equal(element(eye(n), n, n), 1),
        equal(series(lambda i: delta(i, x), ZERO, n), 1),
        equal(series(lambda i: ONE, ONE, x), x),
        equal(series(lambda i: ONE, number(3), n), n - 2),
        equal(series(lambda i: i, x, x), x),
        equal(series(lambda i: series(lambda j: delta(i, j), ZERO, m), ZERO, n), n + 1),
        equal(
            series(lambda i: series(lambda j: i, ZERO, i), ZERO, n),
            series(lambda i: series(lambda j: j, ZERO, i), ZERO, n),
        ),
        equal(
            series(lambda k: exp(k + corner(lambda i, j: i + k)), ZERO, n),
            series(lambda k: exp(k + corner(lambda i, j: j + i)), ZERO, n),
        ),
    ],
)
def test_indices_give_no_false_law(goal):
    sized = make("and", goal, equal(A, A), equal(eye(m), eye(m)))
    rejected("the two differ", sized, step("by_indices", goal, eye(n), eye(m)))


def test_an_inner_index_is_not_taken_for_an_outer_one():
    outer = each(lambda i: each(lambda j: at_least(ONE, i), ZERO, TWO), ZERO, ONE)
    inner = each(lambda i: each(lambda j: at_least(ONE, j), ZERO, TWO), ZERO, ONE)
    rejected("the two differ", inner, step("enclose", outer), step("by_indices", inner, using=[0]))


def test_an_index_must_be_known_to_lie_in_its_range():
    goal, inside = equal(element(eye(n), x, x), 1), between(x, ZERO, n - 1)
    last = step("by_indices", goal, x, ZERO, n - 1, using=[0])
    honest = certificate(goal, step("assume", inside), last, step("restate", goal, using=[1]))
    with pytest.raises(cv.InvalidCertificate, match="assumes more"):
        cv.replay(honest)
    for part in conjuncts(inside):
        rest = make("and", *(other for other in conjuncts(inside) if other is not part))
        rejected("not known to lie", goal, step("assume", rest), last)


def test_an_identity_at_isolated_points_has_no_slope():
    guard = greater(element(grid(1, 0, 0, 0), x, ZERO), 0)  # Only x = 0 meets it.
    formula = always(equal(x, 0), x, guard)
    rejected("index", FALSE, step("slope_of_identity", formula, ZERO))
    rejected("not apply", FALSE, step("slope_of_identity", always(equal(x, 0), x, equal(x, 0)), x))


def test_only_an_unknown_function_is_said_to_be_smooth():
    """Or a δ would carry smoothness from one term to any other of the same value."""
    u = make("unknown", x, data=("frac", (0,), "real"))
    sides = (
        table(lambda i, j, at=at: delta(i, u) * make("if", make("smooth", at or i), x, y), n, n)
        for at in (None, u)
    )
    rejected("unknown function", equal(A, A), step("by_indices", equal(*sides)))


@pytest.mark.parametrize(
    "dropped",
    [
        element(grid(1, 2, 3, 4), y, ZERO),
        trace(make("power_of", grid(1, 2, 3, 4), y)),
        make("sum", z, z, ZERO, y),
        trace(make("power_of", make("matrix", ONE, y * z, ZERO, ONE, data=(2, 2)), HALF)),
    ],
    ids=["element", "power", "limit", "root"],
)
def test_a_dropped_part_must_exist_near_the_point(dropped):
    term = x + dropped
    for moving in (x, y, z):
        term = make("derivative", term, moving)
    assert not value(meaning(term).defined, {x: 0, y: 0, z: 0})


JUMP = make("if", at_least(y, 0), ONE, ZERO)
COLUMN = make("matrix", x, JUMP, data=(2, 1))


@pytest.mark.parametrize(
    "body",
    [
        make("if", equal(COLUMN, 0 * COLUMN), ONE, ZERO),
        trace(pinv(make("matrix", x + JUMP, data=(1, 1)))),
        element(pinv(COLUMN), ZERO, ZERO),
        make("sum", element(pinv(z * COLUMN), ZERO, ZERO), z, ONE, TWO),
        make("if", at_least(y, 0), ZERO, make("floor", x)),
        make("if", greater(ZERO, y), make("abs", x), x),
        make("if", equal(y, 0), x, make("abs", x * (y - 1) ** 2 + make("floor", y * y + HALF))),
        make("sum", make("if", at_least(y, z), x, make("abs", x)), z, ZERO, ZERO),
    ],
    ids=[
        "equation",
        "invertible",
        "rank",
        "sum",
        "first branch",
        "second branch",
        "point",
        "range",
    ],
)
def test_a_corner_must_stay_away_as_the_next_variable_moves(body):
    """At x = 0 the first derivative exists for y = 0 and near y = 1, but not just below y = 0."""
    for moving in (x, z, y):
        body = make("derivative", body, moving)
    defined = meaning(body).defined
    assert [value(defined, {x: S.Zero, y: at, z: S.Zero}) for at in (S.Zero, S.One)] == [
        False,
        True,
    ]


def forking(body, high):
    """Thirty levels of sums, each of which has the level below twice."""

    def fork(term):
        return sin(make("series", term, ZERO, high)) + exp(make("series", term, ONE, high))

    return repeated(fork, body(total(make("bound", data=k) for k in range(30))), 30)


LINKS = (element(A, *pair) for pair in permutations([make("bound", data=k) for k in range(12)], 2))
CLIQUE = repeated(lambda term: make("series", term, ZERO, n - 1), product(LINKS), 12)
ENDLESS = series(lambda i: i, ZERO, number(10**9))
BOMBS = {
    "symmetric sums": ("by_indices", equal(CLIQUE, 0)),
    "forking sums": ("by_indices", equal(forking(sin, n), 0)),
    "squares": ("by_indices", equal(repeated(lambda a: a * a, A, 30), A)),
    "long range": ("enclose", equal(ENDLESS, 0)),
    "nested ranges": ("enclose", equal(forking(sin, number(100)), 0)),
    "written out": ("range_written_out", ENDLESS),
    "bands": ("band_products", *[n] * 400),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_step_cannot_ask_for_endless_work(name, monkeypatch):
    monkeypatch.setattr(replay, "MOST_WORK", 10**6)
    monkeypatch.setattr(replay, "WORK_PER_ROW", 0)
    monkeypatch.setattr(evaluation, "MOST_UNROLLED", 500)
    rejected("step 0", equal(A, A), step(*BOMBS[name]))


def test_a_small_statement_cannot_ask_for_endless_work(monkeypatch):
    monkeypatch.setattr("covarify.symbolic.kernel.meaning.MOST_TERMS", 5_000)
    names = [variable(f"i{k}") for k in range(30)]
    sums = reduce(lambda body, i: make("sum", body, i, ZERO, x) + body, names, sin(total(names)))
    for term in (sums, forking(log, x)):
        rejected("too large", equal(term, 0))
