"""Certificates that misuse a range, induction, a measure or a class of function are rejected."""

from functools import partial, reduce

import pytest

import covarify as cv
from covarify.symbolic.kernel.axioms import instantiate
from covarify.symbolic.kernel.meaning import assumed, meaning, refutation, slot
from covarify.symbolic.kernel.scopes import between, delta, each, over_range, series
from covarify.symbolic.kernel.terms import (
    HALF,
    ONE,
    TRUE,
    ZERO,
    Statement,
    at_least,
    equal,
    greater,
    make,
    number,
    total,
    unequal,
    variable,
    written_as_defined,
)
from covarify.symbolic.kernel.theories.matrices import eye, trace
from covarify.symbolic.kernel.theories.tables import element

from ...oracle.sampling import function, matrix, n, x, y, z
from .test_forgeries import TWO, certificate, rejected, step

A, v = matrix("A"), matrix("v", n, 1)
range_product, f = partial(over_range, "range_product"), partial(function, "f")
whole, mean = partial(make, "integer"), partial(make, "mean")


def by_axiom(name, *terms, given):
    """The steps and the statement for an axiom's conclusion, from these hypotheses alone."""
    steps = [step("assume", each) for each in given]
    last = step(name, *terms, using=range(len(steps)))
    return instantiate(name, terms).conclusion, *steps, last


@pytest.mark.parametrize("binder", [partial(series, f), partial(range_product, f)])
@pytest.mark.parametrize(
    ("name", "terms", "given"),
    [
        ("empty_range", (), [at_least(x, y)]),
        ("last_term", (), [whole(y), at_least(y + 1, x)]),
        ("last_term", (), [whole(x), at_least(y, x)]),
        ("range_split", (z,), [whole(z), at_least(z + 2, x), at_least(y, z)]),
        ("range_split", (z,), [whole(z), at_least(z + 1, x), at_least(y + 1, z)]),
        ("range_split", (z,), [whole(x), whole(y), at_least(z + 1, x), at_least(y, z)]),
        ("change_of_index", (HALF, ONE), [whole(x), whole(y)]),
    ],
)
def test_a_limit_may_not_be_off_by_one_or_a_fraction(binder, name, terms, given):
    rejected("side condition", *by_axiom(name, binder(x, y), *terms, given=given), given=given)


@pytest.mark.parametrize("scale", [ZERO, TWO, x])
def test_an_index_is_not_scaled(scale):
    rejected("not apply", TRUE, step("change_of_index", series(f, ZERO, x), ZERO, scale))


@pytest.mark.parametrize("rule", ["term_of_sum", "instance", "generalise"])
def test_a_product_is_neither_a_sum_nor_a_for_all(rule):
    steps = step("square", x), step(rule, range_product(f, ZERO, ONE), x, using=[0])
    rejected("not apply|bad terms", TRUE, *steps)


def test_products_are_not_equal_by_their_arguments():
    products = range_product(f, ZERO, x), range_product(lambda i: f(x), ZERO, x)
    rejected("not apply", TRUE, step("congruence", *products))


def by_indices(goal):
    return make("or", goal, unequal(A, A)), step("by_indices", goal, A)


@pytest.mark.parametrize(
    "goal",
    [
        equal(range_product(lambda i: x * f(i), ONE, n), x * range_product(f, ONE, n)),
        equal(range_product(f, ONE, n), series(f, ONE, n)),
        equal(range_product(f, ONE, n), range_product(f, ZERO, n)),
        equal(range_product(lambda i: delta(i, ONE), ONE, n), 1),
        equal(range_product(lambda i: ZERO, TWO, n), 0),
        equal(range_product(lambda i: ONE, ONE, n), n),
        equal(
            range_product(lambda i: element(eye(n), i, i), ZERO, n),
            range_product(lambda i: ONE, ZERO, n),
        ),
        equal(
            series(lambda i: range_product(lambda j: element(A, i, j), ZERO, n), ZERO, n),
            range_product(lambda j: series(lambda i: element(A, i, j), ZERO, n), ZERO, n),
        ),
        equal(
            series(lambda i: range_product(lambda j: i, ONE, n), ONE, n),
            series(lambda i: range_product(lambda j: j, ONE, n), ONE, n),
        ),
    ],
)
def test_indices_give_no_false_law_of_products(goal):
    rejected("the two differ", *by_indices(goal))


