"""Z3 is told only what is true, and stopped when it runs late. Its word leaves no certificate."""

from itertools import combinations, count
from random import Random
from types import SimpleNamespace

import pytest
from flint import fmpq

from covarify.symbolic.kernel.evaluation import evaluate
from covarify.symbolic.kernel.logic import negate
from covarify.symbolic.kernel.meaning import satisfaction
from covarify.symbolic.kernel.terms import (
    FALSE,
    ONE,
    Statement,
    all_of,
    equal,
    greater,
    make,
    number,
    variable,
)
from covarify.symbolic.prover.base.effort import Budget
from covarify.symbolic.prover.base.polynomials import Ring
from covarify.symbolic.prover.base.steps import (
    SOLVER,
    Step,
    assume,
    by_contradiction,
    evaluated,
    restate,
)
from covarify.symbolic.prover.certify import Confirmed, certify
from covarify.symbolic.prover.solvers import smt
from covarify.symbolic.prover.solvers.as_typed import solve_as_typed

X, Y = variable("x"), variable("y")
EXPONENTS = [fmpq(*each) for each in ((0, 1), (2, 1), (3, 1), (-1, 1), (-2, 1), (1, 2), (-3, 2))]


def drawn_term(random, depth):
    if not depth:
        return random.choice([X, Y, X, Y, number(fmpq(random.randint(-4, 4), 2))])
    left, right = drawn_term(random, depth - 1), drawn_term(random, random.randrange(depth))
    power, choice = left ** number(random.choice(EXPONENTS)), make("if", greater(X, Y), left, right)
    return random.choice([left + right, left - right, left * right, power, power, choice])


def drawn_formula(random, depth):
    if depth:
        parts = drawn_formula(random, depth - 1), drawn_formula(random, 0)
        return make(random.choice(["and", "or"]), *parts)
    relation = random.choice(["equal", "unequal", "greater", "greater_equal", "integer"])
    sides = (drawn_term(random, 2) for _ in range(1 if relation == "integer" else 2))
    return make(relation, *sides)


@pytest.mark.parametrize("seed", range(4))
def test_z3_never_denies_what_holds_at_a_point(seed):
    """As typed, it does deny much of what fails there, so the questions are not empty."""
    random, denied = Random(seed), 0
    for _ in range(25):
        point = {each: fmpq(random.choice([0, 0, 1, -1, 4, -4])) for each in (X, Y)}
        there = [equal(each, number(value)) for each, value in point.items()]
        formula = drawn_formula(random, random.randrange(3))
        if (truth := evaluate(formula, point)) is None:
            continue
        holds, fails = (formula, negate(formula)) if truth else (negate(formula), formula)
        assert solve_as_typed([*there, holds], 1)[0] != "unsat"
        assert smt.solve_real(Ring(Budget(10**6)), [*there, holds], [], 10**6)[0] != "unsat"
        denied += solve_as_typed([*there, fails], 1)[0] == "unsat"
    assert denied >= 10


def pigeons(holes):
    """One more than there are holes, each in its own. The work to deny it grows exponentially."""
    birds, places = range(holes + 1), range(holes)
    lines = [f"(declare-const p{i}_{j} Bool)" for i in birds for j in places]
    lines += [f"(assert (or {' '.join(f'p{i}_{j}' for j in places)}))" for i in birds]
    pairs = combinations(birds, 2)
    return lines + [f"(assert (not (and p{a}_{j} p{b}_{j})))" for a, b in pairs for j in places]


def test_a_question_with_only_a_limit_on_work_is_stopped_by_processor_time(monkeypatch):
    assert smt.ask_z3(pigeons(3), 10**9, None)[0] == "unsat"
    hours = count(step=3_600)
    monkeypatch.setattr(smt, "time", SimpleNamespace(process_time=lambda: next(hours)))
    assert smt.ask_z3(pigeons(8), 10**9, None)[0] == "unknown"


def test_a_point_that_rests_on_z3_leaves_no_certificate():
    positive, point = greater(X, 0), {X: ONE}
    statement = Statement(positive, (positive,))
    last, met = restate(all_of([positive]), assume(positive)), satisfaction(statement, (), point)
    believed = by_contradiction(met, Step(FALSE, SOLVER, (FALSE,), (assume(negate(met)),)))
    assert certify(statement, "proved", last, instance=Confirmed(point, evaluated(met)))
    assert certify(statement, "proved", last, instance=Confirmed(point, believed)) is None
