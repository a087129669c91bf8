"""Building terms at literal sizes, with matrices written out and constants worked out."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations

from flint import fmpq, fmpq_mat

from ....kernel.derivatives import differentiate
from ....kernel.entries import Grid, entries, minor
from ....kernel.evaluation import Value, compute, literal_term
from ....kernel.logic import negate
from ....kernel.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    at_least,
    equal,
    fold,
    greater,
    make,
    number,
    product,
    rebuild,
    total,
    unequal,
    variable,
    whole_number,
)

RATIO = variable("#ratio")  # Of a geometric sequence. It is positive, so its powers split.
_MOST_OPENED = 4
_MOST_TERMS = 500
MOST_MINORS = 3  # The largest matrix whose inverse and definiteness are written out.


def _flattened(operator: str, terms: Iterable[Term]) -> Iterator[Term]:
    """Only what has a number in it is opened, so that the rest stays shared."""
    for term in terms:
        opens = term.operator == operator and any(x.operator == "number" for x in term.arguments)
        yield from term.arguments if opens and len(term.arguments) <= _MOST_OPENED else [term]


def added(terms: Iterable[Term]) -> Term:
    constant, others = fmpq(0), []
    for term in _flattened("add", terms):
        if term.operator == "number":
            constant += term.data
        else:
            others.append(term)
    return total([*others, number(constant)] if constant else others)


def multiplied(terms: Iterable[Term]) -> Term:
    constant, others = fmpq(1), []
    for term in _flattened("multiply", terms):
        if term.operator == "number":
            constant *= term.data
        else:
            others.append(term)
    return product(others if constant == 1 else [number(constant), *others]) if constant else ZERO


def both(formulas: Sequence[Term]) -> Term:
    return FALSE if FALSE in formulas else all_of(formulas)


def matrix_of(grid: Iterable[Iterable[Term]]) -> Term:
    rows = [list(row) for row in grid]
    return make("matrix", *(cell for row in rows for cell in row), data=(len(rows), len(rows[0])))


def _grid_of(matrix: Term) -> Grid:
    cells, columns = matrix.arguments, matrix.data[1]
    return [list(cells[start : start + columns]) for start in range(0, len(cells), columns)]


def cells_of(value: Term) -> Sequence[Term]:
    return value.arguments if value.shape else [value]


def simplified(root: Term, values: Mapping[Term, Term] | None = None) -> Term:
    return fold(root, folded, dict(values or {}))


def slope(root: Term, variable: Term) -> Term:
    return simplified(differentiate(root, variable))


def is_long(root: Term) -> bool:
    """Whether some part of it would have hundreds of terms, if it were multiplied out."""

    def count(term: Term, parts: list[int]) -> int:
        if term.operator == "power" and (exponent := whole_number(term.arguments[1]) or 0) > 0:
            return min(int(parts[0] ** min(exponent, 10)), _MOST_TERMS)
        if term.operator == "multiply":
            return min(math.prod(parts), _MOST_TERMS)
        return sum(parts) if term.operator == "add" else 1

    counts: dict[Term, int] = {}
    fold(root, count, counts)
    return max(counts.values()) >= _MOST_TERMS


def folded(term: Term, parts: Sequence[Term]) -> Term:
    """The term's operator on these parts. Each matrix among them, or given back, is a `matrix`."""
    operator = term.operator
    if not parts or operator in ("matrix", "unknown"):
        return rebuild(term, parts)
    if operator in ("and", "or"):
        return both(parts) if operator == "and" else any_of(parts)
    if operator == "not":
        return negate(parts[0])
    if operator == "if" and parts[0] in (TRUE, FALSE):
        return parts[1 if parts[0] is TRUE else 2]
    if operator in ("add", "multiply") and not term.shape:
        return added(parts) if operator == "add" else multiplied(parts)
    if operator == "power" and parts[1] is ONE:
        return parts[0]
    if operator == "power" and parts[0] is RATIO and parts[1].operator == "add":
        return multiplied(folded(term, [RATIO, each]) for each in parts[1].arguments)
    if any(part.shape for part in parts) and (written := _written_out(term, parts)):
        return written
    new = rebuild(term, parts)
    if operator != "if" and None not in (values := [_literal(part) for part in parts]):
        value = compute(new, values)
        if isinstance(value, bool):
            return TRUE if value else FALSE
        if exact := literal_term(value):
            return exact
    if not new.shape:
        return new
    return matrix_of(
        [cell if cell.arguments[:1] == (new,) else simplified(cell) for cell in row]
        for row in entries(new)
    )