def test_induction_needs_its_start_and_each_step():
    goal = each(lambda t: greater(f(t), 0), ZERO, x)
    _, start, steps = instantiate("induction", [goal]).premises
    later, shorter = (
        each(lambda t: greater(f(t), 0), ONE, x),
        each(lambda t: greater(f(t), 0), ZERO, x - 1),
    )
    near_misses = [
        [whole(ZERO), start, instantiate("induction", [other]).premises[2]]
        for other in (later, shorter)
    ]
    near_misses.append([whole(ZERO), instantiate("induction", [later]).premises[1], steps])
    for given in near_misses:
        rejected("side condition", *by_axiom("induction", goal, given=given), given=given)


def test_induction_is_not_on_a_variable_that_a_hypothesis_mentions():
    """That f(y + 1) > 0 at one y is no step for every y."""
    goal, fact = each(lambda t: greater(f(t), 0), ZERO, x), greater(f(y + 1), 0)
    passes = instantiate("induction", [goal]).premises[2]
    steps = step("assume", fact), step("generalise", passes, y, using=[0])
    rejected("not arbitrary", goal, *steps, given=[fact])
    # Nor may the step rest on a range that is narrower than its own.
    narrow = between(y, ONE, x - 1)
    steps = (
        step("assume", narrow),
        step("generalise", each(lambda t: at_least(t, 1), ZERO, x - 1), y, using=[0]),
    )
    rejected("not arbitrary", goal, *steps)


@pytest.mark.parametrize(
    ("term", "same_as"),
    [
        (make("product", x, x, ONE, x), make("product", y, y, ONE, x)),
        (
            make("substitute", make("product", x + y, y, ONE, TWO), x, y),
            make("product", y + z, z, ONE, TWO),
        ),
        (
            make("product", y * make("product", y, y, ONE, y), y, ONE, x),
            make("product", y * make("product", z, z, ONE, y), y, ONE, x),
        ),
        (make("substitute", mean(z, z), z, x), mean(z, z)),
        (make("substitute", mean(x * z, z), x, z), make("substitute", mean(y * z, z), y, z)),
        (
            make("forall", greater(mean(z, z), z), z, TRUE),
            make("forall", greater(mean(z, z), x), x, TRUE),
        ),
        (make("lipschitz", y, y, TRUE, y), make("lipschitz", x, x, TRUE, y)),
        (make("convex", mean(y * z, y), y, TRUE), make("convex", mean(y * z, y), x, TRUE)),
        (
            make("forall", make("lipschitz", v, v, TRUE, trace(v.T * v)), v, TRUE),
            make(
                "forall",
                make("lipschitz", matrix("u", n, 1), matrix("u", n, 1), TRUE, trace(v.T * v)),
                v,
                TRUE,
            ),
        ),
    ],
)
def test_a_name_belongs_to_its_nearest_binder(term, same_as):
    assert meaning(term).value is meaning(same_as).value is meaning(written_as_defined(term)).value


def test_quantifiers_over_matrices_nest_at_a_small_cost():
    columns = [matrix(f"v{k}", n, 1) for k in range(25)]
    body = equal(total(columns), total(columns[::-1]))
    nested = reduce(lambda inner, name: make("forall", inner, name, TRUE), columns, body)
    assert meaning(nested).value.operator == "always"


DISTRIBUTION, MEASURE = make("distribution", TRUE, z), make("measure", TRUE, z)
COUNT, WEIGHT = variable("N[z]"), partial(function, "w[z]")


def mean_of_one(operator, assumption):
    goal = equal(make(operator, ONE, z), 1)
    core = meaning(goal)
    last = step("restate", make("and", core.defined, core.value), using=[0])
    return goal, step("assume", assumed(assumption)), last


