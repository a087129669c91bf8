"""Block matrices. The k-th band of some sizes is the k-th block column of their identity."""

from collections.abc import Sequence

from flint import fmpq_mat

from ..axioms import Law, axiom, require
from ..entries import Grid, diagonal_grid
from ..evaluation import Value, is_exact, of_size
from ..operators import REFUSED, Definition, Operator
from ..terms import (
    ONE,
    Shape,
    Term,
    equal,
    everywhere,
    make,
    normal_size,
    number,
    product,
    total,
    whole_number,
    zero_like,
)
from .determinants import det
from .matrices import eye

MOST_BANDS = 64


def bands(sizes: Sequence[Term]) -> list[Term]:
    return [make("band", number(place), *sizes) for place in range(len(sizes))]


def _shape(place: Term, *sizes: Term) -> Shape:
    require(whole_number(place) in range(len(sizes)), "there is no such band")
    require(len(sizes) <= MOST_BANDS, f"there can be {MOST_BANDS} blocks in a line at most")
    return normal_size(total(sizes)), normal_size(sizes[int(place.data)])


def _value(place: Value, *sizes: Value) -> Value:
    if not is_exact(place):  # A box may put a ball in the place of any number.
        return None
    if of_size(lambda *_: True, *sizes) is None or of_size(int, sum(sizes)) is None:
        return None
    start, width = int(sum(sizes[: int(place)])), int(sizes[int(place)])
    return fmpq_mat([[int(i == start + j) for j in range(width)] for i in range(int(sum(sizes)))])


def _entries(band: Term) -> Grid:
    place, *sizes = band.arguments
    return diagonal_grid(band, ONE, sum(int(normal_size(x).data) for x in sizes[: int(place.data)]))


def _above(*blocks: Term) -> Term:
    require(len({block.columns for block in blocks}) == 1, "the rows of blocks differ in width")
    return total(map(Term.__mul__, bands([block.rows for block in blocks]), blocks))


def _beside(*blocks: Term) -> Term:
    require(len({block.rows for block in blocks}) == 1, "the blocks of a row differ in height")
    pairs = zip(blocks, bands([block.columns for block in blocks]), strict=True)
    return total(block * band.T for block, band in pairs)


Operator("band", ("ss+", "m"), _shape, everywhere, REFUSED, REFUSED, _value, _entries)
Definition("above", ("m+", "m"), _above)
Definition("beside", ("m+", "m"), _beside)


@axiom("s+")
def band_products(*sizes: Term) -> Law:
    """For the block columns Eₖ of I, EⱼᵀEₖ is I if j = k and else 0, and the EₖEₖᵀ sum to I."""
    columns = bands(sizes)
    products = [
        equal(left.T * right, eye(left.columns) if left is right else zero_like(left.T * right))
        for left in columns
        for right in columns
    ]
    whole = equal(total(band * band.T for band in columns), eye(columns[0].rows))
    return Law([], make("and", *products, whole))


@axiom("mss+")
def determinant_triangular(a: Term, *sizes: Term) -> Law:
    """A block triangular matrix has the product of the determinants on its diagonal."""
    columns = bands(sizes)
    below = [low.T * a * high for place, low in enumerate(columns) for high in columns[:place]]
    diagonal = product(det(band.T * a * band) for band in columns)
    return Law([equal(block, zero_like(block)) for block in below], equal(det(a), diagonal))
