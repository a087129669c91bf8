"""Arithmetic on indices and limits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import Term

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


def is_of_a_measure(limit: Term) -> bool:
    return limit.operator == "variable" and limit.data.startswith("N[")
