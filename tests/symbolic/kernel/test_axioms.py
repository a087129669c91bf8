"""Every axiom holds wherever its premises do, also outside the domains of its terms."""

from functools import partial
from itertools import takewhile
from random import Random

import pytest

from covarify.symbolic.kernel.axioms import AXIOMS, Law, instantiate
from covarify.symbolic.kernel.scopes import abstract, each, over_range, series, table
from covarify.symbolic.kernel.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    at_least,
    equal,
    greater,
    make,
    number,
    rebuild,
    subterms,
    unequal,
    variable,
)
from covarify.symbolic.kernel.theories.blocks import bands
from covarify.symbolic.kernel.theories.determinants import det
from covarify.symbolic.kernel.theories.inverses import pinv
from covarify.symbolic.kernel.theories.matrices import eye, trace
from covarify.symbolic.kernel.theories.matrix_functions import expm, root, whole_power
from covarify.symbolic.kernel.theories.tables import element

from ...oracle.sampling import (
    EFFORT,
    PROPERTIES,
    fraction,
    function,
    m,
    matrix,
    n,
    random_point,
    x,
    y,
    z,
)
from ...oracle.terms import value

LEAST_HITS = 12
A, B, P, Q = map(matrix, "ABPQ")
R, S, W = matrix("R", n, m), matrix("S", n, m), matrix("W", m, n)
SMALL = [matrix("C", size, size) for size in (1, 2, 3)]
C, D, E = SMALL[1], matrix("D", 2, 3), matrix("E", 3, 2)
two, three, minus = number(2), number(3), number(-1)
choice = make("if", greater(x, y), x, z)
u, v, M, GRAM = matrix("u", n, 1), matrix("v", n, 1), matrix("M", m, m), R * R.T
SCALED_GRAM = GRAM / (1 + trace(GRAM))  # Or its exponential outruns the oracle's digits.
first, second = bands([n, m])
BLOCKS = matrix("K", n + m, n + m)
UPPER = BLOCKS - second * second.T * BLOCKS * first * first.T
# Their limits are often out of order, negative or not whole, and their indices out of range.
RANGES = [(x, y), (ZERO, n - 1), (ONE, n - 1), (x, x)]
LITERAL_RANGES = [(ZERO, two), (minus, minus), (two, ONE), (three, minus)]
FUNCTIONS_OF_A = [root(A, two), root(GRAM, three), whole_power(A, x), expm(A)]
absolute = make("if", at_least(x, 0), x, -x)


def always(formula, variable, guard=TRUE):
    return make("always", abstract(formula, variable), abstract(guard, variable))


def related(relation):
    return [(each(lambda i: relation(element(v, i, ZERO), i * z), *ends),) for ends in RANGES]


def applied(*names):
    return [(make(name, x),) for name in names]


range_product = partial(over_range, "range_product")
BINDERS = [
    partial(series, lambda i: series(lambda j: i * j + z, ONE, i) + 1),
    partial(series, lambda i: (i * i + 1) * C),
    partial(range_product, lambda i: 2 * i + 7),
    partial(each, lambda i: unequal(i, z)),
]
OVER_RANGES = [binder(x, y) for binder in BINDERS]

# Functions of y, or of v, with a region. The oracle's few points tell each one's class.
a, b, most, size_of_v = variable("a"), variable("b"), variable("L"), trace(v.T * v)
CORNER = make("if", at_least(y, 0), x * y, z * y)
PARABOLAS = [
    (x * y**2 + z * y, y, TRUE),
    (make("if", equal(y, 0), z * y, x * y**2), y, TRUE),  # At 0 the formula for its slope is wrong.
    (make("if", greater(4 * y, 1), x, z) * y**2, y, at_least(ZERO, y)),
    (make("if", at_least(y, 0), x, z) * y**2, y, greater(y, 0)),
    (x * size_of_v + trace(u.T * v), v, TRUE),
]
# These jump at the closed end of their region, or have a corner inside it.
EDGES = [(make("if", greater(y, 0), x * y, z - y**2), y, at_least(y, 0)), (CORNER, y, TRUE)]
CUBIC = x * y**3, y, at_least(y, 0)
STAIRS = make("if", greater(z, 0), make("floor", y), x * y), y, TRUE
LINES = [(CORNER, y, greater(y, 0)), (y * x * u, y, TRUE), (x * v + u, v, TRUE)]


