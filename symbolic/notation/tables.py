"""Matrices that are given entry by entry, or band by band, as the whole matrices that they are."""

from collections.abc import Collection, Sequence

from ..kernel.terms import (
    BINDERS,
    NAMING,
    ONE,
    ZERO,
    Term,
    connected,
    fold,
    make,
    product,
    replace,
    subterms,
    total,
)
from ..kernel.theories.blocks import bands
from .binders import Binders

SAME = make("delta", ZERO, ZERO)  # What a unit matrix has along a size of 1.


def factors_of(term: Term) -> list[Term]:
    """Those of a product of products, in order and without 1. A long list stays nested."""

    def visit(part: Term, below: list[list[Term]]) -> list[Term]:
        if part.operator != "multiply" or sum(map(len, below)) > 32:
            return [] if part in (ONE, SAME) else [part]
        return [factor for factors in below for factor in factors]

    return fold(term, visit, children=connected("multiply"))


def looked_up(element: Term, binders: Binders) -> Term | None:
    """An entry of a `tabulate`, unless another of its entries could be undefined."""
    table, *place = element.arguments
    if table.operator != "tabulate" or not binders.is_new(table.arguments[1]):
        return None
    body, *indices = table.arguments[:3]
    moves = _moving(body, indices)

    def is_total(term: Term) -> bool:
        if term.operator == "element":
            return _is_inside(term, binders)
        return term.operator in ("variable", "add", "multiply", "delta")

    if _is_inside(element, binders) and all(is_total(term) for term in moves if moves[term]):
        return replace(body, dict(zip(indices, place, strict=True)))
    return None


def _is_inside(element: Term, binders: Binders) -> bool:
    matrix, *place = element.arguments
    return all(map(binders.is_inside, place, (matrix.rows, matrix.columns)))


def _moving(body: Term, indices: Collection[Term]) -> dict[Term, bool]:
    """For each subterm, whether it has one of the indices."""
    moves: dict[Term, bool] = {}
    fold(body, lambda term, below: term in indices or any(below), moves)
    return moves


def whole_matrix(table: Term, binders: Binders) -> Term | None:
    """A `tabulate` without its indices, if it is built entrywise from whole matrices."""
    body, *indices, rows, columns = table.arguments
    row, column = (ZERO if rows is ONE else indices[0]), (ZERO if columns is ONE else indices[1])
    if rows is columns is not ONE and (on_diagonal := _on_diagonal(body, row, column)):
        if row not in subterms(on_diagonal):
            return product([*factors_of(on_diagonal), make("identity", rows)])
        entries = _entrywise(on_diagonal, (row, ZERO), (rows, ONE), binders)
        return entries and make("diagonal_matrix", entries)
    return _entrywise(body, (row, column), (rows, columns), binders)


def _on_diagonal(body: Term, row: Term, column: Term) -> Term | None:
    """The other factors of δ(row, column), unless they could be undefined off the diagonal."""
    factors = factors_of(body)
    deltas = make("delta", row, column), make("delta", column, row)
    rest = [factor for factor in factors if factor not in deltas]
    if len(rest) == len(factors) or any({row, column} <= set(subterms(x)) for x in rest):
        return None
    return replace(product(rest), {column: row})


def _entrywise(
    body: Term, place: tuple[Term, Term], shape: tuple[Term, Term], binders: Binders
) -> Term | None:
    indices, ones = set(place) - {ZERO}, make("ones", *shape)
    moves = _moving(body, indices)
    if not moves[body]:
        return make("zero", *shape) if body is ZERO else product([*factors_of(body), ones])

    def source(term: Term) -> Term | None:
        """The matrix of which this is the entry at the place."""
        if term.operator != "element" or moves[term.arguments[0]]:
            return None
        matrix, at = term.arguments[0], term.arguments[1:]
        if at == place and matrix.shape == shape:
            return matrix
        if at == place[::-1] and matrix.shape == shape[::-1]:
            return matrix.T
        is_diagonal = at == (place[0], place[0]) and matrix.shape == (shape[0], shape[0])
        return make("diagonal", matrix) if is_diagonal and shape[1] is ONE else None

    def mapped(term: Term) -> Term | None:
        inside = [each for each in subterms(term) if moves[each]]
        entries = [each for each in inside if source(each)]
        # Under a binder, the matrix could change with that binder's variable.
        is_bound = any(each.operator in (*BINDERS, *NAMING, "hessian") for each in inside)
        if is_bound or len(entries) != 1 or not (matrix := source(entries[0])):
            return None
        value = binders.variable("value", None)
        formula = replace(term, {entries[0]: value})
        return (
            make("map", formula, value, matrix) if indices.isdisjoint(subterms(formula)) else None
        )

    def children(term: Term) -> Sequence[Term]:
        if term.operator not in ("add", "multiply"):
            return ()
        return [each for each in term.arguments if moves[each]]

    def visit(term: Term, below: list[Term | None]) -> Term | None:
        parts = [each for each in below if each]
        if not below or len(parts) < len(below):
            return None if below else source(term) or mapped(term)
        constants = [each for each in term.arguments if not moves[each] and each is not ONE]
        if term.operator == "multiply":
            return product([*constants, make("hadamard", *parts) if parts[1:] else parts[0]])
        rest = (each for each in term.arguments if not moves[each])
        return total([*parts, *(product([*factors_of(each), ones]) for each in rest)])

    return fold(body, visit, children=children)


def blocks(whole: Term) -> Term | None:
    """A sum with one term for each band, in order, as blocks above or beside each other."""
    if any(part.operator != "multiply" or len(part.arguments) != 2 for part in whole.arguments):
        return None
    lefts, rights = zip(*(part.arguments for part in whole.arguments), strict=True)
    if not all(each.shape for each in (*lefts, *rights)):
        return None
    if lefts[0].operator == "band" and list(lefts) == bands([x.rows for x in rights]):
        return make("above", *rights)
    if rights[0].operator == "transpose" and rights[0].arguments[0].operator == "band":
        is_row = list(rights) == [band.T for band in bands([x.columns for x in lefts])]
        return make("beside", *lefts) if is_row else None
    return None
