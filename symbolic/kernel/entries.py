"""Matrices of a literal size, written out entry by entry."""

from collections.abc import Callable, Sequence
from functools import cache, reduce

from .errors import TooLarge
from .operators import OPERATORS, Operator
from .scopes import instantiate
from .terms import ONE, ZERO, Term, fold, make, number, product, total, whole_number

Grid = list[list[Term]]
MOST_ENTRIES = 1_024
MOST_DETERMINANT = 8


def has_literal_size(term: Term) -> bool:
    return all(size.operator == "number" for size in term.shape or ())


def _size(term: Term) -> tuple[range, range]:
    rows, columns = (whole_number(size) or 0 for size in (term.rows, term.columns))
    if not 0 < rows * columns <= MOST_ENTRIES:
        raise TooLarge("only a small matrix of a literal size can be written out")
    return range(rows), range(columns)


def _parts(term: Term) -> Sequence[Term]:
    """The matrices whose entries give this one's."""
    opens = term.operator in ("add", "multiply") or _formula(term) is not None
    known = opens and all(map(has_literal_size, term.arguments))
    return [argument for argument in term.arguments if argument.shape] if known else ()


def _formula(term: Term) -> Callable[..., Grid | None] | None:
    record = OPERATORS.get(term.operator)
    return record.entries if isinstance(record, Operator) else None


def grid_product(left: Grid, right: Grid) -> Grid:
    columns = list(zip(*right, strict=True))
    return [[total(map(Term.__mul__, row, column)) for column in columns] for row in left]


def diagonal_grid(matrix: Term, entry: Term, below: int = 0) -> Grid:
    rows, columns = _size(matrix)
    return [[entry if i == j + below else ZERO for j in columns] for i in rows]


def entries(matrix: Term) -> Grid:
    """Scalar terms for the entries. Where an operator has no formula, they are just its entries."""

    def visit(term: Term, grids: list[Grid]) -> Grid:
        operator, (rows, columns) = term.operator, _size(term)
        if operator == "matrix":
            return [[term.arguments[i * len(columns) + j] for j in columns] for i in rows]
        if operator == "table":
            body = term.arguments[0]
            return [[instantiate(body, number(i), number(j)) for j in columns] for i in rows]
        if grids and operator == "add":
            return [[total(grid[i][j] for grid in grids) for j in columns] for i in rows]
        if grids and operator == "multiply":
            scalars = [argument for argument in term.arguments if not argument.shape]
            return [[product([*scalars, x]) for x in row] for row in reduce(grid_product, grids)]
        formula, needed = _formula(term), sum(bool(each.shape) for each in term.arguments)
        grid = formula(term, *grids) if formula and len(grids) == needed else None
        return grid or [[make("entry", term, data=(i, j)) for j in columns] for i in rows]

    return fold(matrix, visit, children=_parts)


def minor(grid: Grid, rows: Sequence[int], columns: Sequence[int]) -> Term:
    """The determinant of these rows and columns, by Laplace's expansion."""
    if len(grid) > MOST_DETERMINANT:
        raise TooLarge("the determinant is too large to write out")

    @cache
    def expand(left: tuple[int, ...]) -> Term:
        if not left:
            return ONE
        row = grid[rows[len(rows) - len(left)]]
        return total(
            (-1) ** place * row[column] * expand(left[:place] + left[place + 1 :])
            for place, column in enumerate(left)
        )

    return expand(tuple(columns))
