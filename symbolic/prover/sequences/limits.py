"""Arithmetic on indices and limits. It is asked for often, so the plain cases come first."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from ...kernel.terms import Term, conjuncts
from ..base.steps import Step, combine, restate

if TYPE_CHECKING:
    from ..context import Context


def plain(context: Context, index: Term) -> Term:
    """Multiplied out, so that t + 1 − 1 is t."""
    return context.ring.term(context.ring.of(index))


def gap(context: Context, high: Term, low: Term) -> int | None:
    """high − low, if that is a literal integer."""
    ring = context.ring
    value = context.system.rules.reduce(ring.of(high) - ring.of(low))
    is_literal = not value.numerator.degrees and not value.denominator
    constant = value.numerator.constant
    return int(constant.p) if is_literal and constant.q == 1 else None


def shown(context: Context, *formulas: Term) -> list[Step] | None:
    """Proofs that indices are whole and in order."""
    proofs = []
    parts = [part for formula in formulas for part in conjuncts(formula)]
    for part in sorted(parts, key=lambda part: part.operator == "integer"):
        is_order = part.operator in ("greater", "greater_equal")
        if not (step := _in_order(context, part) if is_order else context.side_condition(part, 1)):
            return None
        proofs.append(step)
    return proofs


def _in_order(context: Context, formula: Term) -> Step | None:
    if context.absurdity:
        return restate(formula, context.absurdity)
    polynomial, is_strict = context.ring.of(formula), formula.operator == "greater"

    def is_enough(slack: fmpq) -> bool:
        return bool(slack > 0 if is_strict else slack >= 0)

    if not polynomial.degrees:
        return combine(formula) if is_enough(polynomial.constant) else None
    for known, step in context.system.inequalities.items():
        if known.degrees == polynomial.degrees:
            rest = polynomial - known
            if not rest.degrees and is_enough(rest.constant):
                return combine(formula, step)
    return None if context.samples.refute(formula) else context.side_condition(formula, 1)