def at_two_points(functions, *constants):
    points = {y: (a, b), v: (matrix("a", n, 1), matrix("b", n, 1))}
    return [(*f, *constants, *points[f[1]]) for f in functions]


# The terms that each axiom is tried on. A converse shares those of its axiom.
INSTANCES = {
    name: instances
    for names, instances in {
        "square strictly_positive antisymmetry reciprocal exp_tangent exp_of_log log_of_exp "
        "tanh_by_exp pythagoras whole_turns sine_of_asin sine_of_atan floor_bounds "
        "integer_gap": [(x,), (x / y,)],
        "sine_positive sine_tangent": [(x,), (x * PI,)],
        "product_positive product_nonnegative product_nonzero product_zero": [(x,), (x, y, z)],
        "divide_positive divide_nonnegative real_power power_of_zero": [(x, y)],
        "cancel": [(x, y), (x, R)],
        "root": [(x, two), (x, three)],
        "root_unique": [(x, two, y), (y**2, two, y), (y**3, three, y)],
        "rational_power": [(x, fraction(3, 2)), (x, fraction(-2, 3))],
        "power_sum": [(x, y, two), (x, y, number(0), z, three)],
        "exp_sum log_product": [(), (x, minus), (x, two, y, number(-3)), (x, number(0))],
        "increasing": [
            (make(name, x), make(name, y)) for name in ("exp", "log", "tanh", "atan", "erf")
        ],
        "function_range": applied("exp", "sin", "cos", "tanh", "erf", "atan", "asin"),
        "odd_function": applied("asin", "atan", "erf"),
        "declared_sign": [(function("f", x, sign=s),) for s in ("positive", "nonnegative")],
        "angle_sum": [(x, ONE, y), (x, minus, y)],
        "special_angles": [()],
        "integer_closed": [(x + y,), (x * y,)],
        "excluded_middle": [
            (make("or", greater(x, y), make("and", equal(x, z), make("integer", y))),),
            (make("not", make("invertible", A)),),
        ],
        "congruence": [(x**y, z**y), (pinv(A), pinv(B)), (greater(x, y), greater(z, y))],
        "substitution": [
            (greater(x**y, y - 1), x, y, y, x),
            (greater(trace(pinv(A) * P), x), A, A.T),
            (each(lambda i: greater(i * x, element(v, i, ZERO)), ZERO, y), y, z),
            (at_least(series(lambda i: element(A, i, i) - i, ZERO, n - 1), 0), A, A * A),
        ],
        "if_true if_false": [(choice,)],
        "penrose pseudoinverse_transpose pseudoinverse_by_gram": [(R,), (A,)],
        "penrose_unique": [(R, W), (R, pinv(R)), (A, A.T), (A, pinv(A) + B - pinv(A) * A * B)],
        "rank_by_gram": [(make(name, R),) for name in ("full_row_rank", "full_column_rank")],
        "definition": [
            (make(name, R if "rank" in name else A),)
            for name in PROPERTIES
            if name != "positive_semidefinite"
        ],
        "one_sided_inverse": [(A, pinv(A)), (A, A.T)],
        "identity_semidefinite": [(ONE,), (three,)],
        "semidefinite_symmetric determinant_transpose determinant_nonzero "
        "determinant_semidefinite": [(A,)],
        "sum_of_squares": [(x, P, R), (x, P, R, y, eye(m), matrix("V", m, m))],
        "semidefinite_trace determinant_product trace_bound": [(P, Q)],
        "product_vanishes": [(P, Q), (P, eye(P.rows) - pinv(P) * P)],
        "square_vanishes": [(P, R), (P, R - pinv(P) * P * R)],
        "cauchy_schwarz": [(P, R, S)],
        "determinant_scaled": [(x, A)],
        "determinant_swap": [(R, W)],
        "written_out": [
            *((det(a),) for a in SMALL),
            (trace(x * D * E + C**2 + C**0 + eye(two) + make("zero", two, two)),),
            (make("entry", (C * D).T + E, data=(2, 1)),),
            (trace(make("kronecker", D, E) + make("vec", D) * make("vec", E).T),),
            (trace(table(lambda i, j: i - x * j, three, two) * bands([ONE, two])[1].T),),
            (det(make("matrix", x, y, z, ONE, data=(2, 2)) * pinv(C)),),
        ],
        "entrywise": [(C, C.T), (D, x * D), ((D * E).T, E.T * D.T)],
        "adjugate principal_minors": [(a,) for a in SMALL],
        "below_its_trace exponential_determinant": [(A,), (GRAM,)],
        "commuting_semidefinite schur_product exponential_sum exponential_commuting_slope": [
            (P, Q),
            (SCALED_GRAM, SCALED_GRAM**2 + eye(n)),
        ],
        "log_determinant_bound": [(P, Q), (GRAM + eye(n), x * pinv(GRAM + eye(n)))],
        "instance": [
            *((each(lambda i: greater(i, z - 2), *ends), x) for ends in RANGES[:2]),
            (always(greater(x * x, 0), x, greater(x, y * y)), z),
            (always(equal(x * A, y * A), A), B),
        ],
        "sum_of_relation": [
            *(*related(equal), *related(greater), *related(at_least)),
            (each(lambda i: equal(i * A, i * A.T), x, y),),
        ],
        "term_of_sum": [
            (series(lambda i: i * z + 1, x, y), ONE),
            (series(lambda i: element(v, i, ZERO), ZERO, n - 1), x),
            (series(lambda i: series(lambda j: i - j * z, ZERO, i), ZERO, n), x),
        ],
        "count_of_range": RANGES,
        "range_written_out": [
            (binder(body, *ends),)
            for ends in LITERAL_RANGES
            for binder, body in (
                (series, lambda i: series(lambda j: element(A, i, j), ZERO, i)),
                (series, lambda i: i * R),
                (each, lambda i: greater(i, x)),
                (range_product, lambda i: i + x),
            )
        ],
        "empty_range last_term": [(binder,) for binder in OVER_RANGES],
        "range_split": [(binder, a) for binder in OVER_RANGES],
        "change_of_index": [(binder, a, sign) for binder in OVER_RANGES for sign in (ONE, minus)],
        "induction": [
            (each(lambda i: unequal(i, z), x, y),),
            (each(lambda i: make("or", greater(i, z), at_least(most, i)), x, y),),
            (each(lambda i: each(lambda j: greater(i + j, z), ZERO, i), x, y),),
        ],
        "product_by_logarithms": [(range_product(lambda i, c=c: i * z + c, x, y),) for c in (0, 1)],
        "slope_at_minimum": [
            (always(at_least(x**2, 3 * y * x), x), z),
            (always(at_least(absolute, y * x), x), z),
            (always(at_least((x - y) ** 2 * x, 0), x, greater(x, 0)), a),
            (always(at_least(size_of_v, trace((2 * v - u).T * u)), v), y * u),
        ],
        "convex_tangent convex_curvature": at_two_points([*EDGES, CUBIC, *PARABOLAS[3:]]),
        "convex_by_curvature convex_by_slopes": [PARABOLAS[0], STAIRS, CUBIC, PARABOLAS[-1]],
        "interpolation": at_two_points(PARABOLAS, most),
        "lipschitz_slope": at_two_points(
            [*LINES, (make("if", equal(y, 0), 5 * y, x * y), y, TRUE)], most
        ),
        "lipschitz_by_slopes": [(*f, most) for f in (STAIRS, *LINES)],
        "semidefinite_by_forms": [(x * GRAM,), (x * eye(n) + y * (A - A.T),)],
        "slope_of_identity": [
            (always(equal(absolute, x), x, greater(x, 0)), y),
            (always(equal(absolute * x**2, y * absolute**3), x, unequal(x, 0)), z),
            (always(equal(x * A, x * A.T), x), y),
            (always(equal(trace(A * B), trace(A.T * B)), A), P),
            (always(equal(A * v, A.T * v), v), u),
        ],
        "equal_entries": [(R, x * R), (A, A.T), (v, u)],
        "literal_element": [(element(D, ONE, two),), (element(R, ZERO, ZERO),)],
        "diagonal_semidefinite vec_column": [(v,)],
        "permutation_columns": [(A, x), (A, n - 1), (SMALL[0], x), (SMALL[2], two)],
        "band_products": [(n,), (n, m), (ONE, n, n + m)],
        "determinant_triangular": [(UPPER, n, m), (BLOCKS, m, n), (SMALL[2], ONE, ONE, ONE)],
        "kronecker_linear": [(R, x, W), (v, x, R, y, S)],
        "kronecker_product": [(R, W, W, v), (v, v.T, u.T, u)],
        "kronecker_transpose kronecker_pseudoinverse": [(R, v), (A, W)],
        "kronecker_associative": [(R, v.T, C)],
        "kronecker_identity": [(n, m), (ONE, n + 1)],
        "kronecker_unit spectral_norm": [(R,), (v,)],
        "kronecker_trace kronecker_determinant kronecker_semidefinite": [(A, M)],
        "vec_linear": [(x, R), (x, R, y, S)],
        "vec_product": [(W, R, W), (u.T, A, v)],
        "vec_inner_product norm_duality spectral_norm_triangle": [(R, S), (R, R)],
        "spectral_norm_least": [(R, x)],
        "matrix_root": [(A, two), (GRAM, three)],
        "matrix_root_unique": [(A**2, two, A), (A**3, three, A), (A, two, B)],
        "matrix_root_monotone": [(A, B, two), (GRAM, GRAM + S * S.T, three)],
        "function_intertwines": [
            *((g, B, P) for g in FUNCTIONS_OF_A),
            *((rebuild(g, [GRAM, *g.arguments[1:]]), R, R.T * R) for g in FUNCTIONS_OF_A),
        ],
        "function_transpose": [(g,) for g in FUNCTIONS_OF_A],
        "whole_power_literal": [(A, ZERO), (A, three)],
        "whole_power_sum": [(A, x, y), (A, x, -x)],
        "whole_power_determinant": [(A, x)],
        "exponential_scalar": [(x, n), (x, ONE)],
    }.items()
    for name in names.split()
}


