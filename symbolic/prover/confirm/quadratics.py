"""Inequalities of degree two, and bounds on a square root."""

from __future__ import annotations

from ...kernel.logic import negate
from ...kernel.terms import FALSE, HALF, ONE, Term, at_least, make, number
from ..base.polynomials import Polynomial, Ring
from ..base.steps import (
    Step,
    Summand,
    assume,
    axiom,
    by_contradiction,
    combine,
    multiplied,
    parts,
    squared,
)
from .written_out import Prove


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


def by_squaring(relation: Term, prove: Prove) -> Step | None:
    """An inequality with a square root, such as a norm, for a side: from that of the squares."""
    if relation.operator not in ("greater", "greater_equal"):
        return None
    squares: list[Term] = []
    laws: list[Summand] = []
    sign = None
    for side, factor in zip(relation.arguments, (ONE, -ONE), strict=True):
        is_root = side.operator == "power" and side.arguments[1] is HALF
        squares.append(side.arguments[0] if is_root else side**2)
        if is_root and (inside := prove(at_least(squares[-1], 0))):
            own, law = parts(axiom("root", squares[-1], number(2), using=[inside]))
            laws.append((law, factor))
            sign = own if factor is ONE else sign
        elif is_root:
            return None
    high, low = relation.arguments
    if not laws or not (sign := sign or prove(at_least(high, 0))):
        return None
    if not (between_squares := prove(make(relation.operator, *squares))):
        return None
    denial = assume(negate(relation))
    both = combine(make(denial.formula.operator, low + high, number(0)), denial, (sign, number(2)))
    absurdity = combine(FALSE, multiplied([denial, both]), between_squares, *laws)
    return by_contradiction(relation, absurdity)
