"""Quantified hypotheses that cannot all hold. Instances are found for a goal, so one is denied."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...kernel.logic import negate
from ...kernel.meaning import assumed
from ...kernel.scopes import guard, instantiate
from ...kernel.terms import TRUE, Statement, Term, all_of
from ..attempt import attempt
from ..base.effort import Budget, Effort
from ..base.samples import Samples
from ..base.steps import Step, assume, axiom, clash, parts, restate
from ..settings import Setting

_INEQUALITIES = ("greater", "greater_equal", "unequal")


def deny_a_hypothesis(
    statement: Statement, budget: Budget, effort: Effort, setting: Setting
) -> Step | None:
    """`false`, from an inequality among the hypotheses and a proof of its negation."""
    for fact, inside, index in _inequalities(statement):
        claim = instantiate(fact.formula.arguments[0], index) if index else fact.formula
        denial = replace(statement, goal=all_of([inside, negate(claim)]))
        with budget.share(0.5):
            proof = attempt(denial, Samples(), budget, effort, setting)
            if proof and not proof.conditions:
                using = [fact, proof.last]
                held = axiom("instance", fact.formula, index, using=using) if index else fact
                return clash(held, restate(negate(claim), proof.last))
    return None


def _inequalities(statement: Statement) -> Iterator[tuple[Step, Term, Term | None]]:
    """The latest first. One over a range comes with an end of that, and that this is inside."""
    for hypothesis in reversed(statement.hypotheses):
        for fact in parts(assume(assumed(hypothesis))):
            formula = fact.formula
            if formula.operator in _INEQUALITIES:
                yield fact, TRUE, None
            elif formula.operator == "each" and formula.arguments[0].operator in _INEQUALITIES:
                yield from ((fact, guard(formula, end), end) for end in formula.arguments[1:])
