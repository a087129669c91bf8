"""Eliminating the matrices that hypotheses define, such as k in k = A⁺c.

Completion shortens words, so it would write k for A⁺c, and then has to rediscover for k all that
it knows of A⁺.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import ONE, Term, equal, subterms
from ..base.steps import Step, combine

if TYPE_CHECKING:
    from ..context import Context


def _stated(context: Context) -> list[Step]:
    """Equations X = …, of which none leads back to its own X."""
    knowledge = context.matrices
    found: dict[Term, Step] = {}
    below: dict[Term, set[Term]] = {}
    for fact in knowledge.facts:
        if fact.formula.operator != "equal" or fact.formula not in knowledge.stated:
            continue
        for side, (name, value) in (
            (ONE, fact.formula.arguments),
            (-ONE, fact.formula.arguments[::-1]),
        ):
            if name.operator != "matrix_variable" or name in found or knowledge.is_replaced(name):
                continue
            inside = set(subterms(value))
            while more := {x for each in inside & below.keys() for x in below[each]} - inside:
                inside |= more
            if name not in inside:
                found[name], below[name] = combine(equal(name, value), (fact, side)), inside
                break
    return list(found.values())


def eliminated(context: Context) -> Context:
    """A copy, in which each defined matrix is rewritten to its definition."""
    context = context.copy()
    for step in _stated(context):
        context.matrices.replace_letter(step)
    return context
