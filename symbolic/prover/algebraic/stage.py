"""The two attempts at an algebraic statement: for a certificate, and for Z3's word."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...kernel.logic import negate
from ...kernel.meaning import Witness, meaning
from ...kernel.replay import granted
from ...kernel.terms import FALSE, Statement, Term, all_of, conjuncts, number, subterms
from ..attempt import Proof, tidy_condition
from ..base.effort import Budget
from ..base.polynomials import Ring
from ..base.samples import Samples
from ..base.steps import SOLVER, Step, assume, by_contradiction, parts, restate
from ..solvers.as_typed import is_algebraic, solve_as_typed
from ..solvers.model_values import by_radicals, rational
from . import large_powers
from .search import Search


def applies(statement: Statement) -> bool:
    claim = meaning(statement.goal)
    return all(map(is_algebraic, subterms(claim.defined, claim.value, *granted(statement))))


def _attempt(
    statement: Statement,
    ring: Ring,
    prove: Callable[[Term], Step | None],
    learn: Callable[[Step], None],
) -> Proof | None:
    """Prove each part of the goal's domain, or keep it as a condition. Then prove the goal."""
    claim, proofs, conditions = meaning(statement.goal), [], []
    for need in sorted(conjuncts(claim.defined), key=lambda need: len(subterms(need))):
        step = None
        with ring.budget.share(0.3):
            step = prove(need)
        if not step:
            conditions.append(tidy_condition(ring, need))
            step = restate(need, assume(conditions[-1]))
        proofs.append(step)
        learn(step)
    if not (step := prove(claim.value)):
        return None
    last = restate(all_of([claim.defined, claim.value]), *proofs, step)
    return Proof(last, tuple(conditions), ())


def with_a_certificate(statement: Statement, samples: Samples, budget: Budget) -> Proof | None:
    if named := large_powers.bases(meaning(statement.goal).value):
        with budget.share(0.3):
            if proof := _by_search(statement, samples, budget, named):
                return proof
    return _by_search(statement, samples, budget, ())


def _by_search(
    statement: Statement, samples: Samples, budget: Budget, named: tuple[Term, ...]
) -> Proof | None:
    opaque = tuple(map(large_powers.name_of, named))
    search = Search(Ring(budget, opaque), samples, map(assume, granted(statement)))

    def prove(goal: Term) -> Step | None:
        is_product = named and goal is meaning(statement.goal).value
        return large_powers.prove(search, goal, named) if is_product else search.prove(goal)

    def learn(step: Step) -> None:
        search.system.samples = search.system.samples.where(step.formula)
        search.add(step)

    proof = _attempt(statement, search.ring, prove, learn)
    return proof._replace(opaque=opaque) if proof else None


def by_solver(
    statement: Statement, budget: Budget, seconds: float, doubts: list[Witness]
) -> Proof | None:
    """If Z3 has a point at which the goal fails, hints at it are put in `doubts`."""
    facts = [part for fact in granted(statement) for part in parts(assume(fact))]
    value = meaning(statement.goal).value

    def prove(goal: Term) -> Step | None:
        budget.spend(1_000)
        premises = (*facts, assume(negate(goal)))
        share = seconds if goal is value else seconds / 4
        answer, model = solve_as_typed([step.formula for step in premises], share)
        if answer == "sat" and goal is value:
            doubts.extend(_hints(model))
        if answer != "unsat":
            return None
        return by_contradiction(goal, Step(FALSE, SOLVER, (FALSE,), premises))

    return _attempt(statement, Ring(budget), prove, facts.append)


def _hints(model: dict[Term, Any]) -> list[Witness]:
    """Rounding is simplest, but breaks equations. Values that a hint lacks are searched for."""
    near: Witness = {variable: number(rational(value)) for variable, value in model.items()}
    exact: Witness = {x: term for x, value in model.items() if (term := by_radicals(value))}
    return [near, exact] if exact and exact != near else [near]
