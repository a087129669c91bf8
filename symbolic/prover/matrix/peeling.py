"""A matrix as a sum of squares with symbolic weights, by peeling off its longest word."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement
from typing import TYPE_CHECKING

from ...kernel.normal_form import Word
from ...kernel.terms import ONE, Term, at_least, equal, greater, zero_like
from ...kernel.theories.matrices import eye, trace
from ..base.polynomials import Polynomial, divided
from ..base.steps import axiom, combine, multiplied
from . import definiteness, exponentials
from .definiteness import Square, Sum, sum_term
from .equations import coefficients

if TYPE_CHECKING:
    from .facts import MatrixFacts

MOST_SQUARES = 6
MOST_KNOWN = 8


def as_squares(knowledge: MatrixFacts, matrix: Term) -> Sum | None:
    _bound_by_traces(knowledge, matrix)
    for exponent in exponentials.exponents(knowledge, matrix):
        if step := exponentials.tangent(knowledge, exponent):
            knowledge.semidefinite[step.formula.arguments[0]] = step
    squares = _peeled(knowledge, matrix, MOST_SQUARES)
    if squares is None:
        return None
    link = knowledge.rewritten(equal(matrix, sum_term(squares, zero_like(matrix))))
    return Sum(squares, link) if link else None


def _words(knowledge: MatrixFacts, matrix: Term) -> dict[Word, Polynomial]:
    """The words whose coefficients do not rewrite to 0, the longest last."""
    context = knowledge.context
    terms = coefficients(knowledge.rewriter.reduce(context.ring.algebra.expand(matrix))[0])
    words = [word for word in terms if context.system.rules.reduce(terms[word]).numerator]
    return {word: terms[word] for word in sorted(words, key=lambda word: (len(word), word))}


def _peeled(knowledge: MatrixFacts, matrix: Term, most: int) -> list[Square] | None:
    context, ring = knowledge.context, knowledge.context.ring
    words = _words(knowledge, matrix)
    if not words or not most:
        return None if words else []
    word, coefficient = words.popitem()
    for square in _with_word(knowledge, word, matrix.rows):
        own = _words(knowledge, square.form)
        if not own or next(reversed(own)) != word:
            continue
        quotient, remainder = divided(coefficient, own[word])
        weight = ring.term(coefficient) / ring.term(own[word]) if remainder else ring.term(quotient)
        if sign := context.side_condition(at_least(weight, 0)):
            square = square._replace(weight=sign)
            rest = _peeled(knowledge, matrix - sum_term([square], matrix), most - 1)
            if rest is not None:
                return [square, *rest]
    return None


def _with_word(knowledge: MatrixFacts, word: Word, size: Term) -> Iterator[Square]:
    """Each known matrix, between the end of the word and that end's transpose. Then products."""
    for half in range(len(word) // 2, -1, -1):
        root = knowledge.word(word[len(word) - half :], size)
        for middle in knowledge.metrics(root.rows)[:MOST_KNOWN]:
            yield Square(multiplied([]), middle, root)
    for pair in combinations(knowledge.metrics(size)[1:MOST_KNOWN], 2) if word[1:] else ():
        if middle_product := definiteness.commuting_product(knowledge, *pair):
            yield Square(multiplied([]), middle_product, eye(size))


def _bound_by_traces(knowledge: MatrixFacts, matrix: Term) -> None:
    """P ⪯ tr(P)·I, for each word of the matrix whose trace was met."""
    ring = knowledge.context.ring
    for word in _words(knowledge, matrix) if matrix.rows is not ONE else ():
        own = knowledge.word(word, matrix.rows)
        is_met = word and set(ring.of(trace(own)).degrees) <= set(knowledge.traces)
        if squares := is_met and definiteness.evident_squares(knowledge, own):
            step = axiom("below_its_trace", own, using=[definiteness.is_semidefinite(squares)])
            knowledge.semidefinite[step.formula.arguments[0]] = step


def add_scalar_bounds(knowledge: MatrixFacts) -> None:
    """If one or two semidefinite matrices sum to c·I, as A − μI and LI − A do, then c ≥ 0."""
    context, known = knowledge.context, list(knowledge.semidefinite.values())[:MOST_KNOWN]
    for pair in combinations_with_replacement(known, 2):
        p, q = (step.formula.arguments[0] for step in pair)
        if p.shape != q.shape or not knowledge.once("scalar bound", p, q):
            continue
        words = _words(knowledge, p + q)
        whole = context.side_condition(greater(p.rows, 0), 1) if list(words) == [()] else None
        scale = context.ring.term(words.get((), Polynomial()))
        if whole and (link := knowledge.rewriter.rewrites(equal(scale * eye(p.rows), p + q))):
            signs = [definiteness.trace_sign(Square(multiplied([]), x, eye(p.rows))) for x in pair]
            bound = combine(at_least(p.rows * scale, 0), link, *signs)
            context.add(axiom("divide_nonnegative", p.rows, scale, using=[whole, bound]))
