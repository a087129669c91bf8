"""The methods for algebraic statements, each called alone so that no other can stand in for it."""

import json
import random

import pytest
import sympy

import covarify as cv
from covarify.symbolic.prover import rounds
from covarify.symbolic.prover.algebraic import stage
from covarify.symbolic.prover.base.effort import Budget, Exhausted
from covarify.symbolic.prover.base.samples import Samples
from covarify.symbolic.prover.certify import certify

POSITIVE = ["a > 0", "b > 0", "c > 0"]
NONNEGATIVE = ["a >= 0", "b >= 0", "c >= 0"]


def cyclic(term):
    turns = (term.translate(str.maketrans("ABC", names)) for names in ("abc", "bca", "cab"))
    return "(" + " + ".join(turns) + ")"


@pytest.fixture
def read(monkeypatch):
    """The kernel's statement for some text, with no search."""

    def statement(goal, given):
        with monkeypatch.context() as patch:
            patch.setattr(
                "covarify.symbolic.prover.prove.prove_statement",
                lambda reading, *arguments, **options: reading.statement,
            )
            return cv.prove(goal, given)

    return statement


def replayed(statement, work=150_000):
    """There are no samples, so nothing but the methods themselves keeps a false claim out."""
    try:
        proof = stage.with_a_certificate(statement, Samples(), Budget(work))
    except Exhausted:
        return None
    if not proof:
        return None
    status = "conditional" if proof.conditions else "proved"
    certificate = certify(statement, status, proof.last, proof.conditions, opaque=proof.opaque)
    return cv.replay(json.loads(json.dumps(certificate))).status


TRUE = {
    "ordering": (f"{cyclic('A^5*(A - B)*(A - C)')} >= 0", NONNEGATIVE),
    "denominators": (f"{cyclic('A*B')}*{cyclic('1/(A + B)^2')} >= 9/4", POSITIVE),
    "a triangle": (f"{cyclic('A^2*B*(A - B)')} >= 0", ["a + b > c", "b + c > a", "c + a > b"]),
    "a box": ("a/(1 + b) + b/(1 + a) <= 1", ["a >= 0", "b >= 0", "a <= 1", "b <= 1"]),
    "no sign": ("x^8 - x^5 + x^2 - x + 1 > 0", []),
    "strict on a closed set": ("a^3 + b^3 + c^3 > 2*a*b*c", [*NONNEGATIVE, "a + b + c = 1"]),
    "an irrational zero": ("(a^2 - 2*b^2)^2 + c*(a^3 - a*b^2 + b^3) >= 0", NONNEGATIVE),
    "means": (f"{cyclic('1/(A^3*(B + C))')} >= 3/2", [*POSITIVE, "a*b*c = 1"]),
    "homogenising": (f"{cyclic('1/(1 + A^2)')} <= 9/4", [*POSITIVE, "a*b + b*c + c*a = 1"]),
    "by an inequality": (f"{cyclic('1/(A*B)')} >= 3", [*POSITIVE, "a^2 + b^2 + c^2 <= 3"]),
    "odd and even": ("a + b + c >= 3*a*b*c", [*POSITIVE, "a^2 + b^2 + c^2 = 3"]),
    "a constant root": ("a*b*(a + b) <= sqrt(2)/2", ["a > 0", "b > 0", "a + b = sqrt(2)"]),
    "a defined root": ("s <= 1 + x/2 - x^2/8 + x^3/16", ["x > 0", "s > 0", "s^2 = 1 + x"]),
    "a cube root": ("((a + b)*(b + c)*(c + a))^(1/3) <= 2*(a + b + c)/3", POSITIVE),
    "roots of variables": (f"{cyclic('A')} >= {cyclic('sqrt(A*B)')}", POSITIVE),
    "large powers": ("(a + b + c + 1)^60 > (a + b)^25*(b + c)^20", POSITIVE),
    "large powers below 1": ("(a + b + c)^50 <= 2*(a + b + c)^40", [*POSITIVE, "a + b + c < 1"]),
    "a choice": ("Abs(a - b)/(a + b) < 1", POSITIVE),
    "Hölder from below": (f"{cyclic('A/sqrt(A + 2*B)')} >= sqrt(a + b + c)", POSITIVE),
    "Hölder, cube roots": (f"{cyclic('A/(A^3 + 26*A*B*C)^(1/3)')} >= 1", POSITIVE),
    "Hölder, strict": (f"{cyclic('sqrt(A/(B + C))')} > 2", POSITIVE),
    "Hölder from above": (f"{cyclic('sqrt(2*A/(A + B))')} <= 3", POSITIVE),
    "tangent lines": (f"{cyclic('(A + 7*B)^(1/3)')} <= 6", [*POSITIVE, "a + b + c = 3"]),
    "unequal weights": (
        "sqrt(a + 1) + 2*sqrt(b + 2) + 3*sqrt(c + 3) <= 14",
        [*POSITIVE, "a + b + c = 8"],
    ),
}


