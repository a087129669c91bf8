"""high ≥ low, from high ≥ 0 and highⁿ ≥ lowⁿ, where that power is free of a root."""

from __future__ import annotations

from collections.abc import Iterator
from math import gcd, lcm
from typing import TYPE_CHECKING

from ...kernel.logic import negate
from ...kernel.terms import FALSE, Term, make, total
from ..base.polynomials import Polynomial, expanded
from ..base.steps import Step, assume, by_contradiction, combine, is_strict, multiplied
from ..scalar.facts import ScalarFacts
from .constraints import layers, scales
from .definitions import radicals

if TYPE_CHECKING:
    from .search import Search

MOST_POWER = 6
MOST_TERMS = 3_000


def _halves(system: ScalarFacts, polynomial: Polynomial) -> Iterator[tuple[Polynomial, int]]:
    """One of two parts that sum to the polynomial, and the power that makes them alike."""
    roots = radicals(system, polynomial)
    groups = polynomial.split_by(roots)
    if len(groups) == 2:
        first, second = (next(iter(group.terms)) for group in groups)
        orders = (n // gcd(n, first.count(a) - second.count(a)) for a, n in roots.items())
        yield groups[0], lcm(*orders)
    elif roots:
        # The outermost root goes first, since its square brings in the others.
        outer = [a for a in roots if not any(system.rules.leads_to(b, a) for b in roots if b != a)]
        if roots[outer[-1]] == 2:
            yield polynomial.coefficient(outer[-1], 0), 2
    else:
        # Under a² + b² = 1, odd and even degrees can be made homogeneous once they are squared.
        found = layers(system.ring, polynomial)
        for scale in scales(system, polynomial):
            classes = sorted({degree % scale.degree for degree in found})
            if len(classes) == 2 and scale.fact.formula.operator == "equal":
                kept = (part for n, part in found.items() if n % scale.degree == classes[0])
                yield sum(kept, Polynomial()), scale.degree


def prove(search: Search, goal: Term) -> Step | None:
    ring, polynomial = search.ring, search.ring.of(goal)
    for half, power in list(_halves(search.system, polynomial)):
        if not half or power > MOST_POWER or len(polynomial.terms) > MOST_TERMS:
            continue
        with ring.budget.share(0.6 if search.system.equations else 1):
            if step := _by_halves(search, goal, [half, polynomial - half], power):
                return step
    return None


def _by_halves(search: Search, goal: Term, halves: list[Polynomial], power: int) -> Step | None:
    ring = search.ring
    signs = [search.by_factors(ring.relation("greater_equal", half)) for half in halves]
    for side in (0, 1):
        if not (sign := signs[side]):
            continue
        high, low = halves[side], -halves[1 - side]
        if other := signs[1 - side]:
            step = search.by_factors(ring.relation(goal.operator, high))
            if step:
                return combine(goal, step, other)
            continue
        ring.budget.spend(sum(len(half.terms) ** 2 for half in halves) * (power - 1) ** 2 // 8)
        gap = expanded([(high, power)]) - expanded([(low, power)])
        if step := search.by_factors(ring.relation(goal.operator, gap)):
            return _from_powers(goal, sign, ring.term(low), power, step)
    return None


def _from_powers(goal: Term, high: Step, low: Term, power: int, raised: Step) -> Step:
    """If low were the larger, lowⁿ − highⁿ would be their difference times a positive sum."""
    denial = assume(negate(goal))
    kind = "greater" if is_strict(denial) else "greater_equal"
    sign = combine(make(kind, low, goal.arguments[1]), denial, high)
    products = [multiplied([sign] * (power - 1 - k) + [high] * k) for k in range(power)]
    whole = make(kind, total(each.difference for each in products), goal.arguments[1])
    opposite = multiplied([denial, combine(whole, *products)])
    return by_contradiction(goal, combine(FALSE, opposite, raised))
