"""Two statements that mean different things never print alike, in a verdict or in a replay."""

from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import combinations
from random import Random

import pytest
from flint import fmpq

from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.meaning import meaning, slots_of
from covarify.symbolic.kernel.replay import _require_distinct_names
from covarify.symbolic.kernel.terms import (
    MEANS,
    MEASURES,
    ONE,
    PI,
    TRUE,
    ZERO,
    Statement,
    equal,
    fold,
    make,
    number,
    product,
    rebuild,
    subterms,
    total,
    variable,
)
from covarify.symbolic.kernel.variables import free_variables, functions
from covarify.symbolic.verdicts.summary import readable
from covarify.symbolic.verdicts.verdict import Finding, Status, issue

from ...oracle.operators import Undefined
from ...oracle.sampling import EFFORT, function, m, mapping, matrix, n, random_point, x, y
from ...oracle.terms import value
from ..notation import structures

# Each of these is, or is close to, what the printer writes for something else.
NAMES = [
    *("x", "y", "e", "π", "pi", "I", "1", "0", "x²", "x⁴", "-x", "x + y", "x·y", "f(x)", "|x|"),
    *("x, y", "x› + ‹y", "‹x + y›", "undefined", "sin(x)", "x′", "x\n", r"x\n", "√x"),
]
HEADS = ["f", "f′", "sin", "exp", "abs", "tr", "max", "∂₁f"]
PRINTS = {
    "replay": lambda statement: str(readable(statement)),
    "verdict": lambda statement: repr(issue(Finding(statement, Status.UNDECIDED, "nothing"))),
    "notebook": lambda statement: issue(
        Finding(statement, Status.PROVED, "nothing")
    )._repr_markdown_(),
}


def scalar(random, depth):
    if depth == 0:
        constants = [ONE, ZERO, PI, make("exp", ONE), number(-1), make("undefined"), n]
        return random.choice([x, x, x, y, variable(random.choice(NAMES)), random.choice(constants)])
    a, b = (scalar(random, random.randrange(depth)) for _ in "ab")
    sign = random.choice(["real", "positive", "nonnegative"])
    return random.choice(
        [
            lambda: random.choice([a + b, a - b, a * b, a / b, -a]),
            lambda: a ** random.choice([number(2), number(4), ONE / 2, number(-1), ONE]),
            lambda: make(random.choice(["sin", "exp", "abs", "log"]), a),
            lambda: function(random.choice(HEADS), a, sign=sign),
            lambda: make("derivative", function("f", a, sign=sign), x),
            lambda: make("substitute", function("f", a), y, make("log", b)),
            lambda: make(random.choice(["trace", "determinant"]), square(random)),
        ]
    )()


def square(random):
    size = random.choice([ONE, number(2), n, m])
    wide = matrix("A", size, random.choice([size, m]))
    letters = [matrix(random.choice("ABI"), size, size), make("identity", size), wide * wide.T]
    a, b = (random.choice([*letters, make("zero", size, size)]) for _ in "ab")
    return random.choice([a, a, a + b, a * b, x * a])


def statement(random):
    relation = make(random.choice(["greater", "equal"]), scalar(random, random.randint(0, 2)), ONE)
    goal = random.choice([relation, relation, make("invertible", square(random))])
    return Statement(goal, (make("greater", scalar(random, 0), ZERO),) * (random.random() < 0.1))


def structured(random):
    """Few names and sizes, so that many statements are near one another."""
    goal = equal(*(structures.scalar(random, depth) for depth in (random.randint(1, 2), 0)))
    other = make("greater", structures.scalar(random, 0), ZERO)
    goal = random.choice([goal, goal, structures.quantified(random, goal)])
    return Statement(random.choice([goal, goal, make("and", goal, other)]))


def draws(draw, count):
    random = Random(0)
    for _ in range(count * EFFORT):
        with suppress(Rejected):
            yield draw(random)


@cache
def scalar_statements():
    return list(draws(statement, 4000))


@cache
def structured_statements():
    """Each with its core form too, which should often print like it."""
    named = list(draws(structured, 500))
    return [*named, *(Statement(meaning(each.goal).value) for each in named)]


def has_distinct_names(statement):
    try:
        _require_distinct_names(statement)
    except Rejected:
        return False
    return True


def outcome(term, point):
    try:
        return value(term, point, total=False)
    except Undefined:
        return None


def kind(function):
    return function.data[2:], function.shape, slots_of(function)


def assert_same_meaning(first, second, random):
    named = [
        (set(free_variables(*each)), {name: kind(t) for name, t in functions(*each).items()})
        for each in (first.formulas, second.formulas)
    ]
    assert named[0] == named[1] and len(first.given) == len(second.given)
    for _ in range(8):
        point = random_point(random, *first.formulas, *second.formulas)
        for one, other in zip(first.formulas, second.formulas, strict=True):
            assert outcome(one, point) == outcome(other, point)


@pytest.mark.parametrize("where", PRINTS)
@pytest.mark.parametrize("drawn", [scalar_statements, structured_statements])
def test_random_statements_that_print_alike_mean_the_same(drawn, where):
    random, alike = Random(0), defaultdict(dict)
    for each in filter(has_distinct_names, drawn()):
        alike[PRINTS[where](each)][each] = None
    pairs = [(text, pair) for text, group in alike.items() for pair in combinations(group, 2)]
    assert len(alike) > 400 and len(pairs) > 10
    for text, pair in pairs[: (300 if drawn is scalar_statements else 12) * EFFORT]:
        try:
            assert_same_meaning(*pair, random)
        except AssertionError:
            pytest.fail(f"two different statements print as {text}")


