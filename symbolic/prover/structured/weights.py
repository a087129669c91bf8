"""The ranges that a term sums over, and the weights that make such a sum a mean."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.scopes import instantiate
from ...kernel.terms import ONE, Term, at_least, connected, greater, make, product
from ..base.steps import Step, multiplied
from ..base.values import cached_subterms
from ..matrix.equations import matrix_term

if TYPE_CHECKING:
    from ..context import Context

Ends = tuple[Term, ...]


class Weight(NamedTuple):
    """`whole` is the sum of the weights, and `value` what that is known to be."""

    whole: Term
    value: Term

    def at(self, index: Term) -> Term:
        return instantiate(self.whole.arguments[0], index)


def factors_of(term: Term) -> list[Term]:
    is_first_power = term.operator == "power" and term.arguments[1] is ONE
    parts = term.arguments[:1] if is_first_power else connected("multiply")(term)
    return [factor for part in parts for factor in factors_of(part)] if parts else [term]


def closed_sums(*terms: Term) -> list[Term]:
    found = (x for term in terms for x in cached_subterms(term) if x.operator == "series")
    return [each for each in dict.fromkeys(found) if not each.loose]


def runs_over(context: Context, binder: Term, ends: Ends) -> bool:
    return [*map(context.ring.of, binder.arguments[1:])] == [*map(context.ring.of, ends)]


def ranges_of(context: Context, *terms: Term) -> list[Ends]:
    """Those of the sums in the terms. That of a size counts only if a hypothesis sums over it."""
    found = (x for term in terms for x in reversed(cached_subterms(term)) if x.operator == "series")
    size_of, stated = context.structured.links.words.size_of, about_sums(context)
    return [
        ends
        for ends in dict.fromkeys(whole.arguments[1:] for whole in found)
        if not any(end.loose for end in ends)
        and (not size_of(*ends) or any(runs_over(context, x.formula, ends) for x in stated))
    ]


def about_sums(context: Context) -> list[Step]:
    """The ranged hypotheses with a sum that moves with the index, and is over no size."""
    size_of = context.structured.links.words.size_of

    def has_sum(formula: Term) -> bool:
        inside = (x for x in cached_subterms(formula) if x.operator == "series" and x.loose)
        limits = (each.arguments[1:] for each in inside)
        return any(not any(x.loose for x in ends) and not size_of(*ends) for ends in limits)

    ranged = (step for step in context.structured.universals if step.formula.operator == "each")
    return [step for step in ranged if has_sum(step.formula)]


def stated_weights(context: Context, ends: Ends) -> list[Weight]:
    """The sums over the range that are known to be 1."""
    ring, links = context.ring, context.structured.links
    found = []
    for whole in closed_sums(*context.structured.stated):
        is_plain = not whole.shape and whole.arguments[0].operator in ("apply", "trace")
        if is_plain and whole.arguments[1:] == ends:
            tidy = links.tidy(whole)
            if tidy.operator == "series" and not context.system.rules.reduce(ring.of(tidy - 1))[0]:
                found.append(Weight(tidy, ONE))
    return found


def equal_weights(context: Context, ends: Ends) -> Weight | None:
    """Each term counts once, if there is known to be one."""
    whole, count = make("series", ONE, *ends), ends[1] - ends[0] + 1
    count = context.ring.term(context.ring.of(count))
    return Weight(whole, count) if context.side_condition(greater(count, 0), 1) else None


def without(context: Context, term: Term, factor: Term) -> Term | None:
    """The term over a scalar atom, if that is a factor of each of its parts."""
    ring = context.ring
    if factor is ONE:
        return term
    atom, terms = ring.atom(factor), {}
    for (scalars, word), value in ring.algebra.expand(term).items():
        if atom not in scalars:
            return None
        place = scalars.index(atom)
        terms[scalars[:place] + scalars[place + 1 :], word] = value
    return matrix_term(ring, terms, term.shape)


def sign_of(context: Context, factors: Sequence[Term]) -> Step | None:
    """That their product is positive, or at least not negative."""
    if not factors:
        return multiplied([])
    links, weight = context.structured.links, product(factors)
    for goal in (greater(weight, 0), at_least(weight, 0)):
        if step := context.side_condition(links.tidy(goal), 1):
            return links.alike(goal, step)
    return None
