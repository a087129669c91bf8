"""Facts in which only a reciprocal, a root or a linear equation rewrites anything.

The usual facts solve each equation for its simplest atom, so √(a² + bc) takes the place of b. That
suits an identity, but it hides the signs and the symmetry on which an inequality rests.
"""

from __future__ import annotations

from ..base.polynomials import Polynomial, Ring
from ..scalar.facts import ScalarFacts


class Definitions(ScalarFacts):
    """Any other equation waits in `equations`, until it is added with an atom that it defines."""

    def _preference(
        self, polynomial: Polynomial, atom: int, defines: int | None
    ) -> tuple[int, ...] | None:
        allowed = is_linear(self.ring, polynomial) if defines is None else atom == defines
        return super()._preference(polynomial, atom, defines) if allowed else None


def is_linear(ring: Ring, polynomial: Polynomial) -> bool:
    variables = (ring.atoms[atom].operator == "variable" for atom in polynomial.degrees)
    return polynomial.degree == 1 and all(variables)


def radicals(system: ScalarFacts, polynomial: Polynomial) -> dict[int, int]:
    """The atoms of a reduced polynomial of which a power is rewritten, each with that power."""
    rules = system.rules.by_atom
    return {a: rules[a].polynomial.degrees[a] for a in polynomial.degrees if a in rules}
