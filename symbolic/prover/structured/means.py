"""Goals about means, and about other sums over a range that is no size: the order of methods."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import Term
from ..base.effort import Effort
from ..base.steps import Step
from . import averaged, bounds, jensen, termwise, weights

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

_TERMWISE = ("equal", "greater", "greater_equal", "positive_semidefinite")


def prove(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    structured, used = context.structured, context.used
    # The matrix lemmas are tried on a copy first, and each term must get its own.
    if structured.depth or not structured.met("series") or used & {"means", "matrix lemmas"}:
        return None
    if not context.matrices.once("means", goal, effort, frozenset(used)):
        return None
    if richer := _with_lemmas(context, goal):
        with context.ring.budget.share(0.5):
            if step := bounds.eliminate(richer, goal) or recurse(richer, goal, effort):
                return step
    elif step := bounds.eliminate(context, goal):
        return step
    if goal.operator not in _TERMWISE:
        return None
    step = termwise.shared(context, goal, effort, recurse)
    if not step and goal.operator != "equal":
        step = termwise.around_the_mean(context, goal, effort, recurse)
    return step


def _with_lemmas(context: Context, goal: Term) -> Context | None:
    """A copy that knows the sums of what holds of each term, if there are any."""
    links, stated = context.structured.links, context.structured.stated
    wholes = weights.closed_sums(*stated, goal)
    found = [x for each in weights.about_sums(context) for x in averaged.of_ranged(context, each)]
    for ends in weights.ranges_of(context, *wholes)[: termwise.MOST_RANGES]:
        if ("termwise", ends) in context.used:
            continue
        own = [whole for whole in wholes if whole.arguments[1:] == ends]
        found += averaged.of_instances(context, ends, own)
        if goal.operator != "equal":
            found += jensen.facts(context, ends, own, goal)
    news = [step for step in map(links.tidied, found) if not context.lookup(step.formula)]
    if not news:
        return None
    richer = context.copy()
    richer.used |= {"termwise", "means"}
    for step in news:
        richer.add(step)
    return richer
