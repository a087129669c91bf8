"""The closed terms of a witness, and the polynomials that stand in for undefined functions."""

from __future__ import annotations

import math
from itertools import combinations_with_replacement, count

from ...kernel.entries import entries
from ...kernel.errors import Rejected
from ...kernel.evaluation import literal_term
from ...kernel.meaning import slot, slots_of
from ...kernel.terms import (
    FUNCTIONS,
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
        if new.loose:
            return new
        if new.operator == "trace":
            grid = entries(new.arguments[0])
            return closed(total(row[index] for index, row in enumerate(grid)), {})
        if new.operator == "entry" and new.arguments[0].operator == "matrix":
            row, column = map(int, new.data)
            return entries(new.arguments[0])[row][column]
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
        if term.operator in FUNCTIONS:
            applications.setdefault(term.data[0], []).append(term)
    bodies: dict[Term | str, Term] = {}
    for name, terms in applications.items():
        if terms[0].operator == "mapping":
            bodies[name] = _matrix_polynomial(terms[0], max(len(term.data[1]) for term in terms))
            continue
        inputs, order = len(terms[0].arguments), max(sum(term.data[1]) for term in terms)
        degree = min(7, max(2, order + len({term.arguments for term in terms})))
        while degree > max(order, 1) and math.comb(inputs + degree, degree) > MOST_COEFFICIENTS:
            degree -= 1
        slots = [slot(index) for index in range(inputs)]
        monomials = [m for n in range(degree + 1) for m in combinations_with_replacement(slots, n)]
        body = total(
            variable(f"#{name}#{index}") * product(monomial, ONE)
            for index, monomial in enumerate(monomials[: 3 * MOST_COEFFICIENTS])
        )
        bodies[name] = {"real": body, "positive": exp(body), "nonnegative": body**2}[
            terms[0].data[2]
        ]
    return bodies


def is_slot(term: Term) -> bool:
    return bool(term.data.startswith("#") and term.data[1:].isdecimal())


def _matrix_polynomial(mapping: Term, order: int) -> Term:
    """A polynomial in the scalar inputs, and in two linear forms of each matrix input."""
    numbers = count()

    def coefficient(rows: Term, columns: Term) -> Term:
        return make("matrix_variable", rows, columns, data=f"#{mapping.data[0]}#{next(numbers)}")

    rows, columns = mapping.rows, mapping.columns
    summands, forms = [], []
    for each in slots_of(mapping):
        if not each.shape:
            forms.append(each)
            continue
        forms += [make("trace", coefficient(each.columns, each.rows) * each) for _ in range(2)]
        if each.columns is columns is ONE:  # So that a Jacobian or a Hessian can have full rank.
            is_scalar = rows is ONE
            left = (
                each.T * coefficient(each.rows, each.rows)
                if is_scalar
                else coefficient(rows, each.rows)
            )
            summands.append(left * each)
    monomials = [m for n in range(3) for m in combinations_with_replacement(forms, n)]
    monomials += [(form,) * n for n in range(3, order + 2) for form in forms[:1]]
    summands += [product([*m, coefficient(rows, columns)]) for m in monomials[:MOST_COEFFICIENTS]]
    return total(summands)
