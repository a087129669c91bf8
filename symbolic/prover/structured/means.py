"""Goals about means, and about other sums over a range that is no size: the order of methods."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import Term
from ..base.effort import Effort
from ..base.steps import Step
from ..base.values import cached_subterms
from . import averaged, bounds, entropies, jensen, tangents, termwise, weights

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

_ORDERS = ("greater", "greater_equal")


def prove(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    structured, used = context.structured, context.used
    # The matrix lemmas are tried on a copy first, and each term must get its own.
    if structured.depth or used & {"means", "matrix lemmas"}:
        return None
    has_logarithm = any(each.operator == "log" for each in cached_subterms(goal))
    found = (
        list(entropies.gibbs(context, goal)) if has_logarithm and goal.operator in _ORDERS else []
    )
    is_due = found or structured.met("series")
    if not is_due or not context.matrices.once("means", goal, effort, frozenset(used)):
        return None
    with context.ring.budget.share(0.5):
        if step := _from_lemmas(context, goal, [*found, *_lemmas(context, goal)], effort, recurse):
            return step
    if goal.operator not in (*_ORDERS, "equal", "positive_semidefinite"):
        return None
    step = termwise.shared(context, goal, effort, recurse)
    if not step and goal.operator != "equal":
        step = tangents.around_the_mean(context, goal, effort, recurse)
    return step


def _lemmas(context: Context, goal: Term) -> list[Step]:
    """The sums of what holds of each term."""
    wholes = weights.closed_sums(*context.structured.stated, goal)
    found = [x for each in weights.about_sums(context) for x in averaged.of_ranged(context, each)]
    for ends in weights.ranges_of(context, *wholes)[: termwise.MOST_RANGES]:
        if ("termwise", ends) in context.used:
            continue
        means = averaged.of_instances(context, ends, [x for x in wholes if x.arguments[1:] == ends])
        found += means
        if goal.operator != "equal":
            tidy = (context.structured.links.tidy(step.formula) for step in means)
            own = [x for x in (*wholes, *weights.closed_sums(*tidy)) if x.arguments[1:] == ends]
            found += jensen.facts(context, ends, own, goal)
    return found


def _from_lemmas(
    context: Context, goal: Term, lemmas: list[Step], effort: Effort, recurse: Prove
) -> Step | None:
    tidied = map(context.structured.links.tidied, lemmas)
    news = [step for step in tidied if not context.lookup(step.formula)]
    richer = context.copy()
    richer.used |= {"termwise", "means"}
    for step in news:
        richer.add(step)
    return bounds.eliminate(richer, goal) or (recurse(richer, goal, effort) if news else None)
