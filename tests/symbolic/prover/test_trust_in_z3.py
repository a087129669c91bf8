"""Z3 is stopped when it runs late, and what rests on its word has no certificate."""

from itertools import combinations, count
from types import SimpleNamespace

from covarify.symbolic.kernel.logic import negate
from covarify.symbolic.kernel.meaning import satisfaction
from covarify.symbolic.kernel.terms import FALSE, ONE, Statement, all_of, greater, variable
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
    x = variable("x")
    positive, point = greater(x, 0), {x: ONE}
    statement = Statement(positive, (positive,))
    last, met = restate(all_of([positive]), assume(positive)), satisfaction(statement, (), point)
    believed = by_contradiction(met, Step(FALSE, SOLVER, (FALSE,), (assume(negate(met)),)))
    assert certify(statement, "proved", last, instance=Confirmed(point, evaluated(met)))
    assert certify(statement, "proved", last, instance=Confirmed(point, believed)) is None
