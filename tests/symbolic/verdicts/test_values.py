"""The values at a counterexample: exact where they can be, and on the part that fails."""

from random import Random

import pytest
import sympy
from flint import ctx, fmpq
from sympy import And, Rational, cos, exp, log, pi, sin, sqrt

import covarify as cv
from covarify.symbolic.kernel.evaluation import evaluate
from covarify.symbolic.kernel.terms import PI, make, number, variable
from covarify.symbolic.statements.statement import read_statement
from covarify.symbolic.statements.to_sympy import to_sympy
from covarify.symbolic.verdicts import exact_values, witness_values

x, y = sympy.symbols("x y", real=True)


@pytest.mark.parametrize(
    ("side", "at", "shown"),
    [
        (6 * exp(2 * x), log(2), "24"),
        (exp(-4 * x), log(2) / 4, "1/2"),
        (x**2 + x * sqrt(6), sqrt(6), "12"),
        (x * sqrt(3), sqrt(2), "√6 ≈ 2.44949"),
        (log(x) - log(x / 3) + log(x / 18), 6, "0"),
        (log(x * y).subs(y, x), exp(2), "4"),
        (sin(x) + cos(4 * x), pi / 6, "0"),
        (sin(x), -pi / 4, "-√2/2 ≈ -0.707107"),
        (exp(x) / 9, -4, "exp(-4)/9 ≈ 0.00203507"),
        (x + exp(-200), 1, "1 + exp(-200) ≈ 1.00000"),
    ],
)
def test_an_exact_value_stays_exact(side, at, shown):
    goal, point = (read_statement(each, ()).statement.goal for each in (side > y, y > at))
    point = point.arguments[1]
    witness = {variable("x"): point, variable("y"): number(100)}
    assert witness_values.sides(goal, witness) == [shown, "100"]


def constant(random, depth):
    if not depth:
        return random.choice([PI, number(fmpq(random.randint(-6, 6), random.randint(1, 4)))])
    a, b = constant(random, depth - 1), constant(random, random.randrange(depth))
    power = number(fmpq(random.randint(-3, 3), 2))
    calls = [make(name, a) for name in ("exp", "log")]
    calls += [make(name, PI * a) for name in ("sin", "cos")]
    return random.choice([a + b, a * b, a**power, make("exp", b * make("log", a)), *calls])


def test_each_law_agrees_with_sympy_without_the_help_of_the_enclosure():
    random, compared = Random(0), 0
    for term in (constant(random, random.randint(1, 3)) for _ in range(500)):
        with ctx.workprec(256):
            ball = evaluate(term, {})
            if ball is None or not abs(ball) < 10**9:
                continue
            try:
                [[exact]] = exact_values._Simplifier({}).grid(term)
            except exact_values._NoForm:
                continue
            found, expected = (to_sympy(each, {}) for each in (exact_values._term(exact), term))
        assert abs(found.evalf(50) - expected.evalf(50)) < 1e-30
        compared += 1
    assert compared > 250


def test_a_false_conjunction_names_the_part_that_fails():
    text = repr(cv.prove(And(x**2 + 1 > x, x / 2 > x, x < 5), hint={x: Rational(1, 2)}))
    assert text.endswith("  fails   x/2 > x\n  left    1/4\n  right   1/2")


def test_a_part_that_cannot_be_evaluated_fails_if_the_others_hold():
    verdict = cv.prove(And(x**2 + 1 > x, cv.forall(y, y**2 >= x)))
    assert "  fails   for all y: y² ≥ x" in repr(verdict)


def test_a_part_is_not_blamed_while_another_is_in_doubt():
    goal = read_statement("forall(y, y^2 >= x) and forall(y, y^4 >= -x)", ()).statement.goal
    assert witness_values.failing_parts(goal, {variable("x"): number(1)}) == []


def test_a_part_in_doubt_is_not_listed_beside_a_false_one():
    text = cv.prove("sin(x)^2 + cos(x)^2 = 1 and x < 2", given=["x = 2"]).explain()
    assert text.endswith("and false:\n  x < 2   [false: left 2, right 2]")


def test_repeated_squaring_gives_up_on_an_exact_form():
    term = number(1) + number(2) ** number(fmpq(1, 2))
    for _ in range(16):
        term = term * term
    values = {}
    with ctx.workprec(256):
        evaluate(term, values)
        assert exact_values.exact_value(term, values) is None


def test_a_long_exact_form_gives_way_to_its_digits():
    goal = read_statement("(1 + sqrt(x) + sqrt(3) + sqrt(5) + sqrt(7))^4 > x", ()).statement.goal
    assert witness_values.sides(goal, {variable("x"): number(2)}) == ["≈6643.28", "2"]
