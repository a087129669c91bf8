"""Determinants, broken down by the product rule and det(I + AB) = det(I + BA)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.normal_form import Expansion, Word
from ...kernel.terms import ONE, ZERO, Term, equal, make, subterms, unequal
from ...kernel.theories.determinants import det
from ...kernel.theories.inverses import pinv
from ...kernel.theories.matrices import eye, trace
from ..base.steps import Step, axiom, chained, combine, parts
from . import definiteness, inverses, long_products
from .equations import coefficients, matrix_term

if TYPE_CHECKING:
    from .facts import MatrixFacts

MOST_DETERMINANTS = 60


def add_facts(knowledge: MatrixFacts, term: Term) -> None:
    context, (matrix,) = knowledge.context, term.arguments
    # The laws for a sum or a product lead to further determinants, and those for a letter end.
    compound = sum(_is_compound(knowledge, each) for each in knowledge.determinants)
    if _is_compound(knowledge, term) and compound >= MOST_DETERMINANTS:
        return
    knowledge.determinants.append(term)
    if matrix.rows is ONE:
        entry = axiom("written_out", term), (axiom("written_out", trace(matrix)), -ONE)
        context.define(combine(equal(term, trace(matrix)), *entry), term)
        return
    if squares := definiteness.evident_squares(knowledge, matrix):
        positive = definiteness.is_semidefinite(squares)
        context.add(axiom("determinant_semidefinite", matrix, using=[positive]))
        if not context.samples.refute(make("invertible", matrix)):
            inverses.find_rank(knowledge, matrix, inverses.QUICK_PAIRS, squares)
    _signs(knowledge, term)
    terms = context.ring.algebra.expand(matrix)
    for law in context.structured.determinant_laws(matrix) or _laws(knowledge, terms, matrix.rows):
        _use(knowledge, term, law)
    reduced = knowledge.rewriter.reduce(terms)[0]
    # For the inverse of a long product, the law above is enough.
    is_long = any(word[long_products.LONG :] for _, word in reduced) and _is_inverse(
        knowledge, matrix
    )
    if reduced != terms and not is_long:
        smaller = det(matrix_term(context.ring, reduced, matrix.shape))
        _use(knowledge, term, combine(equal(smaller, smaller)))


def _is_compound(knowledge: MatrixFacts, determinant: Term) -> bool:
    (matrix,), opaque = determinant.arguments, knowledge.context.ring.algebra.opaque
    return matrix.operator in ("add", "multiply") and matrix not in opaque


def _use(knowledge: MatrixFacts, term: Term, law: Step) -> None:
    """`law` gives the determinant of a matrix that rewrites to this one's."""
    old, new = law.formula.arguments
    knowledge.introduce(old.arguments[0])
    if same := knowledge.rewriter.rewrites(equal(term.arguments[0], old.arguments[0])):
        step = axiom("congruence", term, old, using=[same])
        knowledge.context.define(chained(term, new, step, law), term)


