import re

import pytest
import sympy
from sympy import Abs, Eq, MatrixSymbol, Symbol, exp, log

import covarify as cv
from covarify.symbolic.kernel.inference import RULES
from covarify.symbolic.kernel.logic import negate
from covarify.symbolic.kernel.terms import FALSE, Statement, at_least, greater, number, variable
from covarify.symbolic.prover.base.steps import SOLVER, Step, assume, by_contradiction, combine
from covarify.symbolic.prover.proof_text import narrate, reasons

x, y, z = sympy.symbols("x y z", real=True)
n = Symbol("n", integer=True, positive=True)
A, B, C = (MatrixSymbol(name, n, n) for name in "ABC")


def numbered(text):
    return {int(k): rest for k, rest in re.findall(r"^ *\((\d+)\) (.*)$", text, re.MULTILINE)}


@pytest.mark.parametrize(
    ("goal", "given", "phrase"),
    [
        (Eq((x + y) ** 2, x**2 + 2 * x * y + y**2), [], "by algebra"),
        (Abs(x + y) <= Abs(x) + Abs(y), [], "Case "),
        (sympy.atan(x) <= x, [x >= 0], "mean value theorem"),
        (Eq(log(x * y), log(x) + log(y)), [x > 0, y > 0], "The goal is defined:"),
        (cv.equal(cv.pinv(A.T * A) * A.T * A, cv.pinv(A) * A), [], "Penrose"),
    ],
)
def test_a_proof_cites_only_earlier_lines(goal, given, phrase):
    text = cv.prove(goal, given).explain()
    assert phrase in text
    assert "#" not in text
    lines = numbered(text)
    assert list(lines) == list(range(1, len(lines) + 1))
    for position, line in lines.items():
        cited = re.findall(r"(?<!\w)\((\d+)\)", line.partition("   [")[2])
        assert all(int(each) < position for each in cited)


def test_only_the_hypotheses_that_were_used_are_listed():
    lines = numbered(cv.prove(x + y > 0, [x > 0, y > 0, z > 0]).explain()).values()
    assert sorted(line for line in lines if "given" in line) == [
        "x > 0   [given]",
        "y > 0   [given]",
    ]


def test_a_combination_is_weighted_for_the_lines_as_printed():
    a, b = variable("a"), variable("b")
    given, goal = (greater(a, 0), at_least(b, 1)), greater(6 * a + b, 1)
    doubled = combine(greater(2 * a, 0), (assume(given[0]), number(2)))
    last = combine(goal, (doubled, number(3)), assume(given[1]))
    assert narrate.narrate(Statement(goal, given), last, False)[-1].endswith("[6·(1) + (2)]")


def test_trust_in_z3_is_stated_in_full_and_in_summary():
    a = variable("a")
    goal = at_least(a**4, 0)
    last = by_contradiction(goal, Step(FALSE, SOLVER, (FALSE,), (assume(negate(goal)),)))
    statement = Statement(goal)
    for lines in (narrate.narrate(statement, last, False), narrate.summarise(statement, last)):
        assert "believed, not checked" in "\n".join(lines)


def test_a_refutation_shows_the_hypotheses_and_both_sides():
    text = cv.prove(exp(x) < y, [x + y > 2], hint={x: 1, y: 2}).explain()
    assert "x + y > 2   [true: left 3, right 2]" in text
    assert "false: left e ≈ 2.71828, right 2" in text


def test_a_long_line_is_not_cut():
    series = sum((-1) ** k * x ** (2 * k + 1) / sympy.factorial(2 * k + 1) for k in range(7))
    text = cv.prove(sympy.sin(x) <= series, [x >= 0]).explain()
    assert "…" not in text and "too many" not in text


def test_a_proof_keeps_the_notation_of_its_statement():
    v, f = MatrixSymbol("v", n, 1), cv.function("f")
    w, u = MatrixSymbol("w", n, 1), MatrixSymbol("u", n, 1)
    goal = f(v) >= f(w) + cv.dot(cv.grad(f(u), u, at=w), v - w)
    proof = cv.prove(goal, [cv.convex(f(u), u)]).explain().partition("\n\n")[2]
    assert "∇f(w)" in proof and "Σ" not in proof and "∂" not in proof
    proof = cv.prove(cv.mean(x, x) ** 2 <= cv.mean(x**2, x)).explain().partition("\n\n")[2]
    assert "𝔼_x[" in proof and "is an integer" not in proof


def test_undecided_says_what_would_help():
    text = cv.prove(sympy.gamma(x) > 0, [x > 0]).explain()
    assert "What was tried" in text
    assert "Nothing is known about gamma" in text


def test_the_rules_that_a_proof_hides_exist():
    assert RULES.keys() >= reasons.BOOKKEEPING
