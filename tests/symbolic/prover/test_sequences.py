"""Claims about sums, products and recurrences, with near misses that must not be proved."""

from pathlib import Path

import pytest
from sympy import Identity, MatrixSymbol, symbols

import covarify as cv
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.prover.attempt import opening_context
from covarify.symbolic.prover.base.effort import Budget
from covarify.symbolic.prover.base.samples import Samples
from covarify.symbolic.prover.sequences.instances import (
    MOST_INSTANCES,
    Reach,
    add_needed_instances,
    instance_at,
    ranged,
)
from covarify.symbolic.prover.sequences.scope import what_is_tried
from covarify.symbolic.prover.settings import Setting, settings
from covarify.symbolic.statements.statement import read_statement
from tests.symbolic.prover.claim_files import claim_of, lines_of, vocabulary

n, T = symbols("n T", integer=True, positive=True)
VARIABLES = [
    *(n, T, *symbols("N M q", integer=True, nonnegative=True)),
    *symbols("i j k s t lo hi", integer=True),
    *symbols("c d r z", real=True),
    *symbols("beta eta rho G R", positive=True),
    *(MatrixSymbol(name, n, n) for name in "ABQ"),
    *(MatrixSymbol(name, n, 1) for name in ("best", "w")),
]
NAMES = {
    **vocabulary(VARIABLES),
    **{name: cv.function(name) for name in ("a", "b", "e", "h", "m", "p", "u", "D", "V")},
    **{name: cv.function(name, n, 1) for name in "gvxy"},
    **{"P": cv.function("P", n, n), "I": Identity(n)},
    "steps": lambda formula: cv.forall((NAMES["t"], 0, T - 1), formula),
    "each": lambda formula: cv.forall((NAMES["t"], 1, T), formula),
    "total": lambda term: cv.sum(term, (NAMES["t"], 1, T)),
}
LINES = lines_of(Path(__file__).parent / "sequences.txt")


def read(line):
    return claim_of(line, NAMES)


def statement_of(line):
    return read_statement(*read(line)[1:]).statement


@pytest.mark.long
@pytest.mark.parametrize("line", LINES)
def test_a_true_claim_has_a_certificate_and_a_false_one_no_proof(line):
    label, goal, given = read(line)
    verdict = cv.prove(goal, given, timeout=30 if label == "true" else 10)
    if label == "true":
        assert cv.replay(verdict.certificate).status == "proved"
    else:
        assert verdict.status in ("refuted", "undecided")


def test_a_rate_is_proved_by_induction():
    _, goal, given = read("true | e(T)<=rho**T*e(0) | steps(e(t+1)<=rho*e(t))")
    certificate = cv.prove(goal, given, timeout=60).certificate
    assert "induction" in {rule for rule, _, _ in certificate["steps"]}
    assert cv.replay(certificate).status == "proved"


@pytest.mark.parametrize(
    ("place", "is_inside"), [("0", True), ("T-1", True), ("T", False), ("-1", False), ("c", False)]
)
def test_an_instance_is_taken_only_inside_the_range(place, is_inside):
    statement = statement_of(f"true | e({place})>=c | steps(e(t)>=c)")
    context = opening_context(statement, Samples(), Budget(100_000), Setting())
    context.settle()
    (index,) = meaning(statement.goal).value.arguments[0].arguments
    (hypothesis,) = ranged(context)
    assert (instance_at(context, hypothesis, index) is not None) == is_inside


def test_a_recurrence_without_an_end_gives_few_instances():
    statement = statement_of("true | e(T+100)>=0 | forall(i,e(i+1)>=e(i))")
    context = opening_context(statement, Samples(), Budget(100_000), Setting())
    found = add_needed_instances(context, [meaning(statement.goal).value], Reach.NEXT)
    assert 0 < len(found) <= MOST_INSTANCES


def test_what_is_tried_names_the_instances_and_the_induction():
    instances, induction = what_is_tried(statement_of("true | e(T)<=R | steps(e(t+1)<=e(t))"))
    assert "indices" in instances
    assert induction == "induction on T"


@pytest.mark.parametrize("goal", ["c**2>=c-1", "mean(z**2,z)>=0", "sum(w[i,0]**2,(i,0,n-1))>=0"])
def test_other_statements_are_left_alone(goal):
    assert not any(setting.by_sequences for setting in settings(statement_of(f"true | {goal}")))
