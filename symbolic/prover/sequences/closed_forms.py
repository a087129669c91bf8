"""Arithmetic and geometric sums, whose closed forms an induction confirms."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq_poly

from ...kernel.scopes import each, instantiate
from ...kernel.terms import Term, equal, number, rebuild, replace, total, whole_number
from ..base.effort import Effort
from ..base.steps import Step
from ..context import Context
from . import ends
from .directly import Search, directly, in_form
from .induction import by_induction
from .instances import PROBE, Place, Reach, instance_at, patterns
from .limits import gap
from .rewriting import Form
from .summands import mentions

MOST_DEGREE = 8


def by_closed_forms(context: Context, goal: Term, search: Search) -> Step | None:
    links = context.structured.links
    wholes = [x for x in ends.binders(links.tidy(goal)) if x.operator == "series" and not x.shape]
    found = [step for whole in wholes if (step := _closed_form(context, whole))]
    if not found:
        return None
    context = context.copy()
    for step in found:
        context.add(links.tidied(step))
    return directly(context, goal, search.knowing(*(step.formula for step in found)))


def _closed_form(context: Context, whole: Term) -> Step | None:
    body, low, high = whole.arguments
    guess = _arithmetic(instantiate(body, PROBE)) or _geometric(context, instantiate(body, PROBE))
    if not guess or gap(context, high, low) in range(ends.MOST_PEELED):
        return None
    weight, partial = guess

    def claim(top: Term) -> Term:
        return equal(weight * rebuild(whole, [body, low, top]), partial(top) - partial(low - 1))

    def prove(inner: Context, goal: Term, *facts: Term) -> Step | None:
        return in_form(inner, goal, Search(Effort.ALGEBRA, facts, Reach.BETWEEN), Form.AS_TYPED)

    throughout = by_induction(
        context,
        each(claim, low - 1, high),
        prove,
        lambda inner, _, before, after: prove(inner, after, before),
    )
    return throughout and instance_at(context, throughout, high)


# A weight w and a function F, with w·term(k) = F(k) − F(k − 1).
Guess = tuple[Term, Callable[[Term], Term]]


def _arithmetic(term: Term) -> Guess | None:
    """Faulhaber's formula."""
    is_power = term.operator == "power" and term.arguments[0] is PROBE
    degree = 1 if term is PROBE else (whole_number(term.arguments[1]) or 0) if is_power else 0
    if not 0 < degree <= MOST_DEGREE:
        return None
    coefficients = fmpq_poly.bernoulli_poly(degree + 1).coeffs()
    return number(degree + 1), lambda k: total(
        number(value) * (k + 1) ** power for power, value in enumerate(coefficients) if value
    )


def _geometric(context: Context, term: Term) -> Guess | None:
    if not ends.is_symbolic_power(term) or mentions(term.arguments[0], PROBE):
        return None
    ratio, exponent = term.arguments
    for _, sign, _ in patterns(context, [Place((None, 0), exponent)]):
        shift = int(sign > 0)
        return sign * (ratio - 1), lambda k: replace(term, {PROBE: k + shift})  # noqa: B023
    return None
