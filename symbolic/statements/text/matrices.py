"""Norms, entries, blocks and the other products of matrices, with errors in the user's words."""

from collections.abc import Sequence
from functools import reduce

from ...kernel.errors import Rejected
from ...kernel.terms import ONE, ZERO, Term, make, number, whole_number
from .shapes import (
    DECLARE,
    alike,
    describe,
    is_open,
    lowered,
    matrix,
    relation,
    scalar,
    settled,
    sized,
    value,
)

NORMS = {"F": "norm", "1": "one_norm", "2": "spectral_norm", "*": "nuclear_norm"}
_RELATIONS = {
    **{"==": "equal", "!=": "unequal", "<": "less", "<=": "less_equal"},
    **{">": "greater", ">=": "greater_equal"},
}


def known(term: Term) -> Term:
    """A matrix whose size does not wait on its neighbours."""
    return settled(matrix(term))


def is_vector(term: Term) -> bool:
    return ONE in (known(term).rows, term.columns)


def square(term: Term, what: str) -> Term:
    if matrix(term).rows is not term.columns:
        raise Rejected(f"{what} needs a square matrix, not {describe(term)}. Is A'*A meant?")
    return term


def column(term: Term, what: str, fix: str = "Is a transpose missing?") -> Term:
    if known(term).columns is not ONE:
        raise Rejected(f"{what} needs a column, not {describe(term)}. {fix}")
    return term


def norm(term: Term, order: str | None) -> Term:
    """`order` is a key of `NORMS`, or None for bare bars."""
    if order == "1":
        return make("one_norm", column(term, "the 1-norm", "Write ‖vec(A)‖₁ for all its entries"))
    if is_vector(term):  # The other three agree on it.
        return make("norm", term)
    if order is None:
        raise Rejected("a matrix has many norms. Write ‖A‖_F, ‖A‖₂ or ‖A‖_*")
    return make(NORMS[order], term)


def called_norm(term: Term, order: Term | None = None) -> Term:
    if order not in (None, ONE, number(2)):
        raise Rejected("write norm(A), norm(A, 2), norm(A, nuc), or norm(v, 1)")
    return norm(term, str(order.data) if order else "F")


def same_shaped(operator: str, *terms: Term) -> Term:
    return make(operator, *map(known, alike([*map(matrix, terms)])))


def kronecker(*factors: Term) -> Term:
    return reduce(lambda a, b: make("kronecker", a, b), map(known, factors))


def diagonal_matrix(term: Term) -> Term:
    if not is_vector(term):
        raise Rejected(
            f"diag needs a vector, not {describe(term)}. Write diagonal(A) for its diagonal as a "
            "column, or diag(diagonal(A)) as a matrix"
        )
    return make("diagonal_matrix", term if term.columns is ONE else term.T)


def related(kind: str, left: Term, right: Term) -> Term:
    """`kind` is that of a relation's token."""
    if kind in _RELATIONS:
        return relation(_RELATIONS[kind], left, right)
    sides = (left, right) if kind in "⪯≺" else (right, left)
    return _order(*sides, is_strict=kind in "≺≻")


def _order(smaller: Term, larger: Term, is_strict: bool) -> Term:
    """A ⪯ B says that B − A is semidefinite."""
    if not (value(smaller).shape or value(larger).shape):
        raise Rejected(f"this order is for matrices. Write <= for numbers. {DECLARE}")
    low, high = (square(known(side), "this order") for side in alike([smaller, larger]))
    gap = high if smaller is ZERO else -low if larger is ZERO else high - low
    return make("positive_definite" if is_strict else "positive_semidefinite", gap)


def entry(term: Term, *indices: Term) -> Term:
    if not value(term).shape:
        raise Rejected(f"a scalar has no entries. Write x1 for a name, or *(...). {DECLARE}")
    place = [*map(scalar, indices)]
    if len(place) == 1 and is_vector(term):
        place = [place[0], ZERO] if term.columns is ONE else [ZERO, place[0]]
    if len(place) != 2:
        raise Rejected(f"{describe(term)} takes a row and a column, as in A[i, j]")
    sizes = [whole_number(size) for size in (known(term).rows, term.columns)]
    for index, size in zip(place, sizes, strict=True):
        at = whole_number(index) if index.operator == "number" else 0
        if at is None or not 0 <= at < (size or at + 1):
            raise Rejected(f"{describe(term)} has no such entry. Indices are whole, and start at 0")
    position = tuple(map(whole_number, place))
    if all(at is not None and at < (size or 1) for at, size in zip(position, sizes, strict=True)):
        return make("entry", term, data=position)
    return make("element", term, *place)


def grid(parts: Sequence[Term], height: int) -> Term:
    """A matrix of scalars, or of blocks. A 0 or an I takes the size of its row and its column."""
    width = len(parts) // height
    if not any(lowered(value(part)).shape for part in parts):
        return make("matrix", *map(scalar, parts), data=(height, width))
    # Each block's row, then its column, in one list of sizes.
    places = [(index // width, height + index % width) for index in range(len(parts))]
    blocks = [x if x.shape or x is ZERO else make("matrix", x, data=(1, 1)) for x in parts]
    sizes: dict[int, Term] = {}
    for block, place in zip(blocks, places, strict=True):
        if block.shape and not is_open(block):
            sizes = dict(zip(place, block.shape, strict=True)) | sizes
    squares = [place for block, place in zip(blocks, places, strict=True) if is_open(block)]
    squares += [place[::-1] for place in squares]
    while found := {b: sizes[a] for a, b in squares if a in sizes and b not in sizes}:
        sizes |= found
    if len(sizes) < height + width:
        raise Rejected("the size of a block cannot be told. Write zeros(m, n) or Identity(n)")
    for index, (row, across) in enumerate(places):
        zero = make("zero", sizes[row], sizes[across])
        blocks[index] = zero if blocks[index] is ZERO else sized(blocks[index], sizes[row])
        if blocks[index].shape != zero.shape:
            raise Rejected(
                f"the block in row {row + 1}, column {across - height + 1} is "
                f"{describe(blocks[index])}, where {describe(zero)} fits. Is a transpose missing?"
            )
    rows = [blocks[start : start + width] for start in range(0, len(blocks), width)]
    return _joined("above", [_joined("beside", row) for row in rows])


def _joined(operator: str, blocks: list[Term]) -> Term:
    return make(operator, *blocks) if blocks[1:] else blocks[0]
