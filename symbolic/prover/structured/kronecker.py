"""Kronecker products and vec. In normal form their arguments are single words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from ...kernel.normal_form import Word, transposed
from ...kernel.terms import ONE, ZERO, Term, equal
from ...kernel.theories.inverses import pinv
from ...kernel.theories.kronecker import kron
from ...kernel.theories.matrices import eye
from ..base.steps import Step, axiom, both_transposed, chained, combine, parts
from ..matrix import definiteness
from ..matrix.completion import Rewriter
from ..matrix.equations import Equation, Use, coefficients, word_term
from .arguments import only_letter

if TYPE_CHECKING:
    from ..context import Context

MOST_MULTIPLIERS = 6


def law(rewriter: Rewriter, part: Word) -> Step | None:
    algebra = rewriter.ring.algebra
    first, *rest = (algebra.atoms[letter >> 1] for letter in part)
    if rest and (step := _absorbed(rewriter, part)):
        return step
    if first.operator not in ("kronecker", "vec"):
        return None
    if not rest:
        if not part[0] & 1:
            return _simplified(rewriter, first)
        if first.operator == "kronecker":
            return axiom("kronecker_transpose", *first.arguments)
        return both_transposed(step) if (step := _simplified(rewriter, first)) else None
    (second,) = rest
    if first.operator == "vec":
        if not part[0] & 1 or second.operator != "kronecker" or part[1] & 1:
            return None
        step = _on_vec(kron(*(each.T for each in second.arguments)), first)
        swap = both_transposed(axiom("kronecker_transpose", *second.arguments))
        right = step.formula.arguments[1].T if step else first
        return step and combine(
            equal(first.T * second, right), both_transposed(step), (swap, first.T)
        )
    if part[0] & 1 or part[1] & 1:
        return None
    if second.operator == "vec":
        return _on_vec(first, second)
    fits = second.operator == "kronecker" and all(
        a.columns is b.rows for a, b in zip(first.arguments, second.arguments, strict=True)
    )
    return axiom("kronecker_product", *first.arguments, *second.arguments) if fits else None


def _absorbed(rewriter: Rewriter, part: Word) -> Step | None:
    """(x ⊗ A)·B = x ⊗ AB for a column x, since B is 1 ⊗ B. The same for A ⊗ x, and for rows."""
    algebra = rewriter.ring.algebra
    letters = [*map(algebra.letter, part)]
    kinds = [algebra.atoms[letter >> 1].operator for letter in part]
    if kinds.count("kronecker") != 1 or "vec" in kinds:
        return None
    side = kinds.index("kronecker")
    own, other = letters[side], letters[1 - side]
    inner_sizes = [each.rows if side else each.columns for each in own.arguments]
    if own.operator != "kronecker" or inner_sizes.count(ONE) != 1:
        return None
    unit = parts(axiom("kronecker_unit", other))[inner_sizes.index(ONE)]
    pair = (unit.formula.arguments[0], own) if side else (own, unit.formula.arguments[0])
    law = axiom("kronecker_product", *pair[0].arguments, *pair[1].arguments)
    padding = (unit, -ONE, own) if side else (unit, -own)
    return combine(equal(letters[0] * letters[1], law.formula.arguments[1]), law, padding)


def _on_vec(product: Term, stacked: Term) -> Step | None:
    (b, a), (x,) = product.arguments, stacked.arguments
    return axiom("vec_product", a, x, b.T) if (a.columns, b.columns) == x.shape else None


def _simplified(rewriter: Rewriter, letter: Term) -> Step | None:
    for place in range(len(letter.arguments)):
        if step := _linear(rewriter, letter, place):
            return step
    expand = rewriter.ring.algebra.expand
    if letter.operator == "vec":
        is_column = letter.arguments[0].columns is ONE
        return axiom("vec_column", *letter.arguments) if is_column else _outer(rewriter, letter)
    a, b = letter.arguments
    units = [not any(word for _, word in expand(each)) for each in (a, b)]
    if all(units):
        return axiom("kronecker_identity", a.rows, b.rows)
    for place, (own, other) in enumerate(((a, b), (b, a))):
        if units[place] and own.rows is ONE:
            return parts(axiom("kronecker_unit", other))[place]
    inner = only_letter(rewriter, a, "kronecker")
    return axiom("kronecker_associative", *inner.arguments, b) if inner else None


def _outer(rewriter: Rewriter, letter: Term) -> Step | None:
    """vec(uvᵀ) = v ⊗ u."""
    ring = rewriter.ring
    ((_, word),) = ring.algebra.expand(letter.arguments[0])
    cut = next((i + 1 for i, x in enumerate(word) if ring.algebra.size(x, 1) is ONE), 0)
    if not cut:
        return None
    law = axiom(
        "vec_product", word_term(ring, word[:cut], ONE), eye(ONE), word_term(ring, word[cut:], ONE)
    )
    outer = law.formula.arguments[0].arguments[0]
    return combine(equal(letter, outer), (law, -ONE), (axiom("vec_column", eye(ONE)), outer))


def _linear(rewriter: Rewriter, letter: Term, place: int) -> Step | None:
    """Rewrite one argument, and take its sum and its coefficients outside."""
    ring, argument = rewriter.ring, letter.arguments[place]
    terms = ring.algebra.expand(argument)
    normal = rewriter.reduce(terms)[0]
    if normal == terms and [(scalars, c) for (scalars, _), c in terms.items()] == [((), 1)]:
        return None
    pairs = [
        (ring.term(weight), word_term(ring, word, argument.rows))
        for word, weight in coefficients(normal).items()
    ] or [(ZERO, argument)]
    listed = [part for pair in pairs for part in pair]
    if letter.operator == "vec":
        spread = axiom("vec_linear", *listed)
    else:
        spread = parts(axiom("kronecker_linear", letter.arguments[1 - place], *listed))[place]
    middle, end = spread.formula.arguments
    if not (same := rewriter.rewrites(equal(argument, middle.arguments[place]))):
        return None
    return chained(letter, end, axiom("congruence", letter, middle, using=[same]), spread)


def add_facts(context: Context, letter: Term) -> None:
    """Of the letters that this one multiplies out to, find those that are semidefinite."""
    knowledge, ring = context.matrices, context.ring
    if letter.operator == "vec":
        return
    for _, word in knowledge.rewriter.reduce(ring.algebra.expand(letter))[0]:
        own = knowledge.word(word, letter.rows)
        if own.operator == "kronecker" and own not in knowledge.semidefinite:
            squares = [definiteness.evident_squares(knowledge, each) for each in own.arguments]
            proofs = [definiteness.is_semidefinite(each) for each in squares if each]
            if len(proofs) == 2:
                knowledge.semidefinite[own] = axiom(
                    "kronecker_semidefinite", *own.arguments, using=proofs
                )


def add_trace_facts(context: Context, term: Term, word: Word) -> None:
    letters = [context.ring.atoms[letter >> 1] for letter in word]
    operators = [letter.operator for letter in letters]
    if operators == ["kronecker"] and all(x.rows is x.columns for x in letters[0].arguments):
        context.define(axiom("kronecker_trace", *letters[0].arguments), term)
    elif operators == ["vec", "vec"] and (word[0] ^ word[1]) & 1:
        a, b = (letter.arguments[0] for letter in letters)
        if a.shape == b.shape:
            context.define(axiom("vec_inner_product", a, b), term)


def determinant_laws(context: Context, matrix: Term) -> list[Step]:
    letter = only_letter(context.matrices.rewriter, matrix, "kronecker")
    fits = letter and all(each.rows is each.columns for each in letter.arguments)
    return [axiom("kronecker_determinant", *letter.arguments)] if letter and fits else []


def invert(context: Context, matrix: Term) -> None:
    knowledge = context.matrices
    letter = only_letter(knowledge.rewriter, matrix, "kronecker")
    if knowledge.is_replaced(pinv(matrix)):
        return
    if letter and (same := knowledge.rewriter.rewrites(equal(matrix, letter))):
        law = axiom("kronecker_pseudoinverse", *letter.arguments)
        moved = axiom("congruence", pinv(matrix), pinv(letter), using=[same])
        knowledge.replace_letter(chained(pinv(matrix), law.formula.arguments[1], moved, law))


def refresh(context: Context) -> None:
    """A rule that starts with a ⊗ must also reach the products that have swallowed that letter."""
    knowledge, ring = context.matrices, context.ring
    letters = context.structured.met("kronecker")[:MOST_MULTIPLIERS]
    for letter in letters:
        if knowledge.once("kronecker", letter, len(knowledge.semidefinite)):
            add_facts(context, letter)
    stated = {word for x in letters for _, word in ring.algebra.expand(x)}
    for rule in knowledge.rewriter.all_rules() if letters else ():
        shape = rule.equation.shape
        if shape and len(rule.word) > 1 and rule.word[:1] in stated:
            for word in sorted(each for own in stated for each in (own, transposed(own)) if own):
                fits = ring.algebra.size(word[-1], 1) is shape[0]
                if fits and knowledge.once("multiple", word, rule.word):
                    use = Use(fmpq(1), (), word, rule.equation, ())
                    size = ring.algebra.size(word[0], 0)
                    knowledge.rewriter.add(Equation.sum(ring, [use], (size, shape[1])))
