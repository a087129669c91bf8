"""Arithmetic and geometric sums, whose closed forms an induction confirms."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq_poly

from ...kernel.scopes import instantiate
from ...kernel.terms import Term, equal, number, rebuild, replace, total
from ..base.steps import Step
from ..context import Context
from . import ends
from .directly import Search, directly, evident_by_induction
from .instances import PROBE, Place, patterns
from .limits import gap
from .summands import mentions

MOST_DEGREE = 8


def by_closed_forms(context: Context, goal: Term, search: Search) -> Step | None:
    links = context.structured.links
    wholes = [
        x for x in ends.binders(goal, links.tidy(goal)) if x.operator == "series" and not x.shape
    ]
    wholes = list({context.ring.of(whole): whole for whole in wholes}.values())
    found = [step for whole in wholes if (step := _closed_form(context, whole))]
    if not found:
        return None
    context = context.copy()
    for step in found:
        context.add(links.tidied(step))
    return directly(context, goal, search.knowing(*(step.formula for step in found)))


def _closed_form(context: Context, whole: Term) -> Step | None:
    body, low, high = whole.arguments
    term = instantiate(body, PROBE)
    guess = _arithmetic(context, term) or _geometric(context, term)
    if not guess or gap(context, high, low) in range(ends.MOST_PEELED):
        return None
    weight, partial = guess

    def claim(top: Term) -> Term:
        return equal(weight * rebuild(whole, [body, low, top]), partial(top) - partial(low - 1))

    return evident_by_induction(context, claim, low - 1, high)


# A weight w and a function F, with w·term(k) = F(k) − F(k − 1).
Guess = tuple[Term, Callable[[Term], Term]]


def _arithmetic(context: Context, term: Term) -> Guess | None:
    """Faulhaber's formula."""
    degree = context.ring.of(term).degree
    if not 0 < degree <= MOST_DEGREE or context.ring.of(term) != context.ring.of(PROBE**degree):
        return None
    coefficients = fmpq_poly.bernoulli_poly(degree + 1).coeffs()
    return number(degree + 1), lambda k: total(
        number(value) * (k + 1) ** power for power, value in enumerate(coefficients) if value
    )


def _geometric(context: Context, term: Term) -> Guess | None:
    """For r^(c ± k), and for k·r^(c + k)."""
    factors = term.arguments if term.operator == "multiply" else (term,)
    power, *others = sorted(factors, key=lambda factor: factor is PROBE)
    if not ends.is_symbolic_power(power) or mentions(power.arguments[0], PROBE):
        return None
    ratio, exponent = power.arguments
    sign = next((sign for _, sign, _ in patterns(context, [Place((None, 0), exponent)])), 0)

    def highest(k: Term) -> Term:
        return replace(power, {PROBE: k + 1 if sign > 0 else k})

    if sign > 0 and others == [PROBE]:
        return (ratio - 1) ** 2, lambda k: highest(k) * (k * (ratio - 1) - 1)
    return (sign * (ratio - 1), highest) if sign and not others else None