def with_measures(random):
    goal = equal(structures.averaged(random, random.randint(1, 2)), ONE)
    groups = {x.arguments[1:]: None for x in subterms(goal) if x.operator in MEANS}
    declared = []
    for group in groups:
        signs = [make("greater", each, ZERO) for each in group if not each.shape]
        declared.append(make(random.choice(MEASURES), random.choice([TRUE, *signs]), *group))
    return Statement(goal, (), tuple(declared))


def with_classes(random):
    first, second = structures.in_a_class(random), structures.in_a_class(random)
    sign = make("greater", x, ZERO)
    goal = random.choice([first, make("and", first, sign), make("not", first)])
    return Statement(goal, random.choice([(), (), (sign,), (second,), (second, sign)]))


def flat(statement):
    """Its subterms, without the brackets and the factors 1 that print as nothing."""

    def visit(term, parts):
        if term.operator not in ("add", "multiply"):
            return rebuild(term, parts)
        own = [y for x in parts for y in (x.arguments if x.operator == term.operator else [x])]
        return total(own) if term.operator == "add" else product(x for x in own if x is not ONE)

    return [fold(formula, visit) for formula in statement.formulas]


@pytest.mark.parametrize("where", PRINTS)
@pytest.mark.parametrize("draw", [with_measures, with_classes])
def test_measures_and_classes_that_print_alike_are_the_same_terms(draw, where):
    seen = {}
    for each in filter(has_distinct_names, draws(draw, 500)):
        text = PRINTS[where](each)
        assert flat(seen.setdefault(text, each)) == flat(each), text
    assert len(seen) > 200


def near_misses():
    a, b, v, i = matrix("A"), matrix("B"), matrix("v", n, ONE), variable("i")
    one, slot = matrix("a", ONE, ONE), matrix("ξ", n, ONE)
    entry, two, positive = make("element", v, i, ZERO), number(2), make("greater", x, ZERO)

    def f(argument, name="f"):
        return make("trace", mapping(name, ONE, ONE, argument))

    yield make("hadamard", a * b, a), a * make("hadamard", b, a)
    yield make("kronecker", a * b, one), a * make("kronecker", b, one)
    yield make("kronecker", a + b, one), a + make("kronecker", b, one)
    yield make("hadamard", a, b).T, make("hadamard", a, b.T)
    yield make("ones", n, ONE), make("ones", m, ONE)
    yield make("band", ZERO, m, n), make("band", ZERO, n, m)
    yield tuple(make("kronecker", a, make("identity", size)) for size in (m, n))
    yield tuple(make("above", a, make("zero", size, n)) for size in (m, n))
    yield tuple(make("vec", make("identity", size)) for size in (m, n))
    yield tuple(make("norm", make("diagonal", make("identity", size))) for size in (m, n))
    yield make("diagonal_matrix", one * one), make("diagonal", one * one)
    yield make("sum", entry, i, ZERO, n) + x, make("sum", entry + x, i, ZERO, n)
    yield make("sum", i * x, i, ZERO, n), make("sum", i * x, x, ZERO, n)
    yield make("series", make("bound", data=0) * i, ZERO, n), make("sum", i * i, i, ZERO, n)
    yield (
        make("gradient", f(2 * v), v),
        make("substitute", make("gradient", f(slot), slot), slot, 2 * v),
    )
    yield make("gradient", f(v), v), mapping("∇f", n, ONE, v)
    yield make("delta", x, y), function("δ", x, y)
    yield mapping("W", m, n, x), mapping("W", n, m, x)
    yield make("power_of", a, two**-1), make("power_of", a, number(fmpq(1, 2)))
    yield make("trace", make("power_of", one, x)), make("trace", one) ** x
    yield tuple(make("forall", equal(u, u), u, TRUE) for u in (v, matrix("v", m, ONE)))
    yield make("forall", positive, x, TRUE), make("forall", positive, x, positive)
    yield make("product", i, i, ZERO, n) * x, make("product", i * x, i, ZERO, n)
    yield make("product", i, i, ZERO, n) ** 2, make("product", i**2, i, ZERO, n)
    for name in ("𝔼_x", r"\mathbb{E}_x"):
        lookalike = make("element", matrix(name, n, ONE), i, ZERO)
        yield lookalike + make("mean", i, x), make("mean", i, x) + lookalike
    count = make("element", matrix("N", n, ONE), x, ZERO)
    yield count / variable("N[x]"), variable("N[x]") / count
    yield (
        make("forall", make("and", positive, positive), x, TRUE),
        make("and", make("forall", positive, x, TRUE), positive),
    )


def test_near_misses_print_differently():
    for pair in near_misses():
        first, second = (Statement(x if x.sort == "f" else equal(x, x)) for x in pair)
        for printed in PRINTS.values():
            assert printed(first) != printed(second)


def nested(term):
    for _ in range(40):
        term = make("sin", term)
    return term


@pytest.mark.parametrize("where", PRINTS)
@pytest.mark.parametrize(
    "build",
    [
        lambda k: number(7**300 + k),
        lambda k: total(variable(f"x{i}") * (k if i == 500 else 1) for i in range(1000)),
        lambda k: nested(number(k)),
        lambda k: variable("z" * 900 + str(k) + "z" * 900),
    ],
    ids=["digits", "middle", "depth", "name"],
)
def test_what_is_too_long_to_show_still_tells_statements_apart(build, where):
    first, second = (Statement(make("greater", build(k), y)) for k in (2, 3))
    assert PRINTS[where](first) != PRINTS[where](second)
