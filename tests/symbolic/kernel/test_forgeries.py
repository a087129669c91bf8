"""Certificates built to establish something false, or to exhaust the machine, are rejected."""

import pytest

import covarify as cv
from covarify.symbolic.kernel import derivatives as calculus
from covarify.symbolic.kernel import replay
from covarify.symbolic.kernel.certificate import FORMAT
from covarify.symbolic.kernel.inference import rising
from covarify.symbolic.kernel.meaning import refutation, slot
from covarify.symbolic.kernel.terms import (
    FALSE,
    HALF,
    ONE,
    PI,
    TRUE,
    ZERO,
    Statement,
    at_least,
    equal,
    greater,
    make,
    number,
    product,
    unequal,
)
from covarify.symbolic.kernel.theories.determinants import det
from covarify.symbolic.kernel.theories.elementary import exp, log, sin
from covarify.symbolic.kernel.theories.inverses import pinv
from covarify.symbolic.kernel.theories.matrices import eye, trace
from covarify.symbolic.verdicts.table_writer import TableWriter

from ...oracle.sampling import function, m, matrix, n, x, y, z

A, B = matrix("A"), matrix("B")
TWO = number(2)


def step(rule, *used, using=()):
    return rule, used, list(using)


def certificate(
    goal, *steps, given=(), conditions=(), witness=None, opaque=(), assumptions=(), **more
):
    table = TableWriter()
    index = table.index
    return {
        "format": FORMAT,
        "status": "refuted" if witness is not None else "conditional" if conditions else "proved",
        **table.statement(Statement(goal, tuple(given), tuple(assumptions))),
        "steps": [[rule, list(map(index, used)), using] for rule, used, using in steps],
        "conditions": list(map(index, conditions)),
        "opaque": list(map(index, opaque)),
        "witness": [
            [key if isinstance(key, str) else index(key), index(value)]
            for key, value in (witness or {}).items()
        ],
        "terms": table.rows,
        **more,
    }


def rejected(reason, *arguments, **options):
    with pytest.raises(cv.InvalidCertificate, match=reason):
        cv.replay(certificate(*arguments, **options))


def refute(goal, witness, given=()):
    duty = refutation(Statement(goal, tuple(given)), witness)
    return cv.replay(certificate(goal, step("enclose", duty), given=given, witness=witness))


def grid(*entries):
    return make("matrix", *map(number, entries), data=(2, 2))


def test_honest_certificates_pass():
    assert cv.replay(certificate(at_least(x * x, 0), step("square", x))).status == "proved"
    assert refute(greater(x, 0), {x: ZERO}).status == "refuted"


@pytest.mark.parametrize(
    "goal",
    [
        equal(A * B, B * A),
        equal(A.T, A),
        equal(A * pinv(A), eye(n)),
        equal(trace(eye(n)), 1),
        equal(trace(A * B), trace(A) * trace(B)),
        equal(trace(A * B), trace(A * B.T)),
        equal(det(eye(n) * x), det(eye(m) * x)),
        equal(matrix("u", n, 1) * matrix("v", 1, n), (matrix("u", n, 1) * matrix("v", 1, n)).T),
        equal((x**2) ** HALF, x),
        equal(ZERO**0, 0),
        greater(x, x),
        FALSE,
    ],
)
@pytest.mark.parametrize("opaque", [(), (ZERO, ONE, n, A)])
def test_multiplying_out_gives_no_false_law(goal, opaque):
    rejected("combination", goal, step("combine", goal), opaque=opaque)


@pytest.mark.parametrize(
    ("premise", "factor", "goal"),
    [
        (at_least(x, 0), -ONE, at_least(-x, 0)),
        (at_least(x, 0), y, at_least(x * y, 0)),
        (at_least(x, 0), ONE, greater(x, 0)),
        (at_least(x, 0), ONE, equal(x, 0)),
        (greater(x, 0), ZERO, FALSE),
        (unequal(x, 0), ONE, greater(x, 0)),
        (equal(x, 0), ONE, equal(x, 1)),
    ],
)
def test_a_combination_keeps_to_the_rules_of_signs(premise, factor, goal):
    steps = step("assume", premise), step("combine", goal, factor, ONE, using=[0])
    rejected("step 1", goal, *steps, given=[premise])


