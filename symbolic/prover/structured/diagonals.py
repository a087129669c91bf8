"""Diagonal matrices: their inverses, and the semidefinite matrices that are made of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.normal_form import Word, transposed
from ...kernel.scopes import delta, table
from ...kernel.terms import ONE, ZERO, Term, equal, greater, total, unequal, zero_like
from ...kernel.theories.definiteness import semidefinite
from ...kernel.theories.inverses import penrose_equations
from ...kernel.theories.matrices import eye, trace
from ...kernel.theories.tables import diagonal_matrix, element, ones
from ..base.effort import Effort
from ..base.steps import axiom, combine, multiplied
from ..matrix import peeling
from ..matrix.definiteness import Square, Sum, is_semidefinite, sum_term
from ..matrix.equations import coefficients
from . import ranges
from .tables import by_entries, diagonal_of

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


def as_squares(context: Context, matrix: Term, effort: Effort, recurse: Prove) -> Sum | None:
    """The terms Rᵀ·diag(v)·R with one R are joined, and their sum is signed by entries."""
    knowledge, ring, links = context.matrices, context.ring, context.structured.links
    groups: dict[Word, list[Term]] = {}
    for word, weight in coefficients(ring.algebra.expand(matrix)).items():
        half = len(word) // 2
        right, middle = word[len(word) - half :], word[half : len(word) - half]
        inner = knowledge.word(middle, knowledge.word(right, matrix.rows).rows)
        if transposed(right) != word[:half] or (middle and not diagonal_of(context, inner)):
            return None
        groups.setdefault(right, []).append(ring.term(weight) * inner)
    squares = []
    for right, summands in groups.items():
        whole = total(summands)
        column = table(lambda i, j, whole=whole: element(whole, i, i), whole.rows, ONE)  # type: ignore[misc]
        if not (signs := recurse(context, axiom("diagonal_semidefinite", column).formula, effort)):
            return None
        step = axiom("diagonal_semidefinite_converse", column, using=[signs])
        middle_step = links.alike(semidefinite(whole), step)
        squares.append(Square(multiplied([]), middle_step, knowledge.word(right, matrix.rows)))
    link = knowledge.rewritten(equal(matrix, sum_term(squares, zero_like(matrix))))
    return Sum(squares, link) if link else None


def as_a_covariance(context: Context, matrix: Term) -> Sum | None:
    """For weights D with the sum s > 0, D − D11ᵀD/s is RᵀDR, where R takes away the mean."""
    knowledge, links = context.matrices, context.structured.links
    for weights, known in list(knowledge.semidefinite.items()):
        if diagonal_of(context, weights) and knowledge.once("covariance", weights):
            one = ones(weights.rows, ONE)
            whole = links.tidy(trace(one.T * weights * one))
            if context.side_condition(greater(whole, 0)):
                centre = eye(weights.rows) - whole**-1 * one * one.T * weights
                square = Square(multiplied([]), known, centre)
                form = sum_term([square], matrix)
                context.add(
                    links.tidied(is_semidefinite(Sum([square], links.alike(equal(form, form)))))
                )
    context.settle()
    return peeling.as_squares(knowledge, matrix)


def invert(context: Context, matrix: Term) -> None:
    """A diagonal matrix with no 0 on its diagonal is inverted entry by entry."""
    links, structured = context.structured.links, context.structured
    column = (
        diagonal_of(context, matrix) if structured.met("table") and not structured.depth else None
    )
    if not column:
        return
    inner, row = ranges.opened_below(context, matrix.rows)
    inner, other = ranges.opened_below(inner, matrix.rows)
    inner.structured.depth += 1
    inner.settle()
    entry = links.tidy(element(column, other, ZERO))
    if not (not_zero := inner.side_condition(unequal(entry, 0))):
        return
    inverse = diagonal_matrix(table(lambda i, j: element(column, i, j) ** -1, matrix.rows, ONE))
    inverse, unit, same = links.tidy(inverse), eye(matrix.rows), delta(row, other)
    law = combine(
        equal(same * entry * entry**-1, same), (axiom("reciprocal", entry, using=[not_zero]), same)
    )
    left, right = (
        by_entries(context, equal(x, unit), (row, other), law)
        for x in (inverse * matrix, matrix * inverse)
    )
    equations = penrose_equations(matrix, inverse)
    proofs = [combine(equations[0], (left, matrix)), combine(equations[1], (right, inverse))]
    proofs += [links.alike(equation) for equation in equations[2:]]
    unique = axiom("penrose_unique", matrix, inverse, using=proofs)
    context.add(left)
    context.add(right)
    context.matrices.replace_letter(unique)
