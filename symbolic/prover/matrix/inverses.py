"""Inverses and pseudo-inverses: their equations, when they exist, and when two are one."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from flint import fmpq

from ...kernel.terms import HALF, ONE, Term, at_least, equal, make, zero_like
from ...kernel.theories.definiteness import semidefinite
from ...kernel.theories.inverses import pinv
from ...kernel.theories.matrices import eye
from ...kernel.theories.matrix_functions import expm
from ..base.steps import Step, axiom, both_transposed, chained, combine, parts
from . import definiteness, exponentials, long_products
from .equations import Equation, coefficients, matrix_term

if TYPE_CHECKING:
    from .facts import MatrixFacts

QUICK_PAIRS = 60
_FEW_INVERSES = 12


def add_facts(knowledge: MatrixFacts, inverse: Term) -> None:
    """Show that the matrix has full rank, or else fall back on the Penrose equations."""
    (matrix,) = inverse.arguments
    knowledge.introduce(matrix)
    knowledge.inverses.append(matrix)
    is_bare = (
        matrix.operator == "matrix_variable" or matrix in knowledge.context.ring.algebra.opaque
    )
    if len(knowledge.inverses) <= _FEW_INVERSES or not is_bare:  # Else they are linked all at once.
        link(knowledge)
    if _of_long_product(knowledge, matrix):
        return
    squares = definiteness.evident_squares(knowledge, matrix)
    squares = squares or exponentials.as_squares(knowledge, matrix)
    if not find_rank(knowledge, matrix, QUICK_PAIRS, squares):
        for step in parts(axiom("penrose", matrix)):
            knowledge.equate(step)
        for step in definiteness.common_kernel(squares, _null_projector(matrix)):
            knowledge.equate(step)
    if squares:
        positive = definiteness.is_semidefinite(squares)
        sandwich = axiom(
            "sum_of_squares", ONE, matrix, pinv(matrix), using=[positive, combine(at_least(ONE, 0))]
        )
        goal = semidefinite(pinv(matrix))
        if same := knowledge.rewriter.rewrites(equal(sandwich.formula.arguments[0], pinv(matrix))):
            step = axiom("congruence", sandwich.formula, goal, using=[sandwich, same])
            knowledge.semidefinite[pinv(matrix)] = step


def _of_long_product(knowledge: MatrixFacts, matrix: Term) -> bool:
    """Replace the inverse by the reversed product of the factors' inverses, if they have them."""
    if not (undoes := long_products.left_inverse(knowledge, matrix)):
        return False
    left = undoes.formula.arguments[0].arguments[0]
    regular = from_left_inverse(matrix, undoes)
    unit = axiom("definition", regular.formula, using=[regular])
    other_side = axiom("one_sided_inverse", pinv(matrix), matrix, using=[unit])
    knowledge.context.remember(regular)
    formula = equal(pinv(matrix), left)
    knowledge.replace_letter(combine(formula, (other_side, left), (undoes, -ONE, pinv(matrix))))
    return True


def _null_projector(matrix: Term) -> tuple[Term, Step]:
    """N = I − M⁺M, and the proof that MN = 0."""
    null = eye(matrix.columns) - pinv(matrix) * matrix
    first = parts(axiom("penrose", matrix))[0]
    return null, combine(equal(matrix * null, zero_like(matrix)), (first, -ONE))


def from_left_inverse(matrix: Term, undoes: Step) -> Step:
    """A square M is invertible, from a proof of LM = I."""
    left, (null, vanishes) = undoes.formula.arguments[0].arguments[0], _null_projector(matrix)
    unit = equal(pinv(matrix) * matrix, eye(matrix.rows))
    step = combine(unit, (undoes, ONE, null), (vanishes, -left))
    return axiom("definition_converse", make("invertible", matrix), using=[step])


def find_rank(
    knowledge: MatrixFacts, matrix: Term, pairs: int, squares: definiteness.Sum | None = None
) -> bool:
    """Add full row or column rank, if it can be shown. True if the matrix is known invertible."""
    context, square = knowledge.context, matrix.rows is matrix.columns
    names = ["invertible"] * 2 if square else ["full_column_rank", "full_row_rank"]
    context.structured.invert(matrix)
    is_open = square and not context.lookup(make("invertible", matrix))
    if is_open and (undoes := long_products.left_inverse(knowledge, matrix)):
        context.remember(from_left_inverse(matrix, undoes))
    if square and context.structured.met("expm"):
        _by_left_inverse(knowledge, matrix)
    for name, transpose in zip(names, (False, True), strict=True):
        goal = make(name, matrix)
        if context.lookup(goal) or context.samples.refute(goal):
            continue
        has_form = knowledge.rewriter.has_laws or knowledge.rewriter.replaced
        if step := has_form and knowledge.rewriter.rewrites(axiom("definition", goal).formula):
            context.add(axiom("definition_converse", goal, using=[step]))
        elif step := _full_rank(knowledge, matrix, transpose, pairs, squares):
            if transpose and square:
                step = axiom("one_sided_inverse", matrix, pinv(matrix), using=[step])
            context.add(axiom("definition_converse", goal, using=[step]))
    return square and bool(context.lookup(make("invertible", matrix)))


def _by_left_inverse(knowledge: MatrixFacts, matrix: Term) -> None:
    """Completion cannot cancel an exponential, since exp(−A)·exp(A) = I is no rule."""
    context = knowledge.context
    if not context.lookup(make("invertible", matrix)) and (left := _undoing(knowledge, matrix)):
        knowledge.introduce(left)
        if undoes := knowledge.rewritten(equal(left * matrix, eye(matrix.rows))):
            context.add(from_left_inverse(matrix, undoes))


