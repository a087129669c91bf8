"""Guesses at the constant rate in E′ = ME or E′ ≥ cE, from the terms that E and E′ share."""

from __future__ import annotations

from collections.abc import Iterator

from ...kernel.derivatives import differentiate
from ...kernel.normal_form import Expansion, Monomial
from ...kernel.terms import ZERO, Term, replace
from ..base.polynomials import Polynomial, Ring, divided
from ..matrix.equations import matrix_term
from ..structured.arguments import reduced
from .equations import TIME, moves
from .intervals import Interval

MOST_RATES = 4


def slope_of(interval: Interval, quantity: Term) -> Expansion:
    """E′ along the flow, as simple as the known equations between matrices make it."""
    context = interval.context
    slope = replace(interval.along(differentiate(quantity, TIME)), interval.bounds)
    slope = context.structured.links.tidy(slope)
    if slope.shape:
        context.matrices.introduce(slope)
        context.settle()
        slope = reduced(context.matrices.rewriter, slope)
    return context.ring.algebra.expand(slope)


def _by_moving_part(ring: Ring, terms: Expansion) -> dict[Monomial, Polynomial]:
    """The constant coefficient of each product of moving scalars and a word."""
    grouped: dict[Monomial, Polynomial] = {}
    for (scalars, word), value in terms.items():
        moving = tuple(atom for atom in scalars if moves(ring.atoms[atom]))
        constant = Polynomial.of(*(atom for atom in scalars if atom not in moving), times=value)
        grouped[moving, word] = grouped.get((moving, word), Polynomial()) + constant
    return grouped


def coefficient(ring: Ring, terms: Expansion, path: Monomial) -> Expansion:
    """The constant M, for which M·path makes up the terms that end in this atom or letter."""
    found: Expansion = {}
    for (scalars, word), value in terms.items():
        if path[1] and word[-1:] == path[1]:
            rest = scalars, word[:-1]
        elif not path[1] and scalars.count(path[0][0]) == 1:
            rest = tuple(atom for atom in scalars if atom != path[0][0]), word
        else:
            continue
        if not any(moves(ring.atoms[x]) for x in (*rest[0], *(x >> 1 for x in rest[1]))):
            found[rest] = value
    return found


def as_a_rate(ring: Ring, terms: Expansion, like: Term) -> Term:
    """A scalar, unless it takes a matrix."""
    is_matrix = any(word for _, word in terms)
    return matrix_term(ring, terms, (like.rows, like.rows) if is_matrix else None)


def rates(interval: Interval, quantity: Term) -> list[Term]:
    ring = interval.context.ring
    own = ring.algebra.expand(interval.context.structured.links.tidy(quantity))
    slope = slope_of(interval, quantity)
    found = [*_scalar_rates(ring, own, slope), ZERO] if slope else [ZERO]
    for (scalars, word), value in own.items():
        if not scalars and len(word) == 1 and moves(ring.algebra.letter(word[0])):
            terms = {x: each / value for x, each in coefficient(ring, slope, ((), word)).items()}
            found.insert(0, as_a_rate(ring, terms, quantity))
    return list(dict.fromkeys(found))[-MOST_RATES:]


def _scalar_rates(ring: Ring, own: Expansion, slope: Expansion) -> Iterator[Term]:
    slopes = _by_moving_part(ring, slope)
    for part, below in _by_moving_part(ring, own).items():
        if part in slopes and part != ((), ()):
            above = slopes[part]
            if not below.degrees:
                yield ring.term(above.scaled(1 / below.constant))
            elif not (division := divided(above, below))[1]:
                yield ring.term(division[0])
