"""Goals about means, and about other sums over a range that is no size: the order of methods."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import ZERO, Term, conjuncts
from ..base.effort import Effort
from ..base.steps import Step
from ..base.values import cached_subterms
from . import averaged, bounds, entropies, jensen, sums_of_matrices, tangents, termwise, weights

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

MOST_PAIRS = 150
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
    if goal.operator == "invertible" and goal.arguments[0].operator == "series":
        sums_of_matrices.add_rank(context, goal.arguments[0], MOST_PAIRS)
        if step := context.lookup(goal):
            return step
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
    for formula in (part for each in context.structured.stated[1:] for part in conjuncts(each)):
        if formula.operator == "equal" and formula.arguments[1] is ZERO:
            context.introduce(formula)  # As typed, a sum may show that each of its terms is 0.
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