def test_only_a_distribution_has_weights_that_sum_to_one():
    honest = certificate(*mean_of_one("mean", DISTRIBUTION), assumptions=[DISTRIBUTION])
    assert cv.replay(honest).status == "proved"
    rejected("not follow", *mean_of_one("integral", MEASURE), assumptions=[MEASURE])
    rejected("assumes more", *mean_of_one("integral", DISTRIBUTION), assumptions=[MEASURE])


@pytest.mark.parametrize(
    ("reason", "given", "assumptions"),
    [
        ("undeclared", [], []),
        ("undeclared", [], [MEASURE]),
        ("undeclared", [], [make("distribution", TRUE, z, y)]),
        ("misplaced", [DISTRIBUTION], []),
        ("misplaced", [], [make("and", DISTRIBUTION)]),
        ("misplaced", [make("not", DISTRIBUTION)], [DISTRIBUTION]),
        ("misplaced", [], [DISTRIBUTION, make("measure", MEASURE, y)]),
        ("two measures", [], [DISTRIBUTION, MEASURE]),
        ("two measures", [], [DISTRIBUTION, make("distribution", TRUE, y, z)]),
        ("part of a measure", [equal(COUNT, 1)], [DISTRIBUTION]),
        ("part of a measure", [equal(WEIGHT(ONE), 1)], [DISTRIBUTION]),
        ("part of a measure", [], [DISTRIBUTION, make("measure", TRUE, variable("w[z]"))]),
        (
            "part of a measure",
            [],
            [DISTRIBUTION, make("measure", TRUE, x, y), make("measure", TRUE, variable("x,y"))],
        ),
        ("two things", [equal(function("z", ONE), 1)], [DISTRIBUTION]),
    ],
)
def test_a_measure_is_declared_once_under_names_of_its_own(reason, given, assumptions):
    rejected(reason, *mean_of_one("mean", DISTRIBUTION), given=given, assumptions=assumptions)


def refutes_variance(count, weight, inside=TRUE):
    """Whether these atoms, at z = −1, 1, 3..., refute that the mean of z² is that of z, squared."""
    goal, declared = equal(mean(z**2, z), mean(z, z) ** 2), (make("distribution", inside, z),)
    witness = {COUNT: count, "w[z]": weight, "z": 2 * slot(0) - 3}
    duty = refutation(Statement(goal, (), declared), witness)
    return cv.replay(
        certificate(goal, step("enclose", duty), witness=witness, assumptions=declared)
    )


def test_a_counterexample_is_a_real_distribution():
    assert refutes_variance(TWO, HALF).status == "refuted"
    for wrong in [
        (TWO, ONE),
        (TWO, 3 * slot(0) - 4),
        (number(5) * HALF, HALF),
        (TWO, HALF, greater(z, 0)),
    ]:
        with pytest.raises(cv.InvalidCertificate, match="does not confirm"):
            refutes_variance(*wrong)


@pytest.mark.parametrize(
    "region", [unequal(y, 0), whole(y), equal(y, 0), greater(y**2, 1), greater(x, 0), make("or")]
)
def test_a_region_has_no_gap_and_is_no_single_point(region):
    rejected("region", make("convex", y, y, region))
    rejected("region", TRUE, step("convex_by_curvature", y, y, region))


def test_a_function_is_not_of_a_size_or_of_a_limit():
    rejected("size", make("convex", trace(A), n, TRUE))
    rejected("size", equal(mean(trace(A), n), 0), assumptions=[make("distribution", TRUE, n)])
    rejected("step 0", equal(A, A), step("convex_by_curvature", trace(A), n, TRUE))
    rejected("limit", TRUE, step("convex_by_slopes", range_product(f, ZERO, y), y, TRUE))
    rejected("variable", TRUE, step("convex_by_slopes", y**2, y**2, TRUE))


def test_a_point_has_the_shape_of_the_variable():
    body = trace(v.T * v)
    for points in [(x, x), (A, A), (v, A), (v, x)]:
        rejected("step 0", equal(A, A), step("convex_curvature", body, v, TRUE, *points))


def test_a_minimum_at_a_closed_end_has_no_slope():
    formula = meaning(make("forall", at_least(x, 0), x, at_least(x, 0))).value
    rejected("not apply", TRUE, step("slope_at_minimum", formula, ZERO))