def test_nothing_but_the_hypotheses_stays_assumed():
    goal = greater(x, 0)
    rejected("assumes more", goal, step("assume", goal))
    rejected("does not follow", goal, step("restate", goal))
    rejected("no earlier row", goal, step("restate", goal, using=[0]))
    rejected("no earlier row", goal, step("assume", goal), step("restate", goal, using=[-1]))
    rejected("no such rule", goal, step("solver", goal))
    rejected("side condition", equal(x / x, 1), step("reciprocal", x))
    rejected("not part", goal, step("assume", goal), conditions=[goal])
    split = step("excluded_middle", goal), step("assume", goal)
    rejected("assumes more", goal, *split, step("cases", goal, using=[0, 1, 1]))
    rejected("malformed", goal, *split, step("cases", goal, using=[0, 1]))


def test_a_value_outside_the_domain_proves_and_refutes_nothing():
    goal = equal(0 * log(x), 0)
    rejected("not the goal", goal, step("combine", goal))
    for goal, witness, given in [
        (equal(x**-1, 1), {x: ZERO}, []),
        (equal(x, 1), {x: ZERO**-1}, []),
        (greater(x, 0), {x: ZERO}, [equal(0 * log(x), 0)]),
        (equal(make("derivative", make("abs", x), x), 0), {x: ZERO}, []),
        (greater(function("f", x, sign="positive"), 0), {x: ONE, "f": ZERO}, []),
        (equal(function("f", x), 0), {x: ONE, "f": slot(0) ** -1}, []),
    ]:
        with pytest.raises(cv.InvalidCertificate, match="does not confirm"):
            refute(goal, witness, given)


@pytest.mark.parametrize(
    "goal",
    [greater(sin(PI), 0), unequal(sin(PI), 0), make("not", make("integer", exp(log(TWO))))],
)
def test_overlapping_balls_decide_nothing(goal):
    rejected("does not confirm", goal, step("enclose", goal))


def test_a_box_on_a_number_does_not_change_a_band_or_the_power_of_a_matrix():
    inside = make("and", at_least(ONE, ZERO), at_least(ONE, ONE))
    for whole in (make("band", ONE, TWO, TWO), make("zero", TWO, TWO) ** ONE):
        goal = greater(make("entry", whole, data=(0, 0)), HALF)  # True with 0 in the place of 1.
        steps = step("enclose", inside), step("enclose", goal, ONE, ZERO, ONE, using=[0])
        rejected("does not confirm", goal, *steps)


def test_a_box_must_be_established_and_covered():
    goal, inside = greater(x, 0), make("and", at_least(x, 0), at_least(ONE, x))
    for low, reason in ((ZERO, "does not confirm"), (HALF, "not established")):
        steps = step("assume", inside), step("enclose", goal, x, low, ONE, using=[0])
        rejected(reason, goal, *steps, given=[inside])


def test_the_mean_value_theorem_needs_an_arbitrary_point_and_no_jump():
    order = step("combine", at_least(ONE, 0))
    _, needed = rising(-(z * z), z, ZERO, ONE, False)
    last = step("monotone", -(z * z), z, ZERO, ONE, using=[0, 1])
    rejected("not arbitrary", at_least(-ONE, 0), order, step("assume", needed), last)
    body = -make("floor", z)
    last = step("monotone", body, z, ZERO, ONE, using=[0, 1])
    rejected("slope", at_least(-ONE, 0), order, step("combine", at_least(ZERO, 0)), last)
    rejected("size cannot vary", equal(A, A), order, step("monotone", n, n, ZERO, ONE))


def test_a_step_cannot_make_a_real_number_a_size():
    goal = at_least(x, 0)
    rejected("size of its own", goal, step("semidefinite_trace", eye(x), eye(x)))


