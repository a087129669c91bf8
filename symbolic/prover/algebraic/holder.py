"""A sum of roots on one side of an inequality, by Hölder's inequality.

For positive Tᵢ and weights pᵢ with the sum S,

    Σ Tᵢ ≥ R  if  Sⁿ⁺¹ ≥ Rⁿ·Σ pᵢⁿ⁺¹/Tᵢⁿ,    and    R ≥ Σ Tᵢ  if  Rⁿ ≥ Sⁿ⁻¹·Σ Tᵢⁿ/pᵢⁿ⁻¹.

Both are sums of tangent lines of a power, each taken where Tᵢ is its share R·pᵢ/S of the bound.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from math import lcm
from typing import TYPE_CHECKING

from ...kernel.terms import ONE, Term, at_least, greater, make, number, subterms, total, unequal
from ..base.polynomials import Polynomial
from ..base.steps import (
    Step,
    Summand,
    all_proved,
    axiom,
    combine,
    multiplied,
    nonzero,
    reciprocal_sign,
    restate,
    squared,
    without_factor,
)
from .weights import Sum, likely_weights

if TYPE_CHECKING:
    from .search import Search

MOST_ROOTS = 8
MOST_ORDER = 4
MOST_TRIES = 4


def _order(term: Term) -> int:
    """The power that frees a product of its roots."""
    exponents = (each.arguments[1] for each in subterms(term) if each.operator == "power")
    return lcm(*(int(each.data.q) for each in exponents if each.operator == "number"))


def prove(search: Search, goal: Term) -> Step | None:
    if goal.operator not in ("greater", "greater_equal"):
        return None
    ring, polynomial = search.ring, search.ring.of(goal)
    roots = [a for a in polynomial.degrees if ring.inside(a) and _order(ring.atoms[a]) > 1]
    groups = polynomial.split_by(roots)
    groups = [group for group in groups if any(atom in roots for atom in group.degrees)]
    for side in (1, -1) if 2 <= len(groups) <= MOST_ROOTS else ():
        signed = (group.scaled(side) for group in groups)
        own = [each for each in signed if search.by_factors(ring.relation("greater_equal", each))]
        if len(own) < max(2, len(groups) - 1):
            continue
        terms = [ring.term(each) for each in own]
        bound = ring.term(sum(own, Polynomial()) - polynomial.scaled(side))
        factors = [ring.term(_without(each, roots)) for each in own]
        claim = Sum(terms, factors, bound, lcm(*map(_order, terms)), side > 0)
        if claim.order > MOST_ORDER or not (positive := search.by_factors(greater(bound, 0))):
            continue
        for weights in islice(likely_weights(ring, search.stated, claim), MOST_TRIES):
            with ring.budget.share(0.7):
                if step := _with_weights(search.copy(), goal, claim, weights, positive):
                    return step
    return None


def _without(polynomial: Polynomial, roots: Sequence[int]) -> Polynomial:
    pairs = polynomial.terms.items()
    return Polynomial((tuple(a for a in monomial if a not in roots), c) for monomial, c in pairs)


def _tangent(x: Step, at: Step, n: int) -> Step:
    """xⁿ ≥ n·x·aⁿ⁻¹ − (n − 1)·aⁿ, for non-negative x and a."""
    products = [multiplied([at] * k + [x] * (n - 2 - k)) for k in range(n - 1)]
    whole = total(number(k + 1) * each.difference for k, each in enumerate(products))
    summands = [(each, number(k + 1)) for k, each in enumerate(products)]
    cofactor = combine(at_least(whole, 0), *summands)
    return multiplied([squared(x.difference - at.difference), cofactor])


def _with_weights(
    search: Search, goal: Term, claim: Sum, weights: Sequence[Term], bound: Step
) -> Step | None:
    n, is_large = claim.order, claim.is_large
    relation = greater if is_large else at_least
    sizes = all_proved(search.prove, (relation(term, 0) for term in claim.terms))
    shares = all_proved(search.prove, (greater(weight, 0) for weight in weights))
    if not sizes or not shares:
        return None
    whole = combine(greater(total(weights), 0), *shares)
    # Each tangent is divided by a power of the term, or of its weight.
    power = n if is_large else n - 1
    summands: list[Summand] = []
    quotients = []
    for size, share in zip(sizes, shares, strict=True):
        top, bottom = (share, size) if is_large else (size, share)
        outer, inner = (bound, whole) if is_large else (whole, bound)
        divisor, inverse = bottom.difference, bottom.difference**-1
        law = axiom("reciprocal", divisor, using=[restate(unequal(divisor, 0), nonzero(bottom))])
        sign = reciprocal_sign(divisor, bottom, law)
        x, at = multiplied([outer, top]), multiplied([inner, bottom])
        line = inner.difference**power * ((power + 1) * x.difference - power * at.difference)
        series = total([ONE, *((divisor * inverse) ** k for k in range(1, power))])
        summands += [
            multiplied([_tangent(x, at, power + 1), *[sign] * power]),
            (law, line * series),
        ]
        quotients.append(top.difference ** (power + 1) * inverse**power)
    gap = inner.difference ** (power + 1) - outer.difference**power * total(quotients)
    wanted = make(goal.operator, gap, number(0))
    search.define(wanted)
    if not (rest := search.by_factors(wanted)):
        return None
    factor = multiplied([combine(greater(number(n), 0)), whole, *[inner] * power])
    zero_form = make(goal.operator, goal.arguments[0] - goal.arguments[1], number(0))
    product = make(goal.operator, factor.difference * zero_form.arguments[0], number(0))
    scaled = combine(product, *summands, multiplied([outer, rest]))
    return restate(goal, without_factor(zero_form, factor, scaled))
