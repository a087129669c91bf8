"""Whole numbers: which terms are, and the gaps between them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from ...kernel.terms import Term, greater, make, number, product, total
from ..base.polynomials import Polynomial, divided
from ..base.steps import Step, axiom, combine, evaluated, restate

if TYPE_CHECKING:
    from ..context import Context


def is_integer(context: Context, term: Term) -> Step | None:
    """If the term is a polynomial with whole coefficients in terms known to be integers."""
    ring = context.ring
    if step := _polynomial(context, ring.of(term), context.integers):
        return restate(make("integer", term), step)
    context.introduce(term)
    value = context.system.rules.reduce(ring.of(term))
    if not value.link or value.denominator:
        return None
    step = _polynomial(context, value.numerator, context.integers)
    return step and axiom(
        "congruence", step.formula, make("integer", term), using=[step, value.link]
    )


def _closed(operator: str, steps: list[Step]) -> Step:
    terms = [step.formula.arguments[0] for step in steps]
    whole = total(terms) if operator == "add" else product(terms)
    if len(steps) > 1:
        return axiom("integer_closed", whole, using=steps)
    return steps[0] if steps else evaluated(make("integer", whole))


def _polynomial(context: Context, polynomial: Polynomial, known: list[Step]) -> Step | None:
    """Divide by each known integer in turn: p = q·k + r is an integer if q and r are."""
    if not polynomial.degrees:
        whole = polynomial.constant.q == 1
        return evaluated(make("integer", number(polynomial.constant))) if whole else None
    for index, step in enumerate(known):
        divisor = context.ring.of(step.formula.arguments[0])
        if not divisor.degrees or not set(divisor.degrees) <= set(polynomial.degrees):
            continue
        context.ring.budget.spend(10)
        quotient, remainder = divided(polynomial, divisor)
        multiple = _polynomial(context, quotient, known[index:]) if quotient else None
        rest = multiple and _polynomial(context, remainder, known[index + 1 :])
        if multiple and rest:
            return _closed("add", [_closed("multiply", [multiple, step]), rest])
    return None


def tightened(context: Context, step: Step) -> list[Step]:
    """3n > 1 gives n ≥ 1. An equation counts as two inequalities."""
    ring, kind = context.ring, step.formula.operator
    polynomial = ring.of(step.formula)
    moving = polynomial - Polynomial.of(times=polynomial.constant)
    if not context.integers or not moving or kind == "unequal":
        return []
    found = []
    for side in (1, -1) if kind == "equal" else (1,):
        scale = side / abs(moving.content())
        bound = -polynomial.constant * scale
        if kind != "greater" and bound.q == 1:
            continue
        gap = moving.scaled(scale) - Polynomial.of(times=fmpq(bound.floor()))
        if whole := _polynomial(context, gap, context.integers):
            positive = combine(greater(ring.term(gap), 0), (step, number(scale)))
            found.append(axiom("integer_gap", ring.term(gap), using=[whole, positive]))
    return found
