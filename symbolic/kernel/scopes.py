"""Bound variables without names, which no substitution can capture.

`bound` with the data k is the variable of the k-th binder around it, from 0. The binders:

- `series(body, low, high)` is the sum over the integers from low to high, and 0 if there are none;
- `range_product(body, low, high)` is the product over them, and 1 if there are none;
- `each(formula, low, high)` says that the formula holds for each of them;
- `table(body, rows, columns)` is the matrix of those entries. It binds a row, then a column;
- `always(formula, guard)` says that the formula holds for all values that meet the guard.
"""

import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from .errors import Rejected
from .terms import (
    BOUND,
    ONE,
    SCOPES,
    TRUE,
    ZERO,
    Term,
    all_of,
    at_least,
    conjuncts,
    equal,
    fold,
    make,
    number,
    rebuild,
    replace,
    subterms,
    whole_number,
)


def _rewritten(root: Term, change: Callable[[Term, int], Term | None]) -> Term:
    """`change(term, binders above it)` gives a term's replacement, or None to go on inside."""
    done: dict[Any, Term] = {}

    def children(place: Any) -> Sequence[Any]:
        term, depth = place
        if (changed := change(term, depth)) or not term.arguments:
            done[place] = changed or term
            return ()
        if deeper := SCOPES.get(term.operator):
            return [(x, depth + more) for x, more in zip(term.arguments, deeper, strict=True)]
        return [(x, depth) for x in term.arguments]

    def visit(place: Any, parts: list[Term]) -> Term:
        return rebuild(place[0], parts)

    start: Any = root, 0
    return fold(start, visit, done, children)


def _renumbered(bound: Term, index: int) -> Term:
    return make(bound.operator, *bound.arguments, data=index)


def shifted(root: Term, by: int) -> Term:
    """The same term, to stand under this many more binders."""

    def change(term: Term, depth: int) -> Term | None:
        if term.loose <= depth:
            return term
        return _renumbered(term, term.data + by) if term.operator in BOUND else None

    return _rewritten(root, change) if root.loose and by else root


def substituted(root: Term, values: Mapping[Term, Term]) -> Term:
    """Like `replace`, but the values may be loose."""
    if not any(value.loose for value in values.values()):
        return replace(root, values)
    return _rewritten(root, lambda x, depth: shifted(values[x], depth) if x in values else None)


def abstract(body: Term, *variables: Term) -> Term:
    """The body for a binder of these variables."""
    values = {
        each: make("bound_matrix" if each.shape else "bound", *each.shape or (), data=index)
        for index, each in enumerate(reversed(variables))
    }
    return substituted(shifted(body, len(variables)), values)


@lru_cache(maxsize=1024)
def instantiate(body: Term, *values: Term) -> Term:
    """A binder's body at these values of its variables."""

    def change(term: Term, depth: int) -> Term | None:
        if term.loose <= depth or term.operator not in BOUND:
            return term if term.loose <= depth else None
        if term.data - depth >= len(values):
            return _renumbered(term, term.data - len(values))
        value = values[depth - term.data - 1]
        if (value.sort, value.shape) != (term.sort, term.shape):
            raise Rejected("a value does not fit the bound variable")
        return shifted(value, depth)

    return _rewritten(body, change)


def fresh(like: Term = ZERO) -> Term:
    """A variable of the same shape that no term has, even in a forged certificate."""
    operator = "matrix_variable" if like.shape else "variable"
    return make(operator, *like.shape or (), data=f"#{uuid.uuid4().hex}")


def over_range(operator: str, body: Callable[[Term], Term], low: Term, high: Term) -> Term:
    index = fresh()
    return make(operator, abstract(body(index), index), low, high)


series, each = partial(over_range, "series"), partial(over_range, "each")


def always(body: Callable[[Term], Term], like: Term, inside: Callable[[Term], Term]) -> Term:
    """For all values of this shape that are `inside`."""
    value = fresh(like)
    return make("always", abstract(body(value), value), abstract(inside(value), value))


def table(body: Callable[[Term, Term], Term], rows: Term, columns: Term) -> Term:
    """Along a size of 1, the body gets the index 0."""
    row, column = fresh(), fresh()
    entry = body(ZERO if rows is ONE else row, ZERO if columns is ONE else column)
    return make("table", abstract(entry, row, column), rows, columns)


@lru_cache(maxsize=256)
def last(size: Term) -> Term:
    count = whole_number(size)
    return size - 1 if count is None else number(count - 1)


def between(index: Term, low: Term, high: Term) -> Term:
    return make("and", make("integer", index), at_least(index, low), at_least(high, index))


def guard(quantifier: Term, value: Term) -> Term:
    """That the value is one of those that a binder, other than a table, ranges over."""
    if quantifier.operator == "always":
        return instantiate(quantifier.arguments[1], value)
    return between(value, *quantifier.arguments[1:])


def for_each(formula: Callable[[Term], Term], low: Term, high: Term, is_size: bool = False) -> Term:
    """`each`, part by part, less what the range itself says. The range of a size is not empty."""
    index = fresh()
    known = conjuncts(between(index, low, high))
    return all_of(
        part
        if is_size and index not in subterms(part)
        else make("each", abstract(part, index), low, high)
        for part in conjuncts(formula(index))
        if part not in known
    )


def throughout(binder: Term, formula: Term) -> Term:
    """That a formula, which stands where the binder's body does, holds over its whole range."""
    if formula is TRUE:
        return TRUE
    if binder.operator == "always":
        return make("always", formula, binder.arguments[1])
    if binder.operator != "table":
        return for_each(lambda i: instantiate(formula, i), binder.arguments[1], binder.arguments[2])
    rows, columns = map(last, binder.arguments[1:])

    def along(i: Term) -> Term:
        return for_each(lambda j: instantiate(formula, i, j), ZERO, columns, is_size=True)

    return for_each(along, ZERO, rows, is_size=True)


def delta(i: Term, j: Term) -> Term:
    return make("if", equal(i, j), ONE, ZERO)


def unit(rows: Term, columns: Term, row: Term, column: Term) -> Term:
    """The matrix with a 1 at this place, and 0 elsewhere."""
    return table(lambda i, j: delta(i, row) * delta(j, column), rows, columns)
