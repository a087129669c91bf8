"""A polynomial as a sum of squares, each times a known non-negative fact."""

from __future__ import annotations

from itertools import combinations, combinations_with_replacement
from math import comb
from typing import Any

from ...kernel.logic import negate
from ...kernel.terms import Term, equal, number, total
from ..base.polynomials import Polynomial
from ..base.steps import (
    Step,
    Summand,
    assume,
    by_contradiction,
    combine,
    is_strict,
    multiplied,
    squared,
)
from ..scalar import products_of_facts
from ..scalar.facts import ScalarFacts
from ..solvers.semidefinite import decompose

MOST_BASIS = 130
MOST_FACTS = 6


def prove(system: ScalarFacts, goal: Term) -> Step | None:
    """Write the polynomial as squares times known facts, by a semidefinite program."""
    ring = system.ring
    target = ring.of(goal)
    facts = [
        step
        for step in products_of_facts.related(system, target)
        if step.formula.operator != "equal"
    ]
    facts = [s for s in facts if set(ring.of(s.formula).degrees) <= set(target.degrees)][
        :MOST_FACTS
    ]
    groups = [group for count in range(4) for group in combinations(facts, count)]
    curved = target.degree > 1 or any(atom in system.rules.by_atom for atom in target.degrees)
    if not curved or any(
        not ring.inside(atom) and atom not in system.rules.by_atom for atom in target.degrees
    ):
        return None
    attempts = [(0, groups[:1]), (0, groups), (1, groups)]
    for degree, weights in attempts if facts else attempts[:1]:
        if step := _search(system, goal, [multiplied(g) for g in weights], target.degree + degree):
            return step
    return None


def _search(system: ScalarFacts, goal: Term, weights: list[Step], degree: int) -> Step | None:
    ring = system.ring
    target = ring.of(goal)
    atoms = list(target.degrees)
    used, bases, blocks = [], [], []
    for weight in weights:
        factor = ring.of(weight.formula)
        half = (degree - factor.degree) // 2
        if half < 0 or comb(len(atoms) + half, half) > MOST_BASIS:
            continue
        monomials = (m for n in range(half + 1) for m in combinations_with_replacement(atoms, n))
        basis = [
            Polynomial.of(*monomial)
            for monomial in monomials
            if all(2 * monomial.count(atom) <= target.degrees[atom] + 1 for atom in monomial)
        ]
        block: dict[tuple[int, int], Any] = {}
        ring.budget.spend(len(basis) ** 2)
        for i, j in combinations_with_replacement(range(len(basis)), 2):
            entry = factor * basis[i] * basis[j]
            reduced = system.rules.reduce(entry)
            block[i, j] = (entry if reduced.denominator else reduced.numerator).terms
        used.append(weight)
        bases.append(basis)
        blocks.append(block)
    found = decompose(dict(target.terms.items()), blocks, ring.budget)
    if not found:
        return None
    pieces = []
    for index, weight, combination in found:
        base = sum(
            (bases[index][i].scaled(value) for i, value in combination.items()), Polynomial()
        )
        constant = combine(ring.relation("greater", base * base)) if not base.degrees else None
        pieces.append(
            (multiplied([used[index], constant or squared(ring.term(base))]), weight, base)
        )
    summands: list[Summand] = [(step, number(weight)) for step, weight, _ in pieces]
    whole = total(number(weight) * step.difference for step, weight, _ in pieces)
    if not (same := system.vanishes(equal(goal.arguments[0], whole))):
        return None
    if goal.operator == "greater_equal" or any(is_strict(step) for step, _, _ in pieces):
        return combine(goal, same, *summands)
    # If the sum is not positive then each square is zero, which may be impossible.
    denial = system.assuming(negate(goal))
    for index, (step, weight, _) in enumerate(pieces):
        others = [
            (other, number(w / weight)) for k, (other, w, _) in enumerate(pieces) if k != index
        ]
        scale = number(1 / weight)
        bound = ring.relation("greater_equal", -ring.of(step.formula))
        denial.add(combine(bound, (assume(negate(goal)), scale), (same, scale), *others))
    absurdity = products_of_facts.contradiction(denial, None, 1)
    return by_contradiction(goal, absurdity) if absurdity else None
