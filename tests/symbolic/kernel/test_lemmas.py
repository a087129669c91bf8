"""A lemma gives just what was proved, at values and functions that it was proved for."""

from functools import partial
from random import Random

import pytest

import covarify as cv
from covarify.symbolic.kernel.axioms import Law
from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.lemmas import applied, variables_of
from covarify.symbolic.kernel.meaning import assumed, meaning, shape_at, slot, slots_of
from covarify.symbolic.kernel.replay import as_a_law
from covarify.symbolic.kernel.scopes import each, series
from covarify.symbolic.kernel.terms import (
    FALSE,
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
    replace,
    total,
    unequal,
)
from covarify.symbolic.kernel.theories.elementary import exp, log
from covarify.symbolic.kernel.theories.matrices import eye, trace
from covarify.symbolic.kernel.variables import functions

from ...oracle.operators import same
from ...oracle.random_terms import SIZES, Terms
from ...oracle.sampling import EFFORT, function, m, mapping, matrix, n, random_point, x, y, z
from ...oracle.terms import value
from .test_forgeries import TWO, certificate, rejected, step

f, g, u = partial(function, "f"), partial(function, "g"), slot(0)
positive = partial(function, "f", sign="positive")
SIZE_N, SIZE_M = (make("and", make("integer", k), at_least(k, 1)) for k in (n, m))

SQUARE = certificate(at_least(x * x, 0), step("square", x))
ABOVE_ONE = certificate(
    greater(x, 0),
    step("assume", greater(x, 1)),
    step("combine", greater(x, 0), ONE, ONE, using=[0]),
    given=[greater(x, 1)],
)
SIGN = certificate(greater(positive(x), 0), step("declared_sign", positive(x)))
SIZE = certificate(
    at_least(trace(eye(n)), 1),
    step("assume", SIZE_N),
    step("restate", at_least(trace(eye(n)), 1), using=[0]),
)


def lemma(*terms, using=(), place=0):
    return step("lemma", number(place), *terms, using=using)


def status(*arguments, **options):
    return cv.replay(certificate(*arguments, **options)).status


def test_honest_certificates_pass():
    goal = at_least((x + y) * (x + y), 0)
    assert status(goal, lemma(x + y, place=1), lemmas=[SIGN, SQUARE]) == "proved"
    outer = certificate(goal, lemma(x + y), lemmas=[SQUARE])
    assert status(at_least(4 * z * z, 0), lemma(z, z), lemmas=[outer]) == "proved"
    steps = step("assume", SIZE_M), lemma(m, using=[0])
    assert status(at_least(trace(eye(m)), 1), *steps, lemmas=[SIZE]) == "proved"


def test_its_hypotheses_must_hold_at_the_values():
    fact = greater(x, 1)
    steps = step("assume", fact), lemma(y, using=[0])
    rejected("side condition", greater(y, 0), *steps, given=[fact], lemmas=[ABOVE_ONE])
    steps = step("assume", fact), lemma(x, using=[0])
    assert status(greater(x, 0), *steps, given=[fact], lemmas=[ABOVE_ONE]) == "proved"
    rejected("assumes more", greater(x, 0), *steps, lemmas=[ABOVE_ONE])


CONDITIONAL = certificate(
    equal(x / x, 1),
    step("assume", unequal(x, 0)),
    step("reciprocal", x, using=[0]),
    step("restate", make("and", unequal(x, 0), equal(x / x, 1)), using=[0, 1]),
    conditions=[unequal(x, 0)],
)
REFUTED = certificate(greater(x, 0), step("enclose", at_least(ZERO, 0)), witness={x: ZERO})
BROKEN = certificate(greater(x * x, 0), step("square", x))


