"""The closed terms of a witness, and the polynomials that stand in for undefined functions."""

from __future__ import annotations

import math
from itertools import combinations_with_replacement

from ...kernel.entries import entries
from ...kernel.errors import Rejected
from ...kernel.evaluation import literal_term
from ...kernel.meaning import slot
from ...kernel.terms import (
    ONE,
    Term,
    fold,
    make,
    product,
    rebuild,
    replace,
    subterms,
    total,
    variable,
)
from ...kernel.theories.elementary import exp
from ..base.effort import Budget
from ..base.polynomials import Ring
from ..base.values import Values, value_of

MOST_COEFFICIENTS = 60


def closed(root: Term, terms: dict[Term, Term]) -> Term:
    """The term at these values, with its exact parts worked out and its sums tidied."""
    values: Values = {}

    def visit(term: Term, arguments: list[Term]) -> Term:
        new = rebuild(term, arguments)
        if new.shape and new.operator in ("add", "multiply", "transpose"):
            grid = entries(new)
            cells = [closed(cell, {}) for row in grid for cell in row]
            return make("matrix", *cells, data=(len(grid), len(grid[0])))
        if new.operator in ("add", "multiply"):
            ring = Ring(Budget(math.inf))
            new = ring.term(ring.of(new))
        return literal_term(value_of(new, values)) or new

    try:
        return fold(root, visit, dict(terms))
    except Rejected:
        return replace(root, terms)


def polynomial_bodies(formulas: list[Term]) -> dict[Term | str, Term]:
    applications: dict[str, list[Term]] = {}
    for term in subterms(*formulas):
        if term.operator == "apply":
            applications.setdefault(term.data[0], []).append(term)
    bodies: dict[Term | str, Term] = {}
    for name, terms in applications.items():
        count, order = len(terms[0].arguments), max(sum(term.data[1]) for term in terms)
        degree = min(7, max(2, order + len({term.arguments for term in terms})))
        while degree > max(order, 1) and math.comb(count + degree, degree) > MOST_COEFFICIENTS:
            degree -= 1
        slots = [slot(index) for index in range(count)]
        monomials = [m for n in range(degree + 1) for m in combinations_with_replacement(slots, n)]
        body = total(
            variable(f"#{name}#{index}") * product(monomial, ONE)
            for index, monomial in enumerate(monomials[: 3 * MOST_COEFFICIENTS])
        )
        bodies[name] = {"real": body, "positive": exp(body), "nonnegative": body**2}[
            terms[0].data[2]
        ]
    return bodies
