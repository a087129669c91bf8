"""The logarithm of a product as a sum, also over a range: a likelihood, for example."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.scopes import instantiate
from ...kernel.terms import Term, equal, greater, number, subterms, total, whole_number
from ...kernel.theories.elementary import log
from ..atoms.rewriting import flattened
from ..base.quantifiers import added_up, for_each_index
from ..base.steps import (
    Step,
    axiom,
    chained,
    combine,
    multiplied,
    nonzero,
    reciprocal_sign,
    restate,
)
from ..structured import ranges
from .instances import Reach, add_needed_instances

if TYPE_CHECKING:
    from ..context import Context


class Logarithm(NamedTuple):
    """x > 0, and log x = a sum."""

    positive: Step
    law: Step

    @property
    def value(self) -> Term:
        return self.law.formula.arguments[1]


def as_sums(context: Context, terms: Sequence[Term]) -> list[Step]:
    logarithms = [x for x in subterms(*terms) if x.operator == "log" and not x.loose]
    found = ((x, logarithm(context, x.arguments[0])) for x in logarithms)
    return [each.law for x, each in found if each and each.value is not x]


def logarithm(context: Context, term: Term) -> Logarithm | None:
    """None unless the term can be shown to be positive."""
    count = whole_number(term.arguments[1]) if term.operator == "power" else None
    found = None
    if term.operator == "exp":
        above = restate(greater(term, 0), axiom("function_range", term))
        return Logarithm(above, axiom("log_of_exp", *term.arguments))
    if term.operator == "range_product":
        return _over_a_range(context, term)
    if term.operator == "multiply":
        found = _of_product(context, term, [(factor, 1) for factor in term.arguments])
    elif count:
        found = _of_product(context, term, [(term.arguments[0], count)])
    if found:
        return found
    links, goal = context.structured.links, greater(term, 0)
    add_needed_instances(context, [term], Reach.BETWEEN)
    if not (step := context.side_condition(links.tidy(goal))):
        return None
    return Logarithm(links.alike(goal, step), combine(equal(log(term), log(term))))


def _of_product(context: Context, term: Term, pairs: list[tuple[Term, int]]) -> Logarithm | None:
    parts = []
    for factor, count in pairs:
        if not (own := logarithm(context, factor)):
            return None
        parts.append((own, count))
    law = axiom("log_product", *flattened(pairs), using=[own.positive for own, _ in parts])
    value = total(own.value if count == 1 else count * own.value for own, count in parts)
    summed = combine(equal(log(term), value), law, *((x.law, number(count)) for x, count in parts))
    signs = [x.positive if count > 0 else _inverted(x.positive) for x, count in parts]
    powers = [
        sign for sign, (_, count) in zip(signs, parts, strict=True) for _ in range(abs(count))
    ]
    return Logarithm(restate(greater(term, 0), multiplied(powers)), summed)


def _inverted(positive: Step) -> Step:
    x = positive.difference
    return reciprocal_sign(x, positive, axiom("reciprocal", x, using=[nonzero(positive)]))


def _over_a_range(context: Context, whole: Term) -> Logarithm | None:
    body, *limits = whole.arguments
    inner, index = ranges.opened_bare(context, *limits)
    if not (own := logarithm(inner, instantiate(body, index))):
        return None
    signs = for_each_index(index, limits, own.positive)
    same = axiom("product_by_logarithms", whole, using=[signs])
    power = same.formula.arguments[1]
    summed = added_up(index, limits, own.law)
    links = (
        axiom("congruence", log(whole), log(power), using=[same]),
        axiom("log_of_exp", *power.arguments),
    )
    positive = combine(greater(whole, 0), same, axiom("function_range", power))
    return Logarithm(positive, chained(log(whole), summed.formula.arguments[1], *links, summed))