@pytest.mark.parametrize(
    ("reason", "stored"),
    [
        ("not proved", CONDITIONAL),
        ("not proved", REFUTED),
        ("not the goal", BROKEN),
        ("not the goal", certificate(at_least(x * x, 0), step("square", x), lemmas=[BROKEN])),
        ("no such rule", certificate(greater(x, 0), step("solver", greater(x, 0)))),
        ("no earlier row", certificate(greater(x, 0), lemma(x))),
        ("malformed", {"format": 2, "parts": [SQUARE]}),
    ],
)
def test_only_a_proof_is_a_lemma(reason, stored):
    rejected(reason, at_least(x * x, 0), step("square", x), lemmas=[stored])


def test_a_lemma_does_not_rest_on_itself():
    circular = certificate(FALSE, lemma(), lemmas=[])
    circular["lemmas"].append(circular)
    with pytest.raises(cv.InvalidCertificate):
        cv.replay(circular)


@pytest.mark.parametrize("place", [number(-1), ONE, HALF, x])
def test_a_step_names_a_stored_lemma(place):
    rejected("no earlier row", at_least(x * x, 0), step("lemma", place, x), lemmas=[SQUARE])


@pytest.mark.parametrize("values", [(), (x, y), (TRUE,), (matrix("A", 1, 1),)])
def test_each_variable_gets_one_value_of_its_sort(values):
    rejected("step 0|malformed", at_least(x * x, 0), lemma(*values), lemmas=[SQUARE])


@pytest.mark.parametrize("size", [ZERO, HALF, x, n - 1, trace(eye(n))])
def test_a_size_stays_a_size(size):
    whole = make("and", make("integer", size), at_least(size, 1))
    steps = step("assume", whole), lemma(size, using=[0])
    rejected("size", equal(eye(n), eye(n)), *steps, given=[whole], lemmas=[SIZE])


def law(goal, *terms):
    return applied(as_a_law(Statement(goal)), terms)


def test_a_matrix_fits_the_sizes_that_were_chosen():
    goal = equal(matrix("A") * eye(n), matrix("A"))
    stored = certificate(goal, step("combine", goal))
    B = matrix("B", m, m)
    steps = step("assume", SIZE_M), lemma(m, B, using=[0])
    assert status(equal(B * eye(m), B), *steps, lemmas=[stored]) == "proved"
    rejected("does not fit", equal(B, B), lemma(TWO, B), lemmas=[stored])


def test_a_body_keeps_the_sign_of_its_function():
    everywhere = meaning(make("forall", greater(exp(y), 0), y, TRUE)).value
    steps = step("function_range", exp(y)), step("generalise", everywhere, y, using=[0])
    last = lemma(z, positive(x), exp(u), using=[1])
    assert status(greater(exp(z), 0), *steps, last, lemmas=[SIGN]) == "proved"
    # The sign is the lemma's, whatever application names the function.
    rejected("side condition", greater(z, 0), lemma(z, f(x), u), lemmas=[SIGN])
    # One that is not replaced is not the statement's function of that name.
    rejected("not the goal", greater(f(z), 0), lemma(z), lemmas=[SIGN])
    # What is known of a variable with a slot's name says nothing of the slot.
    steps = step("assume", greater(u, 0)), lemma(z, f(x), u, using=[0])
    rejected("side condition", greater(z, 0), *steps, given=[greater(u, 0)], lemmas=[SIGN])


@pytest.mark.parametrize(
    "body",
    [log(u), u**-1, make("floor", u), make("if", at_least(u, 0), u, -u), log(y), series(f, ONE, u)],
)
def test_a_body_is_defined_and_smooth_everywhere(body):
    stored = certificate(at_least(f(x) * f(x), 0), step("square", f(x)))
    assert status(at_least(z * z, 0), lemma(z, f(x), u), lemmas=[stored]) == "proved"
    rejected("side condition|limit", TRUE, lemma(ONE, f(x), body), lemmas=[stored])


def test_a_body_fits_a_function_of_the_lemma():
    for head, body in [(g(x), u), (x, u), (positive(x), eye(ONE)), (positive(x), TRUE)]:
        rejected("no such function|does not fit", TRUE, lemma(x, head, body), lemmas=[SIGN])