def cheapest_first(formulas):
    return sorted(formulas, key=lambda formula: len(subterms(formula)))


def check(law, random):
    hits, premises = 0, cheapest_first(law.premises)
    for _ in range(400 * EFFORT):
        point = random_point(random, *law.premises, law.conclusion)
        if all(value(premise, point) for premise in premises):
            assert value(law.conclusion, point), {getattr(k, "data", k): point[k] for k in point}
            hits += 1
            if hits == LEAST_HITS * EFFORT:
                break
    assert hits >= LEAST_HITS, "the premises held too seldom"


@pytest.mark.parametrize("name", AXIOMS)
def test_axiom(name):
    assert INSTANCES[name.removesuffix("_converse")]
    for terms in INSTANCES[name.removesuffix("_converse")]:
        check(instantiate(name, terms), Random(name))


@pytest.mark.parametrize(
    "name",
    [
        "reciprocal",
        "exp_of_log",
        "adjugate",
        "semidefinite_trace",
        "whole_power_sum",
        "term_of_sum",
        "substitution",
        "permutation_columns",
        "convex_curvature",
    ],
)
def test_a_forgotten_premise_is_noticed(name):
    law = instantiate(name, INSTANCES[name][-1])
    with pytest.raises(AssertionError):
        for seed in range(5):
            check(Law([], law.conclusion), Random(seed))


def fails_alone(premises, point):
    """The place of the one premise that is false, if the others are true."""
    false = (premises.index(x) for x in cheapest_first(premises) if not value(x, point))
    first = next(false, None)
    return first if next(false, None) is None else None


@pytest.mark.parametrize(
    "name",
    [
        "empty_range",
        "last_term",
        "range_split",
        "change_of_index",
        "induction",
        "product_by_logarithms",
        "slope_at_minimum",
        "convex_tangent",
        "convex_by_curvature",
        "convex_by_slopes",
        "interpolation",
        "lipschitz_slope",
        "lipschitz_by_slopes",
        "semidefinite_by_forms",
    ],
)
def test_each_premise_is_needed(name):
    laws, random = [instantiate(name, terms) for terms in INSTANCES[name]], Random(name)
    waiting = set(range(max(len(law.premises) for law in laws)))
    for law in takewhile(lambda _: waiting, laws * 300):
        point = random_point(random, *law.premises, law.conclusion)
        if not value(law.conclusion, point):
            waiting.discard(fails_alone(law.premises, point))
    assert not waiting
