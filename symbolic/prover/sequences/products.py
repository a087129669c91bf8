"""Products over a range: their signs, and their form as an exponential."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...kernel.scopes import each
from ...kernel.terms import ONE, Term, at_least, equal, make, rebuild
from ...kernel.theories.elementary import exp, log
from ..base.steps import Step, assume, axiom, combine, multiplied
from ..structured import ranges
from .ends import binders, law
from .induction import by_induction
from .instances import Reach, add_needed_instances, instance_at
from .logarithms import logarithm

if TYPE_CHECKING:
    from ..context import Context


def _products(terms: Sequence[Term]) -> list[Term]:
    return [whole for whole in binders(*terms) if whole.operator == "range_product"]


def as_exponentials(context: Context, terms: Sequence[Term]) -> list[Step]:
    laws = []
    for whole in _products(terms):
        if own := logarithm(context, whole):
            power = exp(own.value)
            same = axiom("congruence", exp(log(whole)), power, using=[own.law])
            undone = axiom("exp_of_log", whole, using=[own.positive])
            laws.append(combine(equal(whole, power), same, (undone, -ONE)))
    return laws


def add_signs(context: Context, terms: Sequence[Term]) -> None:
    for whole in _products(terms):
        if not context.samples.refute(at_least(whole, 0)):
            own = logarithm(context, whole)
            if step := own.positive if own else _nonnegative(context, whole):
                context.add(context.structured.links.tidied(step))


def _sign_of_factor(context: Context, goal: Term) -> Step | None:
    add_needed_instances(context, [goal], Reach.BETWEEN)
    links = context.structured.links
    step = context.side_condition(links.tidy(goal))
    return step and links.alike(goal, step)


def _nonnegative(context: Context, whole: Term) -> Step | None:
    body, low, high = whole.arguments
    signs = ranges.for_each(context, make("each", at_least(body, 0), low, high), _sign_of_factor)
    if not signs:
        return None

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
