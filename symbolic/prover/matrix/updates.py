"""A formula for the pseudo-inverse of a sum, such as A + cdᵀ, checked without meeting that.

Its Penrose equations, as rewrite rules, would overlap without end and help with nothing. So the
formula X is checked in their place. The products MX and XM are simplified once and then stand for
themselves, and the pseudo-inverse of a vector is eliminated by its definition.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import ONE, Term, equal, replace, total, unequal, zero_like
from ...kernel.theories.inverses import penrose_equations, pinv
from ...kernel.theories.matrices import trace
from ..base.effort import Effort
from ..base.steps import (
    Step,
    Summand,
    assume,
    axiom,
    both_transposed,
    by_substitution,
    cases,
    combine,
)
from ..base.values import closed_subterms
from . import by_entries
from .definitions import eliminated
from .equations import coefficients, matrix_term, summands

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

PAIRS = 300


def prove(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    if effort > Effort.LINEAR:
        return None
    (left, right), expand = goal.arguments, context.ring.algebra.expand
    for side, own, other in ((ONE, left, right), (-ONE, right, left)):
        terms = own.arguments if own.operator == "add" else (own,)
        for inverse in (term for term in terms if term.operator == "pseudoinverse"):
            formula = total([other, *(-term for term in terms if term is not inverse)])
            is_sum = len(expand(inverse.arguments[0])) > 1 and terms.count(inverse) == 1
            if is_sum and _applies(context, inverse, formula):
                with context.ring.budget.share(0.6):
                    step = _without_vectors(eliminated(context), inverse, formula, recurse)
                    return step and combine(goal, (step, side))
                return None
    return None


def _applies(context: Context, inverse: Term, formula: Term) -> bool:
    if inverse in context.matrices.met:
        return False
    inside = closed_subterms(formula)
    if inverse in inside or by_entries.applies(context.matrices, equal(inverse, formula)):
        return False
    return any(term.operator == "pseudoinverse" for term in inside)


def _without_vectors(context: Context, inverse: Term, formula: Term, recurse: Prove) -> Step | None:
    """v⁺ is vᵀ/‖v‖², or else v is 0, and so is v⁺."""
    found = (x for x in closed_subterms(formula) if x.operator == "pseudoinverse")
    letter = next((x for x in found if ONE in (x.rows, x.columns)), None)
    if letter is None:
        return _by_penrose(context, inverse.arguments[0], formula)
    (vector,), goal = letter.arguments, equal(inverse, formula)
    square = trace(vector.T * vector)

    def given(inner: Context, law: Step) -> Step | None:
        value = law.formula.arguments[1]
        left, right = replace(goal, {letter: value}).arguments
        step = _without_vectors(inner, left, right, recurse)
        return step and by_substitution(goal, [law], step)

    def not_zero(inner: Context, step: Step) -> Step | None:
        inner.add(step)
        return given(inner, _of_vector(vector, square, step))

    if step := recurse(context.copy(), unequal(square, 0), Effort.ALGEBRA):
        return not_zero(context, step)
    split = axiom("excluded_middle", unequal(square, 0))
    apart, vanishing = split.formula.arguments
    second = not_zero(context.assuming(apart), assume(apart))
    inner = context.assuming(vanishing)
    zero = second and recurse(inner, equal(vector, zero_like(vector)), Effort.ALGEBRA)
    first = zero and given(inner, _of_zero(vector, zero))
    return first and second and cases(goal, split, [second, first])


def _of_vector(vector: Term, square: Term, not_zero: Step) -> Step:
    law, value = axiom("reciprocal", square, using=[not_zero]), square**-1 * vector.T
    outer, inner, *symmetric = penrose_equations(vector, value)
    proofs = [combine(outer, (law, vector)), combine(inner, (law, value)), *map(combine, symmetric)]
    return axiom("penrose_unique", vector, value, using=proofs)


def _of_zero(vector: Term, zero: Step) -> Step:
    outer, *others = penrose_equations(vector, value := zero_like(vector.T))
    proofs = [combine(outer, (zero, -ONE)), *map(combine, others)]
    return axiom("penrose_unique", vector, value, using=proofs)


def _by_penrose(context: Context, matrix: Term, formula: Term) -> Step | None:
    knowledge = context.matrices
    knowledge.introduce(matrix)
    knowledge.introduce(formula)
    context.settle()
    knowledge.rewriter.complete(PAIRS)
    context.settle()
    if context.absurdity:
        return context.lookup(equal(pinv(matrix), formula))
    proofs = []
    for first, second in ((matrix, formula), (formula, matrix)):
        named = _simplified(context, first * second)
        projector = named.formula.arguments[1]
        symmetric = knowledge.rewritten(equal(projector.T, projector))
        fixes = symmetric and knowledge.rewritten(equal(projector * first, first))
        if not symmetric or not fixes:
            return None
        flipped = both_transposed(named)
        whole = first * second
        proofs.append(combine(equal(whole.T, whole), flipped, symmetric, (named, -ONE)))
        proofs.append(combine(equal(whole * first, first), (named, ONE, first), fixes))
    return axiom("penrose_unique", matrix, formula, using=proofs)


def _simplified(context: Context, matrix: Term) -> Step:
    """That the matrix is its normal form, less the words whose coefficients vanish."""
    knowledge, ring = context.matrices, context.ring
    rest, uses = knowledge.rewriter.reduce(ring.algebra.expand(matrix))
    dropped: list[Summand] = []
    for word, coefficient in coefficients(rest).items():
        if step := context.side_condition(ring.relation("equal", coefficient), 0):
            dropped.append((step, knowledge.word(word, matrix.rows)))
            rest = {monomial: value for monomial, value in rest.items() if monomial[1] != word}
    formula = equal(matrix, matrix_term(ring, rest, matrix.shape))
    return combine(formula, *summands(ring, uses, matrix.shape, -1), *dropped)
