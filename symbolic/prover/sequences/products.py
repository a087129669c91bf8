"""Products over a range: their signs, and their form as an exponential."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...kernel.scopes import each
from ...kernel.terms import Term, at_least, greater, make, rebuild
from ..base.steps import Step, assume, axiom, combine, multiplied
from ..structured import ranges
from .ends import binders, law
from .induction import by_induction
from .instances import Reach, add_needed_instances, instance_at

if TYPE_CHECKING:
    from ..context import Context


def _products(terms: Sequence[Term]) -> list[Term]:
    return [whole for whole in binders(*terms) if whole.operator == "range_product"]


def _of_factors(context: Context, whole: Term, relation: str) -> Step | None:
    """That each factor is positive, or that none is negative."""

    def sign(inner: Context, goal: Term) -> Step | None:
        add_needed_instances(inner, [goal], Reach.BETWEEN)
        links = inner.structured.links
        step = inner.side_condition(links.tidy(goal))
        return step and links.alike(goal, step)

    body, *ends = whole.arguments
    signed = greater(body, 0) if relation == "greater" else at_least(body, 0)
    return ranges.for_each(context, make("each", signed, *ends), sign)


def as_exponentials(context: Context, terms: Sequence[Term]) -> list[Step]:
    signs = [(whole, _of_factors(context, whole, "greater")) for whole in _products(terms)]
    return [axiom("product_by_logarithms", whole, using=[sign]) for whole, sign in signs if sign]


def add_signs(context: Context, terms: Sequence[Term]) -> None:
    tidied = context.structured.links.tidied
    for whole in _products(terms):
        if context.samples.refute(at_least(whole, 0)):
            continue
        if positive := _of_factors(context, whole, "greater"):
            same = axiom("product_by_logarithms", whole, using=[positive])
            above = axiom("function_range", same.formula.arguments[1])
            context.add(tidied(combine(greater(whole, 0), same, above)))
        elif (signs := _of_factors(context, whole, "greater_equal")) and (
            step := _nonnegative(context, whole, signs)
        ):
            context.add(tidied(step))


def _nonnegative(context: Context, whole: Term, signs: Step) -> Step | None:
    body, low, high = whole.arguments

    def base(inner: Context, goal: Term) -> Step | None:
        empty = law(inner, "empty_range", goal.arguments[0])
        return empty and combine(goal, empty)

    def step(inner: Context, index: Term, before: Term, goal: Term) -> Step | None:
        last, sign = (
            law(inner, "last_term", goal.arguments[0]),
            instance_at(inner, signs, index + 1),
        )
        return last and sign and combine(goal, last, multiplied([assume(before), sign]))

    claim = each(lambda k: at_least(rebuild(whole, [body, low, k]), 0), low - 1, high)
    throughout = by_induction(context, claim, base, step)
    return throughout and instance_at(context, throughout, high)
