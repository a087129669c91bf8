"""Block matrices. Products follow from the bands' equations, the rest from Schur complements."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.terms import Term, equal, make, zero_like
from ...kernel.theories.blocks import bands
from ...kernel.theories.definiteness import semidefinite
from ...kernel.theories.determinants import det
from ...kernel.theories.inverses import pinv
from ...kernel.theories.matrices import eye
from ..base.effort import Effort
from ..base.steps import Step, axiom, chained, multiplied, parts
from ..matrix import definiteness, inverses
from ..matrix.definiteness import Square, Sum, sum_term
from .arguments import reduced
from .functions import take_inverse

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


class Pivot(NamedTuple):
    """A 2×2 block matrix [[A, B], [C, D]], seen from the band `near` of its block A."""

    near: Term
    far: Term
    a: Term
    b: Term
    c: Term
    d: Term

    @property
    def complement(self) -> Term:
        return self.d - self.c * pinv(self.a) * self.b


def add_facts(context: Context, band: Term) -> None:
    if context.matrices.once("bands", band.arguments[1:]):
        for step in parts(axiom("band_products", *band.arguments[1:])):
            context.matrices.equate(step)


def _partitions(context: Context, matrix: Term) -> list[tuple[Term, ...]]:
    own = [x for x in context.structured.met("band") if x.rows is matrix.rows is matrix.columns]
    return list(dict.fromkeys(band.arguments[1:] for band in own))


def _pivots(context: Context, matrix: Term) -> Iterator[Pivot]:
    for sizes in (each for each in _partitions(context, matrix) if len(each) == 2):
        for order in (bands(sizes), bands(sizes)[::-1]):
            blocks = [
                reduced(context.matrices.rewriter, x.T * matrix * y) for x in order for y in order
            ]
            yield Pivot(*order, *blocks)


def _is_invertible(context: Context, matrix: Term) -> bool:
    knowledge = context.matrices
    if matrix.operator == "zero" or context.samples.refute(make("invertible", matrix)):
        return False
    knowledge.introduce(pinv(matrix))
    return bool(context.lookup(make("invertible", matrix)))


def invert(context: Context, matrix: Term) -> None:
    for pivot in _pivots(context, matrix):
        if not _is_invertible(context, pivot.a):
            continue
        complement = reduced(context.matrices.rewriter, pivot.complement)
        # That of a saddle point is negative definite.
        side = -1 if definiteness.evident_squares(context.matrices, -complement) else 1
        if _is_invertible(context, side * complement):
            left = pivot.far - pivot.near * pinv(pivot.a) * pivot.b
            right = pivot.far.T - pivot.c * pinv(pivot.a) * pivot.near.T
            corner = pivot.near * pinv(pivot.a) * pivot.near.T
            context.settle()
            if take_inverse(
                context, matrix, corner + side * left * pinv(side * complement) * right
            ):
                return


def _triangular(context: Context, matrix: Term, sizes: tuple[Term, ...]) -> Step | None:
    columns, proofs = bands(sizes), []
    for block in (low.T * matrix * high for i, low in enumerate(columns) for high in columns[:i]):
        if not (step := context.matrices.rewriter.rewrites(equal(block, zero_like(block)))):
            return None
        proofs.append(step)
    return axiom("determinant_triangular", matrix, *sizes, using=proofs)


def determinant_laws(context: Context, matrix: Term) -> list[Step]:
    for sizes in _partitions(context, matrix):
        if law := _triangular(context, matrix, sizes):
            return [law]
        if law := _triangular(context, matrix.T, sizes):
            flip = axiom("determinant_transpose", matrix.T)
            return [chained(det(matrix), law.formula.arguments[1], flip, law)]
    for pivot in _pivots(context, matrix):
        if _is_invertible(context, pivot.a):
            eliminate = eye(matrix.rows) - pivot.far * pivot.c * pinv(pivot.a) * pivot.near.T
            context.add(axiom("determinant_product", eliminate, matrix))
    return []


def refresh(context: Context) -> None:
    """The diagonal blocks of a semidefinite matrix are so too, and their Schur complements."""
    knowledge = context.matrices
    for matrix, known in (
        list(knowledge.semidefinite.items()) if context.structured.met("band") else ()
    ):
        if not knowledge.once("blocks", matrix):
            continue
        for pivot in _pivots(context, matrix):
            _add_congruent(context, known, pivot.near)
            if _is_invertible(context, pivot.a):
                _add_congruent(context, known, pivot.far - pivot.near * pinv(pivot.a) * pivot.b)


def _add_congruent(context: Context, known: Step, root: Term) -> None:
    knowledge, square = context.matrices, Square(multiplied([]), known, root)
    matrix = reduced(knowledge.rewriter, square.form)
    if link := knowledge.rewriter.rewrites(equal(matrix, sum_term([square], matrix))):
        context.add(definiteness.is_semidefinite(Sum([square], link)))
        if context.lookup(make("invertible", square.metric)):
            inverses.find_rank(knowledge, matrix, inverses.QUICK_PAIRS, Sum([square], link))


def as_squares(context: Context, matrix: Term, effort: Effort, recurse: Prove) -> Sum | None:
    """A diagonal block and its Schur complement, each between a factor and its transpose."""
    knowledge = context.matrices
    for pivot in _pivots(context, matrix):
        knowledge.introduce(pinv(pivot.a))
        context.settle()
        roots = pivot.near.T + pinv(pivot.a) * pivot.b * pivot.far.T, pivot.far.T
        squares = []
        for block, root in zip((pivot.a, pivot.complement), roots, strict=True):
            if step := recurse(context, semidefinite(reduced(knowledge.rewriter, block)), effort):
                squares.append(Square(multiplied([]), step, root))
        if squares[1:] and (link := knowledge.rewritten(equal(matrix, sum_term(squares, matrix)))):
            return Sum(squares, link)
    return None
