"""Meanings, evaluation and the index form agree with the oracle on terms with bound variables."""

from collections import Counter
from random import Random

import pytest
import sympy
from flint import arb, ctx

from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.evaluation import evaluate
from covarify.symbolic.kernel.index_form import IndexForm
from covarify.symbolic.kernel.meaning import assumed, meaning, slots_of, with_functions
from covarify.symbolic.kernel.normal_form import Algebra
from covarify.symbolic.kernel.scopes import delta, series
from covarify.symbolic.kernel.terms import (
    HALF,
    ONE,
    SCOPES,
    ZERO,
    dimensions,
    fold,
    make,
    normal_size,
    number,
    product,
    subterms,
)
from covarify.symbolic.kernel.theories.tables import element
from covarify.symbolic.kernel.variables import free_variables

from ...oracle.operators import Undefined, same
from ...oracle.random_terms import SIZES, Terms, i, j
from ...oracle.sampling import (
    EFFORT,
    m,
    mapping,
    matrix,
    measures_in,
    n,
    random_point,
    stored_names,
    x,
    y,
    z,
)
from ...oracle.terms import STEP, value
from .test_semantics import in_flint

A, B, R, v = matrix("A"), matrix("B"), matrix("R", n, m), matrix("v", n, 1)


def point_for(random, *terms):
    point = random_point(random, *terms, A, R)
    return point | {index: sympy.S(random.choice([0, 0, 0, 1, 1, 2, -1])) for index in (i, j)}


def agree(left, right):
    return left == right if isinstance(left, bool) else same(left, right)


def true_value(term, point):
    try:
        return value(term, point, total=False)
    except Undefined:
        return None


def test_a_meaning_has_the_value_and_exactly_the_domain_of_its_term():
    seen = Counter()
    for seed in range(300 * EFFORT):
        terms = Terms(random := Random(seed), measures=True)
        term = terms.any(3) if seed % 4 else terms.formula(3)
        core, point = meaning(term), point_for(random, term)
        assert all(part.is_core and not part.loose for part in core), seed
        counts = [stored_names(variables)[0] for variables in measures_in(term)]
        assert set(free_variables(*core[:4])) <= {*free_variables(term), *counts}, seed
        true = true_value(term, point)
        assert value(core.defined, point) == (true is not None), seed
        assert true is None or agree(value(core.value, point), true), seed
        assert term.sort != "f" or not true or value(assumed(term), point), seed
        seen[true is None] += 1
    assert min(seen[True], seen[False]) > 25


def is_defined_and_right(term, point):
    """Where it is said to exist, it has the oracle's value, on both sides of the point."""
    core = meaning(term)
    if not value(core.defined, point):
        return False
    found, true = value(core.value, point), true_value(term, point)
    assert true is not None and same(found, true)
    if term.operator == "derivative":
        body, variable = term.arguments
        ahead = value(body, {**point, variable: point[variable] + STEP}) - value(body, point)
        assert all(abs(gap) < 1e-6 for gap in sympy.Matrix([ahead / STEP - found]))
    return True


def test_a_derivative_is_right_wherever_it_is_said_to_exist():
    seen = Counter()
    for seed in range(200 * EFFORT):
        terms = Terms(random := Random(seed), derivatives=1, measures=True)
        term = terms.any(2)
        if seed % 3 == 0:
            term = make("derivative", term, random.choice([x, y]))
        elif seed % 3 == 1 and not term.shape:
            letters = [each for each in subterms(term) if each.operator == "matrix_variable"]
            term = make("gradient", term, random.choice(letters or [v]))
        try:
            seen[is_defined_and_right(term, point_for(random, term))] += 1
        except Rejected:
            continue
        except AssertionError as error:
            raise AssertionError(seed) from error
    assert seen[True] > 80 and seen[False] > 10


def square(*cells):
    return make("matrix", *(number(c) if isinstance(c, int) else c for c in cells), data=(2, 2))


def twice(body, *variables):
    return make("derivative", make("derivative", body, variables[0]), variables[-1])