def test_a_substitution_cannot_make_a_real_number_a_size():
    goal = at_least(make("substitute", trace(eye(n)), n, x), 1)
    size = make("and", make("integer", x), at_least(x, 1))
    rejected("size", goal, step("assume", size), step("restate", at_least(x, 1), using=[0]))


def test_a_size_stays_a_size_when_a_derivative_drops_its_matrix():
    goal = greater(n * make("derivative", x + trace(eye(n)), x), 0)
    duty = at_least(ZERO, -ONE * ONE)
    rejected("size", goal, step("enclose", duty), witness={n: -ONE, x: ONE})


def test_the_witness_for_a_function_is_a_scalar():
    f, g = function("f", ONE), function("g", ONE)
    p, q = grid(0, 1, 0, 0), grid(0, 0, 1, 0)
    steps = [step("enclose", unequal(p * q, q * p))]
    rejected("shape", equal(f * g, g * f), *steps, witness={"f": p, "g": q})


def test_a_name_stands_for_one_thing():
    one = make("matrix", ONE, data=(1, 1))
    twin = matrix("x", 1, 1)
    with pytest.raises(cv.InvalidCertificate, match="two things"):
        refute(equal(trace(twin), x), {x: ZERO, twin: one})
    positive = function("f", x, sign="positive")
    goal = greater(positive + 0 * function("f", x), 0)
    steps = step("declared_sign", positive), step("restate", goal, using=[0])
    rejected("two things", goal, *steps)


def test_equal_values_need_not_be_equally_smooth():
    here, there = (make("unknown", at, data=("frac", (0,), "real")) for at in (x, y))
    smooth, other = make("smooth", here), make("smooth", there)
    steps = step("assume", equal(here, there)), step("assume", smooth)
    rejected("step 2", TRUE, *steps, step("congruence", smooth, other, using=[0, 1]))


@pytest.mark.parametrize("index", [False, 0.0])
def test_an_index_is_an_integer_whatever_terms_already_exist(index):
    entry = make("entry", A, data=(0, 0))
    forged = certificate(equal(entry, entry), step("combine", equal(entry, entry)))
    next(row for row in forged["terms"] if row[0] == "entry")[2] = [index, index]
    with pytest.raises(cv.InvalidCertificate):
        cv.replay(forged)


def repeated(change, term, times):
    for _ in range(times):
        term = change(term)
    return term


HUGE = matrix("H", 100, 100)
BOMBS = {
    "binomial": ("combine", equal((x + y + z) ** 2000, 0)),
    "words": ("combine", equal(trace((A + B) ** 12 * A**1900), 0)),
    "matrix power": ("enclose", greater(trace(repeated(lambda a: a**200, grid(1, 1, 1, 0), 6)), 0)),
    "matrix square": ("enclose", greater(det(repeated(lambda a: a * a, grid(2, 1, 1, 1), 40)), 0)),
    "tower": ("enclose", equal(repeated(lambda a: TWO**a, TWO, 9), 0)),
    "entries": ("written_out", trace(HUGE**8)),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_step_cannot_ask_for_endless_work(name, monkeypatch):
    monkeypatch.setattr(replay, "MOST_WORK", 10**6)
    rejected("step 0", equal(A, B), step(*BOMBS[name]))


@pytest.mark.parametrize(
    "term",
    [
        repeated(lambda a: make("substitute", a, x, a), sin(x), 40),
        repeated(lambda a: make("derivative", a, x), exp(x * sin(x)), 100),
        repeated(lambda a: make("derivative", a, x), product(x + k for k in range(900)), 2),
    ],
    ids=["substitution", "order", "product"],
)
def test_a_small_statement_cannot_ask_for_endless_work(term, monkeypatch):
    monkeypatch.setattr("covarify.symbolic.kernel.meaning.MOST_TERMS", 2_000)
    monkeypatch.setattr(calculus, "MOST_LINKS", 2_000)
    rejected("too large", equal(term, 0))