def _literal(term: Term) -> Value:
    if term.operator == "matrix" and all(cell.operator == "number" for cell in term.arguments):
        return fmpq_mat(*term.data, [cell.data for cell in term.arguments])
    return term.data if term.operator == "number" else None


def _times(left: Term, right: Term) -> Term:
    columns = list(zip(*_grid_of(right), strict=True))
    return matrix_of(
        [added(map(multiplied, zip(row, column, strict=True))) for column in columns]
        for row in _grid_of(left)
    )


def _written_out(term: Term, parts: Sequence[Term]) -> Term | None:
    operator, first = term.operator, parts[0]
    if operator == "add":
        cells = zip(*(part.arguments for part in parts), strict=True)
        return make("matrix", *map(added, cells), data=first.data)
    if operator == "multiply":
        scalars = [part for part in parts if not part.shape]
        whole = reduce(_times, [part for part in parts if part.shape])
        return rebuild(whole, [multiplied([*scalars, cell]) for cell in whole.arguments])
    if operator in ("equal", "unequal"):
        pairs = zip(first.arguments, parts[1].arguments, strict=True)
        same = both([TRUE if x is y else folded(equal(x, y), [x, y]) for x, y in pairs])
        return same if operator == "equal" else negate(same)
    if first.operator != "matrix":
        return None
    grid = _grid_of(first)
    if operator == "transpose":
        return matrix_of(zip(*grid, strict=True))
    if operator == "trace":
        return added(row[index] for index, row in enumerate(grid))
    if operator in ("entry", "element"):
        row, column = term.data if operator == "entry" else map(whole_number, parts[1:])
        if row is None or column is None:
            return None
        return grid[row][column] if 0 <= row < len(grid) and 0 <= column < len(grid[0]) else ZERO
    if operator == "whole_power" and (count := whole_number(parts[1])) is not None and count >= 0:
        return reduce(_times, [first] * count, simplified(make("identity", first.rows)))
    if operator in _BY_MINORS and max(first.data) <= MOST_MINORS:
        return simplified(_BY_MINORS[operator](first))
    return None


def _minor(matrix: Term, indices: Sequence[int] | None = None) -> Term:
    indices = indices or range(matrix.data[0])
    return minor(_grid_of(matrix), indices, indices)


def _semidefinite(matrix: Term) -> Term:
    indices = range(matrix.data[0])
    subsets = (part for count in indices for part in combinations(indices, count + 1))
    return all_of([equal(matrix.T, matrix), *(at_least(_minor(matrix, x), 0) for x in subsets)])


def _definite(matrix: Term) -> Term:
    corners = (_minor(matrix, range(count + 1)) for count in range(matrix.data[0]))
    return all_of([equal(matrix.T, matrix), *(greater(corner, 0) for corner in corners)])


def _inverse(matrix: Term) -> Term:
    grid, whole = _grid_of(matrix), _minor(matrix)
    others = [[k for k in range(len(grid)) if k != index] for index in range(len(grid))]
    return matrix_of(
        [(-1) ** (i + j) * minor(grid, rows, columns) / whole for j, rows in enumerate(others)]
        for i, columns in enumerate(others)
    )


_BY_MINORS: dict[str, Callable[[Term], Term]] = {
    "determinant": _minor,
    "inverse": _inverse,
    "invertible": lambda a: unequal(_minor(a), 0),
    "full_row_rank": lambda a: make("invertible", a * a.T),
    "full_column_rank": lambda a: make("invertible", a.T * a),
    "symmetric": lambda a: equal(a.T, a),
    "orthogonal": lambda a: equal(a.T * a, make("identity", a.rows)),
    "positive_semidefinite": _semidefinite,
    "positive_definite": _definite,
}
