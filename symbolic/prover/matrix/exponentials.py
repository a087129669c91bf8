"""exp(A) ⪰ I + A for a symmetric A, by the mean value theorem, and what follows from it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.derivatives import differentiate
from ...kernel.inference import rising
from ...kernel.terms import HALF, ONE, TRUE, ZERO, Term, at_least, conjuncts, equal, make
from ...kernel.theories.matrices import eye, trace
from ...kernel.theories.matrix_functions import expm
from ..base.quantifiers import for_all
from ..base.steps import Step, assume, axiom, chained, combine, monotone, multiplied, parts, restate
from .definiteness import Square, Sum, evident_squares, square_sign, sum_term

if TYPE_CHECKING:
    from .facts import MatrixFacts


def exponents(knowledge: MatrixFacts, matrix: Term) -> list[Term]:
    """The A of each exp(A) that is a term of the matrix."""
    if not knowledge.context.structured.met("expm"):
        return []
    terms = knowledge.rewriter.reduce(knowledge.context.ring.algebra.expand(matrix))[0]
    words = dict.fromkeys(knowledge.word(word, matrix.rows) for _, word in terms)
    return [word.arguments[0] for word in words if word.operator == "expm"]


def tangent(knowledge: MatrixFacts, exponent: Term) -> Step | None:
    """exp(A) − I − A is semidefinite, if A is symmetric."""
    if not (symmetric := knowledge.rewriter.rewrites(equal(exponent.T, exponent))):
        return None
    links = knowledge.context.structured.links
    excess = expm(exponent) - eye(exponent.rows) - exponent
    column, share = links.arbitrary(make("zero", exponent.rows, ONE)), links.arbitrary(ONE)
    if not (rise := _rise(knowledge, symmetric, column, share)):
        return None
    at_zero = axiom("exponential_scalar", ZERO, exponent.rows), axiom("exp_sum")
    form, start = at_least(trace(column.T * excess * column), 0), eye(exponent.rows) + exponent
    sign = combine(form, rise, *((step, column.T, start * column) for step in at_zero))
    mirrored = combine(equal(excess.T, excess), _mirrored(symmetric, ONE), (symmetric, -ONE))
    using = [
        axiom("definition_converse", make("symmetric", excess), using=[mirrored]),
        for_all(column, TRUE, sign),
    ]
    return axiom("semidefinite_by_forms", excess, using=using)


def _mirrored(symmetric: Step, scale: Term) -> Step:
    """exp(cA)ᵀ = exp(cA), from Aᵀ = A."""
    a = scale * symmetric.formula.arguments[1]
    same = combine(equal(a.T, a), (symmetric, scale))
    step = axiom("congruence", expm(a.T), expm(a), using=[same])
    return chained(expm(a).T, expm(a), axiom("function_transpose", expm(a)), step)


def _rise(knowledge: MatrixFacts, symmetric: Step, v: Term, s: Term) -> Step | None:
    """vᵀexp(sA)(I + (1 − s)A)v rises from s = 0 to 1, as its slope is (1 − s)‖exp(sA/2)Av‖²."""
    a, left = symmetric.formula.arguments[1], ONE - s
    whole, half, line = expm(s * a), HALF * s * a, eye(a.rows) + left * a
    body, speed = trace(v.T * whole * line * v), differentiate(s * a, s)
    inside, needed = rising(body, s, ZERO, ONE, False)
    *needs, sign = conjuncts(needed)
    proofs = [step for need in needs if (step := knowledge.context.side_condition(need, 1))]
    if len(proofs) < len(needs):
        return None

    def commuting(x: Term, y: Term) -> list[Step]:
        return [combine(equal(x * y, y * x))]

    square = square_sign(expm(half) * a * v)
    slope = combine(
        sign,
        multiplied([combine(at_least(left, 0), parts(assume(inside))[1]), square]),
        (
            axiom("exponential_commuting_slope", s * a, speed, using=commuting(s * a, speed)),
            v.T,
            line * v,
        ),
        (axiom("function_intertwines", whole, a, s * a, using=commuting(s * a, a)), -v.T, v),
        (symmetric, -left * v.T, expm(half).T * expm(half) * a * v),
        (_mirrored(symmetric, HALF * s), -left * v.T * a, expm(half) * a * v),
        (axiom("exponential_sum", half, half, using=commuting(half, half)), -left * v.T * a, a * v),
    )
    order = combine(at_least(ONE, ZERO))
    return monotone(body, s, ZERO, ONE, order, restate(needed, slope, *proofs))


def as_squares(knowledge: MatrixFacts, matrix: Term) -> Sum | None:
    """For a semidefinite A, exp(A) − I is the excess over the tangent, plus A.

    I − exp(−A) is the same, between two factors exp(−A/2).
    """
    for exponent in exponents(knowledge, matrix):
        for rate, root in ((exponent, eye(matrix.rows)), (-exponent, expm(HALF * exponent))):
            if not knowledge.rewriter.rewrites(
                equal(matrix, root * (expm(rate) - eye(matrix.rows)) * root)
            ):
                continue
            linear, excess = evident_squares(knowledge, rate), tangent(knowledge, rate)
            if linear and excess:
                knowledge.introduce(root)
                parts = [Square(multiplied([]), excess, eye(matrix.rows)), *linear.squares]
                squares = [square.times(root) for square in parts]
                if link := knowledge.rewriter.rewrites(equal(matrix, sum_term(squares, matrix))):
                    return Sum(squares, link)
    return None
