"""Terms count a matrix's entries from 0, and papers from 1. These move between the two."""

from ..kernel.scopes import fresh
from ..kernel.terms import (
    ONE,
    ZERO,
    Term,
    fold,
    inputs_of,
    make,
    number,
    rebuild,
    replace,
    subterms,
    total,
)
from .spellings import RANGES


def shifted(index: Term, step: int) -> Term:
    """The index plus the step, which joins a number that is there."""
    parts = list(index.arguments) if index.operator == "add" else [index]
    constant = step + sum(part.data for part in parts if part.operator == "number")
    others = [part for part in parts if part.operator != "number"]
    return total([*others, number(constant)] if constant else others)


def recounted(binder: Term, step: int) -> Term:
    """A range whose index occurs only as i + step, and in an entry, as an equal range over that."""
    body, index, low, high = binder.arguments
    moved, other = shifted(index, step), fresh(index)
    entries = (term for term in subterms(body) if term.operator == "element")
    if not any(moved in entry.arguments[1:] for entry in entries):
        return binder
    body = replace(body, {moved: other})
    if index in subterms(body):
        return binder
    limits = shifted(low, step), shifted(high, step)
    return make(binder.operator, replace(body, {other: index}), index, *limits)


def from_one(root: Term) -> Term:
    """For display alone: with each entry's indices 1 higher. A column keeps its second, 0."""

    def visit(term: Term, arguments: list[Term]) -> Term:
        term = rebuild(term, arguments)
        if term.operator == "entry":
            term = make("element", *arguments, *map(number, term.data))
        if term.operator == "mapping" and term.data[1]:
            first = 2 + len(inputs_of(term))
            moved = (shifted(index, 1) for index in term.arguments[first:])
            return rebuild(term, [*term.arguments[:first], *moved])
        if term.operator == "element":
            matrix, row, column = term.arguments
            is_column = matrix.columns is ONE and column is ZERO
            return make(
                "element", matrix, shifted(row, 1), ZERO if is_column else shifted(column, 1)
            )
        return recounted(term, 1) if term.operator in RANGES else term

    return fold(root, visit)
