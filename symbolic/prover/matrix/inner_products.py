"""Completing the square in a sum of inner products with literal coefficients."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from flint import fmpq

from ...kernel.terms import Term, number, total
from ..base.steps import Step
from ..scalar.factored import normalise
from .definiteness import square_sign

if TYPE_CHECKING:
    from ..context import Context


def completed_squares(context: Context, relation: Term) -> list[Step]:
    """‖u − v‖² ≥ 0, for a relation with uᵀu − 2uᵀv + vᵀv in it, and so on for more letters."""
    algebra = context.ring.algebra
    gram: dict[int, dict[int, fmpq]] = defaultdict(lambda: defaultdict(fmpq))
    for monomial, value in normalise(context.system, context.ring.of(relation)).core.terms.items():
        word = algebra.traced.get(monomial[0], ()) if len(monomial) == 1 else ()
        if len(word) == 2 and (word[0] ^ word[1]) & 1:
            u, v = (letter >> 1 for letter in word)
            gram[u][v] += value / 2
            gram[v][u] += value / 2
    squares = []
    while pivots := [u for u in gram if gram[u][u] > 0]:
        row = dict(gram.pop(u := pivots[0]))
        for v, others in gram.items():
            others.pop(u, None)
            for other in row.keys() - {u}:
                others[other] -= row.get(v, 0) * row[other] / row[u]
        root = total(number(value / row[u]) * algebra.atoms[v] for v, value in row.items() if value)
        squares.append(square_sign(root))
    return squares
