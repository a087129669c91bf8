"""Rewriting an atom through its arguments: equal arguments give equal values."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import Term, number, product, rebuild
from ..base.steps import Step, chained

if TYPE_CHECKING:
    from ..context import Context


def normalise_arguments(context: Context, term: Term) -> bool:
    """Equate the atom to the one with its arguments in normal form, and say if that is another."""
    normal = rebuild(term, [_normal_argument(context, argument) for argument in term.arguments])
    differs = context.ring.of(normal) != context.ring.of(term)
    if differs and (step := context.congruent(term, normal)):
        context.define(step, term)
    return differs


def _normal_argument(context: Context, argument: Term) -> Term:
    ring = context.ring
    numerator, denominator, _, _ = context.system.rules.reduce(ring.of(argument))
    below = ring.factor_terms((factor, -power) for factor, power in denominator.items())
    return product([ring.term(numerator), *below])


def flattened(pairs: list[tuple[Term, int]]) -> list[Term]:
    return [part for term, count in pairs for part in (term, number(count))]


def apply_law(context: Context, term: Term, law: Step) -> bool:
    """`law` rewrites a term whose arguments equal this one's."""
    old, new = law.formula.arguments
    if context.ring.of(new) == context.ring.of(term):
        return True
    same = context.congruent(term, old)
    if same:
        context.define(chained(term, new, same, law), term)
    return bool(same)