@pytest.mark.parametrize(
    ("body", "exists"),
    [
        (make("norm", square(x, 0, 0, 0)), False),
        (make("norm", square(x, 0, 0, 0)) ** 2, True),
        (make("norm", square(x, 0, 0, 0)) ** 3, False),
        (make("one_norm", make("vec", square(x, 1, 1, 1))), False),
        (make("one_norm", make("vec", square(x + 1, 1, 1, -1))), True),
        (make("nuclear_norm", square(x, 0, 0, 1)), False),
        (make("nuclear_norm", square(x, 1, 2, 1)), True),
        (make("power_of", square(x * x, 0, 0, 1), HALF), False),
        (make("power_of", square(2, x, 0, 1), HALF), False),
        (make("power_of", square(2, x + 1, x + 1, 1), HALF), True),
        (make("trace", make("power_of", square(2, x + 1, x + 1, 1), ONE / 3 * 3)), True),
        (make("pseudoinverse", square(x, 0, 0, 1)), False),
        (make("pseudoinverse", make("vec", square(x, 0, 0, 0))), False),
        (make("pseudoinverse", make("vec", square(x, 1, 0, x * x))), True),
        (make("expm", square(x, 1, 2, 0)), True),
        (make("map", make("abs", y), y, square(x, 1, 1, 1)), False),
        (make("map", make("abs", x), x, square(1, 0, 1, 1)), True),
        (make("sum", make("abs", x - i), i, ONE, number(2)), True),
        (make("sum", make("abs", x - i), i, ZERO, number(2)), False),
        (make("sum", make("abs", x), i, ONE, ZERO), True),
    ],
)
def test_first_and_second_derivatives_at_corners_and_beside_them(body, exists):
    point = {x: sympy.S.Zero, y: sympy.S.One, z: sympy.S.One}
    assert is_defined_and_right(make("derivative", body, x), point) == exists
    assert is_defined_and_right(twice(body, x), point) == exists
    # The first derivative drops the body, which must exist near the point all the same.
    scalar = make("entry", body, data=(0, 0)) if body.shape else body
    is_defined_and_right(twice(scalar + z, z, x), point)


def test_a_hessian_is_the_oracles():
    random = Random(1)
    soft = make("dot", make("softmax", A * v), v)
    for body in (
        soft,
        make("norm", v * ONE / 7) ** 3,
        make("trace", mapping("F", ONE, ONE, A * v, x)),
    ):
        term = make("hessian", body, v)
        assert sum(is_defined_and_right(term, point_for(random, term)) for _ in range(3))


def test_evaluation_encloses_the_value():
    decided = 0
    for seed in range(250 * EFFORT):
        terms = Terms(random := Random(seed), measures=True)
        term = meaning(terms.any(3) if seed % 4 else terms.formula(2)).value
        point = point_for(random, term)
        with ctx.workprec(64):
            values = {k: in_flint(each) for k, each in point.items() if not isinstance(k, str)}
            found = evaluate(term, values)
        if found is None:
            continue
        decided, true = decided + 1, value(term, point)
        if term.sort == "f":
            assert found == true, seed
            continue
        with ctx.workprec(400):
            pairs = zip(found.entries(), true, strict=True) if term.shape else [(found, true)]
            for ball, cell in pairs:
                cell = arb(in_flint(cell))
                assert arb(ball).overlaps(cell + (1 + abs(cell)) * arb(0, 1e-40)), seed
    assert decided > 120


@pytest.mark.parametrize("seed", range(4 * EFFORT))
def test_a_mapping_with_its_body_put_in_keeps_its_value(seed):
    random, w = Random(seed), matrix("w", 2, 1)
    applied = mapping("F", number(2), ONE, w * w.T, x * y)
    first, second = slots_of(applied)
    body = second**2 * first * first.T * make("matrix", ONE, second, data=(2, 1))
    summed = make(
        "sum", element(mapping("F", number(2), ONE, i * w * w.T, i), i, ZERO), i, ZERO, ONE
    )
    for term in (
        make("jacobian", applied, w),
        make("gradient", make("derivative", make("dot", applied, w), x), w),
        make("hessian", summed, w),
    ):
        point = random_point(random, term)
        point["F"] = lambda *at: value(body, dict(zip((first, second), at, strict=True)))
        filled = with_functions(meaning(term).value, {"F": body})
        assert "mapping" not in {part.operator for part in subterms(filled)}
        assert same(value(filled, point), value(term, point))


