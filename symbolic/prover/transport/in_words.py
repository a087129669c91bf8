"""Terms with indices that are equal to products and sums of matrices, whose laws are known."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...kernel.errors import TooLarge
from ...kernel.index_form import sides_of_delta
from ...kernel.normal_form import Algebra
from ...kernel.scopes import instantiate, last, table
from ...kernel.terms import (
    ONE,
    ZERO,
    Term,
    dimensions,
    fold,
    number,
    product,
    rebuild,
    replace,
    subterms,
    total,
)
from ...kernel.theories.matrices import trace
from ...kernel.theories.tables import diagonal_matrix, element, ones
from .parts import COLUMN, ROW, operands, place_in, with_operands
from .schemas import letters

_MOST_WORK = 100_000


class Wording(NamedTuple):
    """`term` equals `words`. Both have `letters(parts)` for the parts."""

    parts: list[Term]
    term: Term
    words: Term

    def of(self, values: Sequence[Term]) -> Term:
        return replace(self.words, dict(zip(letters(self.parts), values, strict=True)))


def in_words(term: Term) -> Wording | None:
    word: Callable[[Term], Term | None]
    if term.operator == "table":
        broadcasts = [each for each in operands(term) if _spread(each)]
        fillers = [x for each in broadcasts for x in _spread(each) if _is_ones(x)]
        opened, word = [term, *broadcasts, *fillers], _as_a_combination
    elif term.operator == "series":
        opened, word = [term], _as_a_trace
    elif term.operator == "multiply" and (
        pair := next(filter(_sums, pairwise(term.arguments)), None)
    ):
        opened, word = [term, *pair], _with_gram_diagonals
    elif term.operator == "trace" and _is_a_total(inner := term.arguments[0]):
        opened, word = [term, inner, *inner.arguments], _as_inner_products
    else:
        return None
    opened += [each.arguments[0] for each in opened if each.operator == "transpose"]
    kept = {*opened, *_limits(term)}
    parts = [*dict.fromkeys(x for each in opened for x in operands(each) if x not in kept)]
    names = dict(zip(parts, letters(parts), strict=True))

    def lettered(part: Term) -> Term:
        return with_operands(part, lettered) if part in opened else names.get(part, part)

    words = word(plain := lettered(term))
    return Wording(parts, plain, words) if words else None


def _limits(term: Term) -> list[Term]:
    found: list[Term] = []
    while term.operator == "series":
        found, term = [*found, *term.arguments[1:]], term.arguments[0]
    return found


def _untransposed(term: Term) -> Term:
    return term.arguments[0] if term.operator == "transpose" else term


def _is_ones(term: Term) -> bool:
    return _untransposed(term).operator == "table" and _untransposed(term).arguments[0] is ONE


def _sums(pair: Sequence[Term]) -> bool:
    """Whether this product adds up the rows or the columns of a table."""
    are_tables = all(_untransposed(each).operator == "table" for each in pair)
    return are_tables and sum(map(_is_ones, pair)) == 1 and pair[0].columns is not ONE


def _is_a_total(term: Term) -> bool:
    return term.operator == "multiply" and len(term.arguments) == 2 and _sums(term.arguments)


def _quadratic(matrix: Term, count: Term, pair: Callable[[Term, Term], Term]) -> Term | None:
    """The sum of `count` entries of a table, if `pair(X, Y)` is that of X ⊙ Y."""
    place, algebra, summands = place_in(matrix), Algebra(most_work=_MOST_WORK), []
    try:
        monomials = algebra.expand(instantiate(matrix.arguments[0], *place))
    except TooLarge:
        return None
    for (atoms, _), value in monomials.items():
        factors = [algebra.atoms[atom] for atom in atoms]
        entries = [x for x in factors if not (set(place) - {ZERO}).isdisjoint(subterms(x))]
        fit = all(x.operator == "element" and x.arguments[1:] == place for x in entries)
        matrices = [x.arguments[0] for x in entries if fit and x.arguments[0].shape == matrix.shape]
        if entries and not len(entries) == len(matrices) == 2:
            return None
        rest = [x for x in factors if x not in entries]
        summands.append(product([number(value), *rest, pair(*matrices) if entries else count]))
    return total(summands)


def _as_inner_products(term: Term) -> Term | None:
    [matrix] = [_untransposed(x) for x in term.arguments[0].arguments if not _is_ones(x)]
    return _quadratic(matrix, matrix.rows * matrix.columns, lambda x, y: trace(x.T * y))


def _with_gram_diagonals(term: Term) -> Term | None:
    """The row sums of X ⊙ Y are the diagonal of XYᵀ."""
    place, (left, right) = next(x for x in enumerate(pairwise(term.arguments)) if _sums(x[1]))
    summed = right if _is_ones(left) else left
    along_rows = (summed is left) == (summed.operator == "table")

    def entry(index: Term) -> Term | None:
        def pair(x: Term, y: Term) -> Term:
            return element(x * y.T if along_rows else x.T * y, index, index)

        return _quadratic(_untransposed(summed), left.columns, pair)

    if entry(ZERO) is None:
        return None
    sums = table(lambda i, j: entry(i if summed is left else j) or ZERO, left.rows, right.columns)
    return rebuild(term, [*term.arguments[:place], sums, *term.arguments[place + 2 :]])


def _spread(matrix: Term) -> list[Term]:
    """The column of ones and the row, or the column and the row of ones, in a broadcast."""
    factors = matrix.arguments if matrix.operator == "multiply" else ()
    is_outer = len(factors) == 2 and all(x.shape for x in factors) and factors[0].columns is ONE
    return [*factors] if is_outer and sum(map(_is_ones, factors)) == 1 else []


def _without_broadcasts(body: Term) -> Term:
    values = {}
    for term in subterms(body):
        if term.operator == "element" and not term.loose and _spread(term.arguments[0]):
            (column, row), (i, j) = _spread(term.arguments[0]), term.arguments[1:]
            values[term] = element(row, ZERO, j) if _is_ones(column) else element(column, i, ZERO)
    return replace(body, values)


def _as_a_combination(matrix: Term) -> Term | None:
    """A table that is linear in the entries at its own place, such as a choice of two matrices.

    A weight may depend on the row, or on the column. It then stands in a diagonal matrix.
    """
    place = place_in(matrix)
    body, entries = _without_broadcasts(instantiate(matrix.arguments[0], *place)), []

    def degree(term: Term, below: list[int | None]) -> int | None:
        if term.operator == "element" and term.arguments[1:] == place and below[0] == 0:
            entries.append(term)
            return 1 if term.arguments[0].shape == matrix.shape else None
        if None in below or (term.loose and any(below)):
            return None
        if term.operator == "multiply" and below.count(1) == 1:
            return 1
        parts = list(zip(term.arguments, below, strict=True))
        joins = term.operator == "add" or (term.operator == "if" and not parts.pop(0)[1])
        if joins and any(below) and all(count or part is ZERO for part, count in parts):
            return 1
        return None if any(below) else 0

    if place == (ZERO, ZERO) or fold(body, degree) != 1:
        return None
    summands = []
    for entry in entries:
        weight = replace(body, {other: ONE if other is entry else ZERO for other in entries})
        operand, inside = entry.arguments[0], subterms(weight)
        if ROW in inside and COLUMN in inside:
            return None
        if COLUMN in inside:
            summands.append(operand * _diagonal(weight, COLUMN, matrix.columns))
        else:
            summands.append(
                (_diagonal(weight, ROW, matrix.rows) if ROW in inside else weight) * operand
            )
    return total(summands)


def _diagonal(weight: Term, index: Term, size: Term) -> Term:
    return diagonal_matrix(table(lambda i, _: replace(weight, {index: i}), size, ONE))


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