def _undoing(knowledge: MatrixFacts, matrix: Term) -> Term | None:
    """A guess at the inverse of I − exp(−A), or of a word, letter by letter."""
    context, left = knowledge.context, eye(matrix.rows)
    for exponent in exponentials.exponents(knowledge, matrix):
        is_decay = knowledge.rewriter.rewrites(equal(matrix, left - expm(exponent)))
        if is_decay and definiteness.evident_squares(knowledge, -exponent):
            return pinv(expm(-exponent) - left) * expm(-exponent)
    words = coefficients(knowledge.rewriter.reduce(context.ring.algebra.expand(matrix))[0])
    if len(words) != 1:
        return None
    ((word, weight),) = words.items()
    for letter in map(context.ring.algebra.letter, word):
        if letter.operator == "expm":
            left = expm(-letter.arguments[0]) * left
        elif letter.operator in ("inverse", "pseudoinverse"):
            left = letter.arguments[0] * left
        elif letter.rows is letter.columns and context.lookup(make("invertible", letter)):
            left = pinv(letter) * left
        else:
            return None
    return context.ring.term(weight) ** -1 * left


def _full_rank(
    knowledge: MatrixFacts,
    matrix: Term,
    transpose: bool,
    pairs: int,
    squares: definiteness.Sum | None = None,
) -> Step | None:
    """M⁺M = I, or with `transpose` MM⁺ = I: whatever M sends to zero is zero."""
    if transpose:
        if not (step := _full_rank(knowledge, matrix.T, False, pairs)):
            return None
        flipped = both_transposed(step)
        law = both_transposed(axiom("pseudoinverse_transpose", matrix))
        return combine(equal(matrix * pinv(matrix), eye(matrix.rows)), flipped, (law, -matrix))
    ring = knowledge.context.ring
    null, vanishes = _null_projector(matrix)
    if not squares and matrix.rows is matrix.columns:
        # tr(NᵀMN) sees only the symmetric part of M.
        squares = definiteness.evident_squares(knowledge, HALF * (matrix + matrix.T))
    knowledge.import_scalars()
    rewriter = knowledge.rewriter.copy(knowledge.rewriter.nonzero)
    # N is one letter here, which keeps the completion small. The kernel will multiply it out.
    letter = (2 * ring.algebra.new_atom(null),)
    for step in [vanishes, *definiteness.common_kernel(squares, (null, vanishes))]:
        factor = step.formula.arguments[0].arguments[0]
        terms = {
            ring.algebra.monomial(scalars, word + letter): value
            for (scalars, word), value in ring.algebra.expand(factor).items()
        }
        rewriter.add(Equation(terms, (factor.rows, null.columns), step))
    target = {ring.algebra.monomial((), letter): fmpq(1)}
    for _ in range(0, pairs + 1, 10):
        rest, uses = rewriter.reduce(target)
        if not rest:
            zero = Equation(target, null.shape, uses=[u._replace(value=-u.value) for u in uses])
            return combine(equal(pinv(matrix) * matrix, eye(null.rows)), (zero.proof(ring), -ONE))
        if not rewriter.complete(10):
            break
    return None


def link(knowledge: MatrixFacts) -> None:
    """Equal matrices have equal pseudo-inverses, and transposes have transposed ones."""
    for new, old, other in alike(knowledge, knowledge.inverses):
        if ("linked", new, other) in knowledge.done:
            continue
        if same := knowledge.rewriter.rewrites(equal(new, other)):
            knowledge.once("linked", new, other)
            step = axiom("congruence", pinv(new), pinv(other), using=[same])
            if other is not old:
                law = axiom("pseudoinverse_transpose", old)
                step = chained(pinv(new), pinv(old).T, step, law)
            knowledge.equate(step)


def alike(knowledge: MatrixFacts, matrices: Sequence[Term]) -> Iterator[tuple[Term, Term, Term]]:
    """A matrix, one that is not later, and that one or its transpose if it rewrites the same."""
    form = knowledge.rewriter.form
    seen: dict[Hashable, list[tuple[Term, Term]]] = {}
    for new in matrices:
        own = form(new)
        seen.setdefault(form(new.T), []).append((new, new.T))
        for old, other in seen.setdefault(own, []):
            yield new, old, other
        seen[own].append((new, new))


def commute(knowledge: MatrixFacts, step: Step) -> None:
    """From AB = I with square factors, BA = I. A common factor of the other terms is A or B."""
    ring, difference = knowledge.context.ring, step.difference
    terms = ring.algebra.expand(difference)
    constant = coefficients(terms).get(())
    words = [word for _, word in terms if word]
    if constant is None or not words:
        return
    if len(words[0]) > long_products.LONG and words[0][:1] in knowledge.rewriter.replaced:
        return  # The inverse is written out, so each rotation cancels letter by letter.
    divisor = -ring.term(constant)
    not_zero = knowledge.rewriter.nonzero(divisor)
    if not not_zero:
        return
    law = axiom("reciprocal", divisor, using=[not_zero])
    knowledge.context.introduce(divisor**-1)
    size, shape = difference.rows, difference.shape
    for cut in range(1, len(words[0]) + 1):
        for head in (True, False):
            common = words[0][:cut] if head else words[0][-cut:]
            factor = knowledge.word(common)
            if factor.shape != shape or any(
                (w[:cut] if head else w[-cut:]) != common for w in words
            ):
                continue
            rest = {(s, w[cut:] if head else w[:-cut]): v for (s, w), v in terms.items() if w}
            other = divisor**-1 * matrix_term(ring, rest, shape)
            left, right = (factor, other) if head else (other, factor)
            unit = combine(equal(left * right, eye(size)), (step, divisor**-1), (law, eye(size)))
            knowledge.equate(axiom("one_sided_inverse", left, right, using=[unit]))