def form_for(*terms):
    return IndexForm(Algebra(), dimensions(*terms, R))


def test_a_flat_term_has_the_value_of_its_term():
    for seed in range(200 * EFFORT):
        terms = Terms(random := Random(seed), derivatives=seed % 2, rough=False, measures=True)
        try:
            term = meaning(terms.any(3 - seed % 2) if seed % 5 else terms.formula(2)).value
        except Rejected:
            continue
        flat, point = form_for(term).flat(term), point_for(random, term)
        if fold(flat, lambda x, below: max(below, default=0) + (x.operator in SCOPES)) > 5:
            continue  # The oracle would take too long to unroll it.
        point[j] = random.choice([point[j], point[j], sympy.S.Half])
        assert agree(value(flat, point), value(term, point)), seed


def contraction(random, indices, depth):
    """Sums around a few factors: there are few such terms, so their keys often meet."""
    if depth == 0:
        a, b, c, d = (random.choice(indices[-3:]) for _ in range(4))
        inside = make(
            "tabulate", element(A, random.choice([a, x]), random.choice([b, y])), x, y, n, n
        )
        hidden = element(make("pseudoinverse", meaning(inside).value), ZERO, ZERO)
        factors = [element(A, a, b), element(A, c, d), delta(a, c), delta(b, d), (a + hidden) ** -1]
        return product(random.choices(factors, k=random.randint(1, 2)))
    outer = random.choice(indices)
    ends = random.choice([(ZERO, n - 1)] * 6 + [(ZERO, m - 1), (ZERO, outer), (outer, outer)])
    return series(lambda k: contraction(random, [*indices, k], depth - 1), *ends)


def test_terms_with_one_key_are_equal():
    random, form, first, repeats = Random(2), form_for(), {}, 0
    points = [point_for(random) | {A: sympy.Matrix([[2, 3], [-5, 7]])} for _ in range(3)]
    for point, size in zip(points, (1, 2, 3), strict=True):
        point.update({n: sympy.S(2), m: sympy.S(size)})
    for _ in range(500 * EFFORT):
        term = contraction(random, [i], random.randint(1, 3))
        other = first.setdefault(form.key(term), term)
        if other is not term:
            repeats += 1
            assert all(same(value(term, at), value(other, at)) for at in points)
    assert repeats > 50


@pytest.mark.parametrize("seed", range(20 * EFFORT))
def test_the_order_of_sums_does_not_change_the_key(seed):
    random, indices = Random(seed), [i, j, x, y]
    ends = {index: random.choice([n - 1, n - 1, m - 1]) for index in indices}
    body = product(element(random.choice([A, B]), *random.choices(indices, k=2)) for _ in range(4))
    form, keys = form_for(), set()
    for _ in range(4):
        term = body
        for index in random.sample(indices, 4):
            term = make("sum", term, index, ZERO, ends[index])
        keys.add(form.key(meaning(term).value))
    assert len(keys) == 1


def test_sizes_have_one_form_exactly_if_they_are_equal():
    def size(depth):
        if depth == 0:
            return random.choice(SIZES)
        a, b = size(depth - 1), size(random.randrange(depth))
        return random.choice([a + b, a * b, a**2])

    random, forms = Random(3), {}
    for _ in range(300):
        term = size(random.randint(0, 3))
        normal, point = normal_size(term), {n: 1009, m: 10**30 + 57}
        assert value(normal, point) == value(term, point) and normal_size(normal) is normal
        assert forms.setdefault(value(term, point), normal) is normal


@pytest.mark.parametrize(
    "size", [ZERO, HALF, n - 1, n * 0, n / 2, n**m, n**0, make("trace", A), make("bound", data=0)]
)
def test_what_may_not_be_a_positive_integer_is_no_size(size):
    with pytest.raises(Rejected):
        make("identity", size)
