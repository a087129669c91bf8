"""Terms with indices that are equal to products and sums of matrices, whose laws are known."""

from ...kernel.index_form import sides_of_delta
from ...kernel.normal_form import Algebra
from ...kernel.scopes import instantiate, last, table
from ...kernel.terms import ONE, ZERO, Term, dimensions, fold, replace, total
from ...kernel.theories.matrices import trace
from ...kernel.theories.tables import ones
from .parts import place_in


def in_words(term: Term) -> Term | None:
    return _as_a_combination(term) if term.operator == "table" else _as_a_trace(term)


def _as_a_combination(matrix: Term) -> Term | None:
    """A table that is linear in the entries at its own place, such as a choice of two matrices."""
    place = place_in(matrix)
    body = instantiate(matrix.arguments[0], *place)
    indices, entries = set(place) - {ZERO}, []

    def degree(term: Term, below: list[int | None]) -> int | None:
        if term.operator == "element" and term.arguments[1:] == place and below[0] == 0:
            entries.append(term)
            return 1 if term.arguments[0].shape == matrix.shape else None
        if term in indices or None in below or (term.loose and any(below)):
            return None
        if term.operator == "multiply" and below.count(1) == 1:
            return 1
        parts = list(zip(term.arguments, below, strict=True))
        joins = term.operator == "add" or (term.operator == "if" and not parts.pop(0)[1])
        if joins and any(below) and all(count or part is ZERO for part, count in parts):
            return 1
        return None if any(below) else 0

    if not indices or fold(body, degree) != 1:
        return None
    return total(
        replace(body, {other: ONE if other is entry else ZERO for other in entries})
        * entry.arguments[0]
        for entry in entries
    )


def _is_whole_axis(size: Term, low: Term, high: Term) -> bool:
    return low is ZERO and not high.loose and not Algebra().expand(high - last(size))


def _as_a_trace(term: Term) -> Term | None:
    """A sum over one or two whole axes, as the trace of a product with a table of ones."""
    sizes, body = dimensions(term), term
    shape: list[Term] = []
    while body.operator == "series" and not body.shape and len(shape) < 2:
        size = next((x for x in sizes if _is_whole_axis(x, *body.arguments[1:])), None)
        if size is None:
            return None
        shape, body = [*shape, size], body.arguments[0]
    if not shape or sides_of_delta(body):
        return None
    rows, columns = [*shape, ONE][:2]
    summands = table(lambda *place: instantiate(body, *place[: len(shape)]), rows, columns)
    return trace(ones(columns, rows) * summands)
