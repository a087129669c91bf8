"""Inequalities of degree two, by completing the squares."""

from __future__ import annotations

from ...kernel.terms import Term, number
from ..base.polynomials import Polynomial, Ring
from ..base.steps import Step, Summand, combine, squared


def by_completing_squares(ring: Ring, relation: Term) -> Step | None:
    """It takes each atom for any number. If they are variables, it fails only on what is false."""
    rest = ring.of(relation)
    if rest.degree > 2:
        return None
    squares: list[Summand] = []
    while atom := next(iter(rest.degrees.items()), None):
        weight = rest.terms.get((atom[0], atom[0]), 0)
        if weight <= 0:
            return None
        base = Polynomial.of(atom[0]) + rest.coefficient(atom[0], 1).scaled(1 / (2 * weight))
        squares.append((squared(ring.term(base)), number(weight)))
        rest -= (base * base).scaled(weight)
    holds = rest.constant > 0 if relation.operator == "greater" else rest.constant >= 0
    return combine(relation, *squares) if holds else None
