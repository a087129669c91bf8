"""The order of indices: i ≤ j + c, by a chain of known inequalities of the same form."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...kernel.terms import Term
from ..base.polynomials import Polynomial
from ..base.steps import Step, combine

if TYPE_CHECKING:
    from .facts import ScalarFacts

MOST_LINKS = 5
Ends = tuple[int | None, int | None]


def _ends(system: ScalarFacts, polynomial: Polynomial) -> Ends | None:
    """The variables i and j of i − j + c. Either may be missing."""
    found: dict[int, int] = {}
    for monomial, value in polynomial.terms.items():
        if monomial:
            is_plain = len(monomial) == 1 and system.ring.atoms[monomial[0]].operator == "variable"
            if not is_plain or abs(value) != 1 or int(value) in found:
                return None
            found[int(value)] = monomial[0]
    return found.get(1), found.get(-1)


def decide(system: ScalarFacts, goal: Term) -> tuple[Step | None, bool]:
    """A proof of a weak inequality, and whether another linear method might find one."""
    polynomial = system.ring.of(goal)
    if (ends := _ends(system, polynomial)) is None or system.rules.reducible(polynomial):
        return None, True
    links, is_open = [], False
    for known, step in system.inequalities.items():
        if own := _ends(system, known):
            links.append((*own, known.constant, step))
        elif known.degree == 1 and all(
            system.ring.atoms[atom].operator in ("variable", "floor") for atom in known.degrees
        ):
            is_open = True
    system.ring.budget.spend(2 + len(links) // 4)
    best: dict[int | None, tuple[Any, list[Step]]] = {ends[0]: (0, [])}
    for _ in range(MOST_LINKS):
        for high, low, slack, step in links:
            if high in best and (low not in best or best[high][0] + slack < best[low][0]):
                best[low] = best[high][0] + slack, [*best[high][1], step]
    if ends[1] in best and best[ends[1]][0] <= polynomial.constant:
        return combine(goal, *best[ends[1]][1]), False
    return None, is_open
