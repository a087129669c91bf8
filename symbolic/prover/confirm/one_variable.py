"""A polynomial in one variable with no real root, as a sum of squares made from its other roots."""

from __future__ import annotations

from typing import Any

from flint import acb_poly, ctx, fmpq, fmpq_poly

from ...kernel.terms import number
from ..base.polynomials import Polynomial, Ring
from ..base.steps import Step, combine, squared

_MARGINS = [fmpq(1, 16) ** power for power in range(1, 12)]
_BITS = 96
_MOST_DEGREE = 40


def is_positive(ring: Ring, polynomial: Polynomial) -> Step | None:
    """Less a margin, it is |q|² for a complex q. The margin absorbs the rounding of q."""
    if len(polynomial.degrees) != 1 or polynomial.degree % 2 or polynomial.degree > _MOST_DEGREE:
        return None
    (atom,), half = polynomial.degrees, polynomial.degree // 2
    whole = fmpq_poly([polynomial.terms.get((atom,) * k, 0) for k in range(2 * half + 1)])
    for margin in _MARGINS:
        ring.budget.spend(5 * half**2)
        if squares := _as_squares(whole, whole - margin * fmpq_poly([1, 0] * half + [1])):
            bases = (
                Polynomial(((atom,) * k, c) for k, c in enumerate(x.coeffs())) for x, _ in squares
            )
            weights = (number(weight) for _, weight in squares)
            summands = zip((squared(ring.term(base)) for base in bases), weights, strict=True)
            return combine(ring.relation("greater", polynomial), *summands)
    return None


def _as_squares(whole: Any, lowered: Any) -> list[tuple[Any, Any]]:
    """Bases and weights, which leave a positive constant."""
    with ctx.workprec(2 * _BITS):
        roots = [x for x, count in lowered.complex_roots() for _ in range(count) if x.imag > 0]
        if 2 * len(roots) != whole.degree() or lowered.leading_coefficient() <= 0:
            return []
        factor = acb_poly.from_roots(roots).coeffs()
        real, imaginary = (
            fmpq_poly([fmpq((x * 2**_BITS).mid().floor().unique_fmpz(), 2**_BITS) for x in part])
            for part in ([x.real for x in factor], [x.imag for x in factor])
        )
    squares = [(part, lowered.leading_coefficient()) for part in (real, imaginary)]

    def rest() -> Any:
        return whole - sum(weight * base**2 for base, weight in squares)

    odd = rest().coeffs()[1::2]
    squares += [
        (fmpq_poly([0] * k + [1, 1 if c > 0 else -1]), abs(c) / 2) for k, c in enumerate(odd)
    ]
    constant, *even = rest().coeffs()[::2] or [0]
    squares += [(fmpq_poly([0] * (k + 1) + [1]), c) for k, c in enumerate(even)]
    fits = constant > 0 and all(c >= 0 for c in even)
    return [(base, weight) for base, weight in squares if weight] if fits else []
