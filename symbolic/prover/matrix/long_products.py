"""The inverse and the determinant of a long product, by halving it.

Completion would take one letter off at a time, and meet every shorter product on the way.
"""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from ...kernel.normal_form import Word
from ...kernel.terms import ONE, Term, equal, make, product, unequal
from ...kernel.theories.determinants import det
from ...kernel.theories.inverses import pinv
from ...kernel.theories.matrices import eye
from ..base.steps import Step, all_proved, axiom, combine
from .equations import coefficients

if TYPE_CHECKING:
    from .facts import MatrixFacts

LONG = 5


def _square_factors(knowledge: MatrixFacts, word: Word) -> list[Term]:
    """The shortest square stretches of a square word, if it is long."""
    if len(word) < LONG:
        return []
    size = knowledge.context.ring.algebra.size
    cuts = [0, *(i + 1 for i, letter in enumerate(word) if size(letter, 1) is size(word[0], 0))]
    return [knowledge.word(word[start:end]) for start, end in pairwise(cuts)]


def left_inverse(knowledge: MatrixFacts, matrix: Term) -> Step | None:
    """LM = I, if M is a multiple of a long product whose factors are all known to be invertible."""
    ring = knowledge.context.ring
    words = coefficients(ring.algebra.expand(matrix))
    if len(words) != 1 or matrix.rows is not matrix.columns:
        return None
    ((word, weight),) = words.items()
    factors = _square_factors(knowledge, word)
    if len(factors) < LONG or not (not_zero := knowledge.rewriter.nonzero(ring.term(weight))):
        return None
    if not (proofs := all_proved(partial(_undone, knowledge), factors)):
        return None
    whole, scale, unit = _undone_together(proofs), ring.term(weight), eye(matrix.rows)
    left = whole.formula.arguments[0].arguments[0]
    if scale is ONE:
        return combine(equal(_times(left, matrix), unit), whole)
    law = axiom("reciprocal", scale, using=[not_zero])
    formula = equal(_times(scale**-1 * left, matrix), unit)
    return combine(formula, (whole, scale**-1 * scale), (law, unit))


def _times(left: Term, right: Term) -> Term:
    """A product that keeps its two arguments, whatever they are."""
    return make("multiply", left, right)


def _undone(knowledge: MatrixFacts, factor: Term) -> Step | None:
    is_flipped = factor.operator == "transpose"
    plain = factor.arguments[0] if is_flipped else factor
    if knowledge.context.samples.refute(make("invertible", plain)):
        return None
    rewrites, unit = knowledge.rewriter.rewrites, eye(factor.rows)
    if knowledge.context.lookup(make("orthogonal", plain)):
        return rewrites(equal(_times(factor.T, factor), unit))
    inverse = plain.arguments[0] if plain.operator in ("inverse", "pseudoinverse") else pinv(plain)
    knowledge.introduce(inverse)
    left = inverse.T if is_flipped else inverse
    return rewrites(equal(_times(left, factor), unit))


def _undone_together(proofs: list[Step]) -> Step:
    """From KU = I and LV = I for the two halves, (LK)(UV) = I."""
    if len(proofs) == 1:
        return proofs[0]
    half = len(proofs) // 2
    first, second = _undone_together(proofs[:half]), _undone_together(proofs[half:])
    (k, u), (ell, v) = (step.formula.arguments[0].arguments for step in (first, second))
    formula = equal(_times(_times(ell, k), _times(u, v)), eye(u.rows))
    return combine(formula, (first, ell, v), second)


def determinant_law(knowledge: MatrixFacts, word: Word) -> Step | None:
    """The determinant of a long word, as the product of those of its square factors."""
    factors = _square_factors(knowledge, word)
    return _determinant_of(factors) if len(factors) >= LONG else None


def invertible_factors(knowledge: MatrixFacts, regular: Step) -> list[Step]:
    """If a long product is invertible, so is each square factor, as its determinant is not 0."""
    (matrix,) = regular.formula.arguments
    terms = knowledge.context.ring.algebra.expand(matrix)
    words = [word for (scalars, word), value in terms.items() if value == 1 and not scalars]
    factors = _square_factors(knowledge, words[0]) if len(terms) == len(words) == 1 else []
    known = (knowledge.context.lookup(make("invertible", factor)) for factor in factors)
    if len(factors) < LONG or all(known):
        return []
    law, determinants = _determinant_of(factors), [det(factor) for factor in factors]
    not_zero = axiom("determinant_nonzero", matrix, using=[regular])
    whole = product(determinants)
    same = combine(equal(det(matrix), whole), law)
    moved = axiom("congruence", not_zero.formula, unequal(whole, 0), using=[not_zero, same])
    each = axiom("product_nonzero_converse", *determinants, using=[moved])
    return [axiom("determinant_nonzero_converse", x, using=[each]) for x in factors]


def _determinant_of(factors: list[Term]) -> Step:
    if len(factors) == 1:
        return combine(equal(det(factors[0]), det(factors[0])))
    half = len(factors) // 2
    first, second = _determinant_of(factors[:half]), _determinant_of(factors[half:])
    (det_u, of_u), (det_v, of_v) = first.formula.arguments, second.formula.arguments
    law = axiom("determinant_product", *det_u.arguments, *det_v.arguments)
    formula = equal(law.formula.arguments[0], of_u * of_v)
    return combine(formula, law, (first, det_v), (second, of_u))
