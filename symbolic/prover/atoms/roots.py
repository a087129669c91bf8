"""Roots, written through simpler ones or through those already met."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations, islice
from typing import TYPE_CHECKING, Any

from flint import fmpq

from ...kernel.terms import ZERO, Term, at_least, equal, greater, make, number, product
from ..base.polynomials import Factors, Polynomial, expanded, root_degree
from ..base.steps import Step, axiom, root_sign
from ..base.values import cached_subterms, nearest_fraction
from ..scalar import factor_signs
from ..scalar.termwise_signs import UNKNOWN

if TYPE_CHECKING:
    from ..context import Context


MOST_COMPARED = 8


def factored(context: Context, term: Term) -> tuple[Any, Factors]:
    """The term as a constant times irreducible factors, with powers of either sign."""
    numerator, denominator, _, _ = context.system.rules.reduce(context.ring.of(term))
    constant, factors = context.ring.factor(numerator)
    return constant, [*factors, *((factor, -power) for factor, power in denominator.items())]


def primes(value: Any) -> list[tuple[Term, int]]:
    def split(whole: Any) -> Any:
        return whole.factor() if whole.bit_length() < 100 else whole.factor_smooth(12)

    sides = ((abs(value.p), 1), (value.q, -1))
    return [(number(p), side * int(n)) for whole, side in sides for p, n in split(whole)]


def add_facts(context: Context, term: Term, nonnegative: Step) -> bool:
    """Whether the root is finished with, or a sign that is learnt later might still split it."""
    base, degree, ring = term.arguments[0], root_degree(term), context.ring
    split, whole = _split(context, term)
    for simpler in [*islice(_through_known_roots(context, term), 2), split]:
        if ring.of(simpler) != ring.of(term):
            needed = make("and", at_least(simpler, 0), equal(simpler**degree, base))
            if step := context.side_condition(needed):
                unique = axiom("root_unique", base, number(degree), simpler, using=[step])
                context.define(unique, term)
                return True
    law = axiom("root", base, number(degree), using=[nonnegative])
    if positive := context.lookup(greater(base, 0)):
        context.system.add(root_sign(term, degree, law, positive))
    context.define(law, term)
    if degree == 2 and term not in context.roots:
        context.roots.append(term)
    return whole and ring.of(split) == ring.of(term)


def _through_known_roots(context: Context, term: Term) -> Iterator[Term]:
    """Products of known roots and signed atoms that equal this root at the sample points.

    Roots in a denominator have no normal form, so such a relation is guessed and then proved.
    """
    ring, samples = context.ring, context.samples
    known = [root for root in context.roots if root is not term][-MOST_COMPARED:]
    if not known:
        return
    inside = cached_subterms(term)
    signed = [t for t in inside if t.operator == "variable" and context.system.sign(ring.of(t))[1]]
    own, *others = samples.magnitudes([term, *known, *signed[:3]])
    pool = [
        (each**side, [x**side for x in row])
        for each, row in zip([*known, *signed], others, strict=False)
        for side in (1, -1)
    ]
    for group in (g for count in (1, 2, 3) for g in combinations(pool, count)) if own else ():
        ratios = [x / math.prod(row[i] for _, row in group) for i, x in enumerate(own)]
        scale = nearest_fraction(ratios[0], 100)
        if all(abs(ratio - float(scale)) < 1e-11 * ratio for ratio in ratios):
            factors = [each for each, _ in group]
            yield product([number(scale), *factors])


def _split(context: Context, term: Term) -> tuple[Term, bool]:
    """Take out whole powers, and split over the factors whose signs are known, if those are all."""
    degree, ring = root_degree(term), context.ring
    constant, factors = factored(context, term.arguments[0])
    pairs = primes(constant) if constant else [(ZERO, degree)]
    rest: Factors = []
    side = -1 if constant < 0 else 1
    rules = context.system.rules.by_atom
    nested = any(a in rules and ring.inside(a) for factor, _ in factors for a in factor.degrees)
    for factor, power in factors:
        comes_out = power % degree == 0
        own, step = UNKNOWN
        if comes_out or not nested:
            own, step = factor_signs.sign_of(
                context.system, factor, strict=False, degree=2 * comes_out
            )
        piece = ring.term(factor.scaled(own or 1))
        if step:
            pairs.append((piece, power))
            side *= own ** abs(power)
        elif comes_out and degree % 2 == 0:
            pairs.append((make("if", at_least(piece, 0), piece, -piece), power))
        else:
            rest.append((factor, power))
    if rest:
        above: Polynomial = expanded([pair for pair in rest if pair[1] > 0]).scaled(side)
        below = ring.factor_terms(pair for pair in rest if pair[1] < 0)
        pairs.append((product([ring.term(above), *below]), 1))
    exponent = number(fmpq(1, degree))
    pieces = (
        piece ** (power // degree) if power % degree == 0 else (piece**exponent) ** power
        for piece, power in pairs
    )
    return product(pieces), not rest or nested or sum(abs(power) for _, power in rest) == 1