@pytest.mark.parametrize("name", TRUE)
def test_each_method_ends_in_a_certificate(name, read):
    assert replayed(read(*TRUE[name])) == "proved"


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        (f"{cyclic('A/(B + C)')} > 3/2", POSITIVE),
        (f"{cyclic('A/(B + C)')} >= 1501/1000", POSITIVE),
        (f"{cyclic('A^2*B*(A - B)')} >= 0", POSITIVE),
        ("a^3 + b^3 + c^3 > 2*a*b*c", NONNEGATIVE),
        ("a^3 + b^3 + c^3 >= 3*a*b*c", []),
        ("(a + b + c)^60 > (a + b)^25", POSITIVE),
        (f"{cyclic('1/(A*B)')} >= 3", [*POSITIVE, "a^2 + b^2 + c^2 >= 3"]),
        ("s >= 1 + x/2 - x^2/8", ["x > 0", "x < 1", "s^2 = 1 + x"]),
        (f"{cyclic('sqrt(2*A/(A + B))')} < 3", POSITIVE),
    ],
)
def test_no_proof_is_offered_for_a_false_claim(goal, given, read):
    assert replayed(read(goal, given), work=30_000) is None


def test_a_denominator_that_may_vanish_is_a_condition(read):
    assert replayed(read("(a^2 + b^2)/(a - b)^2 >= 1/2", [])) == "conditional"


def test_regions_cut_by_linear_facts_agree_with_a_grid(read):
    """A proof needs the claim to hold on the grid, and a wide margin there must give a proof."""
    generator, (x, y) = random.Random(3), sympy.symbols("x y")
    grid = [(sympy.Rational(i, 4), sympy.Rational(j, 4)) for i in range(-4, 5) for j in range(5)]
    for _ in range(6):
        cut = generator.randint(1, 3) * x + generator.randint(-3, 3) * y + 1
        body = sum(generator.randint(-3, 3) * x**i * y**j for i in range(3) for j in range(2))
        points = ({x: u, y: v} for u, v in grid)
        least = min(body.xreplace(point) for point in points if cut.xreplace(point) >= 0)
        given = ["x >= -1", "x <= 1", "y >= 0", "y <= 1", f"{cut} >= 0"]
        assert replayed(read(f"{body} > {least - 2}", given)) == "proved"
        assert replayed(read(f"{body} > {least}", given), work=20_000) is None


@pytest.mark.parametrize(
    ("goal", "given", "holds"),
    [
        ("a*b + b*c + c*a <= a + b + c", [*POSITIVE, "a*b + b*c + c*a + a*b*c = 4"], True),
        ("sqrt(x^2 + 1) > Max(x, -x)", [], True),
        ("x^(-3/2) < 1", ["x > 1"], True),
        ("x^(2/3) <= x", ["x > 0"], False),
        ("1/x <= x^2", ["x > 0"], False),
    ],
)
def test_z3_reads_a_statement_as_it_is_meant(goal, given, holds, read):
    doubts = []
    proof = stage.by_solver(read(goal, given), Budget(50_000), 10, doubts)
    assert (bool(proof), bool(doubts)) == (holds, not holds)
    assert not (proof and proof.conditions)


def test_z3_does_not_take_a_root_for_a_hypothesis(read):
    proof = stage.by_solver(read("sqrt(x) + x >= 0", []), Budget(50_000), 10, [])
    assert len(proof.conditions) == 1


def test_z3_knows_which_variables_are_whole(read):
    n, x = sympy.Symbol("n", integer=True), sympy.Symbol("x", real=True)
    assert stage.by_solver(read(n**2 >= n, []), Budget(50_000), 10, [])
    assert not stage.by_solver(read(x**2 >= x, []), Budget(50_000), 10, [])


@pytest.mark.parametrize(
    "equation", ["x^3 + 2*x = 7", "2*x^3 + 3*x^2 + 5*x = -9", "x^4 - 3*x^2 = 1", "x^5 = -3"]
)
def test_an_irrational_point_of_z3_is_written_with_radicals(equation, read):
    statement, doubts = read("x^2 > 9", [equation]), []
    assert not stage.by_solver(statement, Budget(50_000), 10, doubts)
    report = rounds._Decision(statement, 1)._from_hint(doubts[-1])
    assert cv.replay(report["certificate"]).status == "refuted"


def test_other_functions_are_left_to_other_methods(read):
    assert not stage.applies(read("exp(x) > x", []))
    assert not stage.applies(read("x^y > 0", ["x > 0"]))


def test_the_prover_reaches_these_methods():
    verdict = cv.prove(*TRUE["Hölder, strict"], timeout=60)
    assert (verdict.status, verdict.trust) == ("proved", "certificate")
    assert verdict.explain()


@pytest.mark.long
def test_a_later_certificate_replaces_the_word_of_z3(read):
    claim = "a*b + b*c + c*a <= a + b + c", [*POSITIVE, "a*b + b*c + c*a + a*b*c = 4"]
    assert replayed(read(*claim)) is None
    verdict = cv.prove(*claim, timeout=60)
    assert (verdict.status, verdict.trust) == ("proved", "certificate")


def test_the_word_of_z3_stands_if_no_certificate_follows(read, monkeypatch):
    monkeypatch.setattr(stage, "with_a_certificate", lambda *arguments: None)
    monkeypatch.setattr(rounds.attempt, "attempt", lambda *arguments: None)
    *_, last = rounds._Decision(read(*TRUE["ordering"]), 1).reports({})
    assert (last["status"], last["certificate"]) == ("proved", None)
