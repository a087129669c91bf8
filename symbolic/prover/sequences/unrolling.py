"""An equation, by writing for each member of a sequence what a known equation says it is.

It describes no term, and so settles a linear recurrence far sooner than the rewrite rules do.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...kernel.terms import FUNCTIONS, Term, conjuncts, equal, subterms
from ..base.steps import Step, difference, restate
from .rewriting import Rewriting

if TYPE_CHECKING:
    from ..context import Context

MOST_ROUNDS = 6


def by_unrolling(
    context: Context, goal: Term, facts: Sequence[Term], aligned: Rewriting
) -> Step | None:
    """`aligned` is what brings the sums of the facts to the ranges of the goal's."""
    links, expand = context.structured.links, context.ring.algebra.expand
    values: dict[object, Step] = {}
    for fact in (part for each in facts for part in conjuncts(each) if part.operator == "equal"):
        member = fact.arguments[0]
        if member.operator in FUNCTIONS and (known := context.lookup(links.tidy(fact))):
            step = links.alike(fact, known)
            values.setdefault((member.shape, *expand(member)), step)
    rounds: list[list[Step]] = []
    current = goal
    while values and len(rounds) < MOST_ROUNDS:
        members = (x for x in subterms(current) if x.operator in FUNCTIONS and not x.loose)
        found = ((x, values.get((x.shape, *expand(x)))) for x in members)
        laws = [restate(equal(x, step.formula.arguments[1]), step) for x, step in found if step]
        if not laws:
            break
        rounds.append(laws)
        current = Rewriting([laws]).of(current)
        if links.words.form.is_zero(difference(final := aligned.of(current))):
            return Rewriting([*rounds, *aligned.rounds]).backward(goal, links.alike(final))
    return None