def _laws(knowledge: MatrixFacts, terms: Expansion, size: Term) -> list[Step]:
    ring, shape, grouped = knowledge.context.ring, (size, size), coefficients(terms)
    words = list(grouped)

    def rest(start: int, end: int) -> Term:
        kept = {(s, w[start : len(w) - end]): value for (s, w), value in terms.items() if w}
        inner = knowledge.context.ring.algebra.size
        first = next(word for word in words if word)
        rows = inner(first[start - 1], 1) if start else size
        return matrix_term(ring, kept, (rows, inner(first[-end], 0) if end else size))

    if len(words) <= 1:
        scale = ring.term(grouped[words[0]]) if words else ZERO
        body = knowledge.word(words[0] if words else (), size)
        scaled, unit = parts(axiom("determinant_scaled", scale, body))
        if scale is not ONE or not words[0]:
            return [scaled if scale is not ONE else unit]
        if len(words[0]) == 1:
            return _letter_laws(knowledge, words[0])
        if law := long_products.determinant_law(knowledge, words[0]):
            return [law]
    laws = []
    longer = [word for word in words if word]
    for cut in range(1, min(map(len, longer)) + 1):
        head, tail = (knowledge.word(part) for part in (longer[0][:cut], longer[0][-cut:]))
        same_head = all(word[:cut] == longer[0][:cut] for word in longer)
        same_tail = all(word[-cut:] == longer[0][-cut:] for word in longer)
        if () not in grouped and same_head and head.columns is size:
            return [axiom("determinant_product", head, rest(cut, 0))]
        if () not in grouped and same_tail and tail.rows is size:
            return [axiom("determinant_product", rest(0, cut), tail)]
        if () in grouped and ring.term(grouped[()]) is ONE and cut == 1:
            laws += [axiom("determinant_swap", head, rest(1, 0))] if same_head else []
            laws += [axiom("determinant_swap", rest(0, 1), tail)] if same_tail else []
    whole = matrix_term(ring, terms, shape)
    if () in grouped:
        scale = ring.term(grouped[()])
        if scale is not ONE and knowledge.rewriter.nonzero(scale):
            knowledge.context.introduce(scale**-1)
            knowledge.import_scalars()
            inner = eye(size) + scale**-1 * rest(0, 0)
            laws.append(parts(axiom("determinant_scaled", scale, inner))[0])
        return laws
    for word in words if words[1:] else ():
        factor = knowledge.word(word)
        if knowledge.context.lookup(make("invertible", factor)) or _is_inverse(knowledge, factor):
            undo = factor.arguments[0] if _is_inverse(knowledge, factor) else pinv(factor)
            quotient = knowledge.rewriter.reduce(ring.algebra.expand(undo * whole))[0]
            laws.append(axiom("determinant_product", factor, matrix_term(ring, quotient, shape)))
    return laws


def _is_inverse(knowledge: MatrixFacts, letter: Term) -> bool:
    inverse = letter.operator in ("inverse", "pseudoinverse")
    square = inverse and letter.rows is letter.columns
    return square and bool(knowledge.context.lookup(make("invertible", *letter.arguments)))


def _letter_laws(knowledge: MatrixFacts, word: Word) -> list[Step]:
    letter = knowledge.word(word)
    if letter.operator == "transpose":
        return [axiom("determinant_transpose", *letter.arguments)]
    if _is_inverse(knowledge, letter):
        (matrix,), unit = letter.arguments, eye(letter.rows)
        if undoes := knowledge.rewriter.rewrites(equal(letter * matrix, unit)):
            same = axiom("congruence", det(letter * matrix), det(unit), using=[undoes])
            one = parts(axiom("determinant_scaled", ONE, unit))[1]
            law = axiom("determinant_product", letter, matrix)
            step = combine(equal(det(letter) * det(matrix), 1), (law, -ONE), same, one)
            knowledge.context.define(step, det(letter))
    return []


def _signs(knowledge: MatrixFacts, term: Term) -> None:
    context, (matrix,) = knowledge.context, term.arguments
    if known := context.lookup(make("invertible", matrix)):
        context.add(axiom("determinant_nonzero", matrix, using=[known]))
    elif term in knowledge.stated and (step := context.side_condition(unequal(term, 0), 1)):
        context.add(axiom("determinant_nonzero_converse", matrix, using=[step]))


def refresh(knowledge: MatrixFacts) -> None:
    context, known = knowledge.context, knowledge.determinants
    for fact in list(knowledge.facts) if known else ():
        sides = fact.formula.arguments
        square = fact.formula.operator == "equal" and sides[0].rows is sides[0].columns
        stated = square and not any(part.operator == "pseudoinverse" for part in subterms(*sides))
        if stated and knowledge.once("determinants", fact):
            context.add(axiom("congruence", *map(det, sides), using=[fact]))
    for term in list(known):
        _signs(knowledge, term)
    if knowledge.once("determinants", len(known), knowledge.rewriter.version):
        for new, old, other in inverses.alike(knowledge, [term.arguments[0] for term in known]):
            if not context.system.vanishes(equal(det(new), det(old))):
                same = combine(equal(det(old), det(old)))
                _use(
                    knowledge,
                    det(new),
                    same if other is old else axiom("determinant_transpose", old),
                )
