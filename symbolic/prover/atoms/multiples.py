"""The arguments of exponentials and sines as whole multiples of a few common units."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flint import fmpq

from ...kernel.terms import Term, product
from ..base.polynomials import MOST_MULTIPLE, UNIT, Monomial, Polynomial, divided, expanded

if TYPE_CHECKING:
    from ..context import Context

Direction = tuple[
    str, Monomial, Polynomial
]  # A family of functions, and a monomial over a divisor.
_INVERSES = {"exp": ("log",), "angle": ("asin", "atan")}


def multiples(context: Context, family: str, argument: Term) -> list[tuple[Term, int]]:
    """Units u and integers n with argument = Σ n·u."""
    ring = context.ring
    numerator, below, _, _ = context.system.rules.reduce(ring.of(argument))
    denominator = expanded(list(below.items()))
    whole, rest = divided(numerator, denominator) if below else (numerator, Polynomial())
    reciprocal = ring.factor_terms((factor, -power) for factor, power in below.items())
    pairs = []
    for part, divisor, over in ((whole, UNIT, []), (rest, denominator, reciprocal)):
        for monomial, value in sorted(part.terms.items()):
            unit = _unit(context, (family, monomial, divisor), value)
            pairs.append(
                (product([*ring.monomial_factors(monomial, unit), *over]), int((value / unit).p))
            )
    return pairs


def _unit(context: Context, direction: Direction, value: Any) -> Any:
    family, monomial, _ = direction
    atoms = [context.ring.atoms[atom] for atom in monomial]
    inverse = len(atoms) == 1 and atoms[0].operator in _INVERSES[family]
    units = context.units.get(direction, (fmpq(1),) if inverse else ())
    for index, unit in enumerate(units):
        common = unit.gcd(value)
        if max(unit, abs(value)) <= MOST_MULTIPLE * common:
            context.units[direction] = (*units[:index], common, *units[index + 1 :])
            if common != unit:
                context.reconsider(("exp",) if family == "exp" else ("sin", "cos"))
            return common
    context.units[direction] = (*units, abs(value))
    return abs(value)
