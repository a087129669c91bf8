"""Two statements that mean different things never print alike, in a verdict or in a replay."""

from collections import defaultdict
from itertools import combinations
from random import Random

import pytest

from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.terms import ONE, PI, ZERO, Statement, make, number, total, variable
from covarify.symbolic.kernel.variables import free_variables, functions
from covarify.symbolic.verdicts.summary import readable
from covarify.symbolic.verdicts.verdict import Finding, Status, issue

from ...oracle.operators import Undefined
from ...oracle.sampling import EFFORT, function, m, matrix, n, random_point, x, y
from ...oracle.terms import value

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


def has_distinct_names(statement):
    names = [term.data for term in free_variables(*statement.formulas)]
    return len(set(names)) == len(names)


def outcome(term, point):
    try:
        return value(term, point, total=False)
    except Undefined:
        return None


def assert_same_meaning(first, second, random):
    named = [
        (set(free_variables(*each)), {name: t.data[2] for name, t in functions(*each).items()})
        for each in (first.formulas, second.formulas)
    ]
    assert named[0] == named[1] and len(first.given) == len(second.given)
    for _ in range(8):
        point = random_point(random, *first.formulas, *second.formulas)
        for one, other in zip(first.formulas, second.formulas, strict=True):
            assert outcome(one, point) == outcome(other, point)


@pytest.mark.parametrize("where", PRINTS)
def test_random_statements_that_print_alike_mean_the_same(where):
    random, alike = Random(0), defaultdict(dict)
    for _ in range(4000 * EFFORT):
        try:
            drawn = statement(random)
        except Rejected:
            continue
        if has_distinct_names(drawn):
            alike[PRINTS[where](drawn)][drawn] = None
    pairs = [(text, pair) for text, group in alike.items() for pair in combinations(group, 2)]
    assert len(alike) > 1000 and len(pairs) > 10
    for text, pair in pairs[: 300 * EFFORT]:
        try:
            assert_same_meaning(*pair, random)
        except AssertionError:
            pytest.fail(f"two different statements print as {text}")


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
