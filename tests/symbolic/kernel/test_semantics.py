"""Normal forms, derivatives, evaluation and meanings agree with an independent evaluator."""

from random import Random

import pytest
import sympy
from flint import arb, ctx, fmpq, fmpq_mat

from covarify.symbolic.kernel.evaluation import evaluate
from covarify.symbolic.kernel.meaning import assumed, meaning
from covarify.symbolic.kernel.normal_form import Algebra
from covarify.symbolic.kernel.terms import ONE, greater, make, number, product, total, zero_like

from ...oracle.operators import Undefined, same
from ...oracle.sampling import (
    EFFORT,
    FUNCTIONS,
    PRIMITIVE_FUNCTIONS,
    PROPERTIES,
    function,
    m,
    matrix,
    n,
    random_matrix_term,
    random_point,
    random_scalar,
    x,
    y,
)
from ...oracle.terms import STEP, holds, value


def rebuilt(algebra, term):
    summands = []
    for (atoms, word), coefficient in algebra.expand(term).items():
        letters = [algebra.letter(letter) for letter in word]
        unit = [make("identity", term.rows)] if term.shape else []
        scalars = [algebra.atoms[atom] for atom in atoms]
        summands.append(product([number(coefficient), *scalars, *unit, *letters]))
    return total(summands, zero_like(term))


def in_flint(thing):
    if isinstance(thing, sympy.MatrixBase):
        return fmpq_mat(*thing.shape, [in_flint(entry) for entry in thing])
    exact = sympy.Rational(thing)
    return fmpq(int(exact.p), int(exact.q))


def evaluated(term, point):
    return evaluate(term, {name: in_flint(thing) for name, thing in point.items()})


def test_a_normal_form_has_the_value_of_its_term():
    random, sizes, algebra = Random(1), [n, m, ONE], Algebra()
    for _ in range(100 * EFFORT):
        shape = random.choice(sizes), random.choice(sizes)
        for term in (
            random_scalar(random, 3, PRIMITIVE_FUNCTIONS),
            random_matrix_term(random, 3, *shape, sizes),
        ):
            normal = rebuilt(algebra, term)
            point = random_point(random, term, normal)
            assert same(value(term, point), value(normal, point))


def test_formulas_with_one_key_are_equivalent():
    random, algebra, first, repeats = Random(2), Algebra(), {}, 0
    for _ in range(600 * EFFORT):
        relation = random.choice(["equal", "unequal", "greater", "greater_equal"])
        formula = make(relation, random_scalar(random, 1), random_scalar(random, 0))
        other = first.setdefault(algebra.key(formula), formula)
        if other is not formula:
            repeats += 1
            point = random_point(random, formula, other)
            assert value(formula, point) == value(other, point)
    assert repeats > 50


def test_evaluation_encloses_scalars():
    random, decided = Random(3), 0
    for _ in range(400 * EFFORT):
        term = random_scalar(random, 3, PRIMITIVE_FUNCTIONS)
        point = random_point(random, term)
        with ctx.workprec(64):
            found = evaluated(term, point)
        if found is not None:
            decided += 1
            with ctx.workprec(400):
                true = arb(in_flint(value(term, point)))
                assert arb(found).overlaps(true + (1 + abs(true)) * arb(0, 1e-40))
    assert decided > 200


def test_evaluation_of_matrices_is_exact():
    random, sizes = Random(4), [n, m, ONE]
    for _ in range(60 * EFFORT):
        term = random_matrix_term(random, 2, n, m, sizes)
        point = random_point(random, term)
        assert evaluated(term, point) == in_flint(value(term, point))


@pytest.mark.parametrize("name", PROPERTIES)
def test_evaluation_of_predicates(name):
    random, seen = Random(5), set()
    formula = make(name, matrix("A", n, m if "rank" in name else n))
    for _ in range(40 * EFFORT):
        point = random_point(random, formula)
        seen.add(truth := value(formula, point))
        assert evaluated(formula, point) == truth
    assert seen == {True, False}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_domain_is_exactly_where_a_term_is_real(name):
    random = Random(name)
    for _ in range(25 * EFFORT):
        term = make(name, random_scalar(random, random.randrange(3)))
        term = random.choice([term, make("max", term, x, y), make("min", term, y)])
        point, core = random_point(random, term), meaning(term)
        try:
            true = value(term, point, total=False)
        except Undefined:
            assert not value(core.defined, point)
        else:
            assert value(core.defined, point) and same(value(core.value, point), true)


def check_derivative(body, random):
    """Whether the derivative was said to exist. If so, it is right, and there is no corner."""
    derivative = make("derivative", body, x)
    point, core = random_point(random, derivative), meaning(derivative)
    if not value(core.defined, point):
        return False
    slope = value(core.value, point)
    assert same(slope, value(derivative, point, total=False))
    ahead = value(body, {**point, x: point[x] + STEP}) - value(body, point)
    assert abs(ahead / STEP - slope) < 1e-10 * (1 + abs(slope))
    return True


@pytest.mark.parametrize("name", FUNCTIONS)
def test_derivatives_of_functions(name):
    random = Random(name)
    inner = [x] * 10 + [random_scalar(random, 2) for _ in range(20 * EFFORT)]
    assert sum(check_derivative(make(name, term), random) for term in inner) >= 2


def test_derivatives_through_matrices_binders_and_any_function():
    random = Random(6)
    grid = make("matrix", x, y, x * x, ONE, data=(2, 2))
    slope = make("derivative", function("f", x * y, x), x)
    for body in (
        make("trace", make("inverse", grid) * grid.T * matrix("A", 2, 2)),
        make("entry", x * grid * grid, data=(1, 0)),
        slope,
        make("substitute", slope, x, y, y, x),
        make("substitute", slope, x, x * x),
    ):
        assert sum(check_derivative(body, random) for _ in range(10 * EFFORT)) >= 2


def test_a_true_hypothesis_gives_what_is_assumed_of_it():
    random, true = Random(7), 0
    for _ in range(150 * EFFORT):
        p, q = (greater(random_scalar(random, 2, ["log", "abs"]), y) for _ in "pq")
        formula = make(random.choice(["and", "or", "implies", "iff"]), p, q)
        formula = random.choice([formula, make("not", formula)])
        point = random_point(random, formula)
        if holds(formula, point):
            true += 1
            assert value(assumed(formula), point)
    assert true > 20