def test_a_slot_is_no_size():
    stored = certificate(at_least(f(x) * f(x), 0), step("square", f(x)))
    rejected("does not fit", equal(eye(u), eye(u)), lemma(x, f(x), trace(eye(u))), lemmas=[stored])


@pytest.mark.parametrize(
    ("goal", "terms", "expected"),
    [
        (greater(x, y), (y, x), greater(y, x)),
        (greater(f(x), g(x)), (x, f(x), g(u), g(x), f(u)), greater(g(x), f(x))),
        (greater(f(x), 0), (f(y), f(x), u + x), greater(f(y) + x, 0)),
        (greater(f(x), y), (u, u, f(x), exp(u)), greater(exp(u), u)),
        (greater(f(x, y), 0), (slot(1), u, f(x, y), u - slot(1)), greater(slot(1) - u, 0)),
        (
            make("for_range", greater(f(y), x), y, ZERO, TWO),
            (y, f(x), series(lambda j: j * u + y, ZERO, ONE)),
            each(lambda i: greater(series(lambda j: j * i + y, ZERO, ONE), y), ZERO, TWO),
        ),
        (
            equal(mapping("F", ONE, ONE, x), eye(ONE)),
            (y, mapping("F", ONE, ONE, x), u * x * eye(ONE)),
            equal(y * x * eye(ONE), eye(ONE)),
        ),
    ],
)
def test_values_and_bodies_go_in_at_once_and_are_not_captured(goal, terms, expected):
    assert law(goal, *terms).conclusion is expected


def random_use(random, terms, stored):
    """A value for each variable, and a body for each function, with the lemma's own names."""
    sizes = {size: random.choice(SIZES) for size in (n, m)}

    def like(term):
        shape = shape_at(term, sizes)
        return meaning(terms.matrix(0, *shape) if shape else terms.scalar(0)).value

    values = {name: sizes.get(name) or like(name) for name in variables_of(stored)}
    bodies = {}
    for head in functions(stored.conclusion).values():
        slots = [replace(each, sizes) for each in slots_of(head)]
        inputs = total(trace(each.T * each) if each.shape else each for each in slots)
        bodies[head] = slots, series(lambda k, at=inputs: (at + k * x) ** 2, ZERO, ONE) * like(head)
    return values, bodies


def test_a_use_has_the_value_of_the_lemma_at_those_values():
    telling = 0
    for seed in range(120 * EFFORT):
        terms = Terms(random := Random(seed), derivatives=seed % 2, rough=False)
        try:
            claim = meaning(terms.scalar(2) * f(terms.scalar(1))).value
        except Rejected:
            continue
        stored = Law([], greater(claim, 0))
        values, bodies = random_use(random, terms, stored)
        pairs = [part for head, (_, body) in bodies.items() for part in (head, body)]
        used = applied(stored, [*values.values(), *pairs]).conclusion.arguments[0]
        point = random_point(random, used, *values.values(), *pairs[1::2], eye(n), eye(m))
        moved = {name: value(each, point) for name, each in values.items()}
        for head, (slots, body) in bodies.items():
            moved[head.data[0]] = partial(at_slots, body, slots, point)
        found = value(used, point)
        assert same(found, value(claim, moved)), seed
        telling += found != 0
    assert telling > 25


def at_slots(body, slots, point, *inputs):
    return value(body, point | dict(zip(slots, inputs, strict=True)))


def test_a_lemma_is_not_about_a_function_that_the_kernel_does_not_know():
    unknown = make("unknown", x, data=("frac", (0,), "real"))
    fact = greater(unknown, 0)
    both = make("and", make("defined", unknown), fact)
    stored = certificate(
        fact, step("assume", assumed(fact)), step("restate", both, using=[0]), given=[fact]
    )
    rejected("does not know", TRUE, lemma(x), lemmas=[stored])
