"""Letters that are equal because their arguments are."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import Term, equal
from ..base.steps import Step, all_proved, axiom
from ..matrix.completion import Rewriter
from ..matrix.equations import matrix_term

if TYPE_CHECKING:
    from ..context import Context


def reduced(rewriter: Rewriter, matrix: Term) -> Term:
    """The matrix in normal form."""
    ring = rewriter.ring
    return matrix_term(ring, rewriter.reduce(ring.algebra.expand(matrix))[0], matrix.shape)


def only_letter(rewriter: Rewriter, matrix: Term, operator: str) -> Term | None:
    """The letter that the matrix rewrites to, if it has this operator."""
    normal = reduced(rewriter, matrix)
    return normal if normal.operator == operator else None


def congruent(context: Context, old: Term, new: Term) -> Step | None:
    """old = new, if rewriting shows that their arguments are equal."""
    pairs = list(zip(old.arguments, new.arguments, strict=False))
    if old.data != new.data or any(a.shape != b.shape for a, b in pairs):
        return None

    def prove(formula: Term) -> Step | None:
        if formula.arguments[0].shape:
            return context.matrices.rewritten(formula)
        return context.side_condition(formula, 0)

    proofs = all_proved(prove, (equal(a, b) for a, b in pairs if a is not b))
    return None if proofs is None else axiom("congruence", old, new, using=proofs)


def link_to_others(context: Context, letter: Term) -> None:
    knowledge = context.matrices
    others = context.structured.met(letter.operator)
    for other in others[: others.index(letter)]:
        version = knowledge.rewriter.version, context.system.version
        is_open = ("linked", letter, other) not in knowledge.done
        is_due = is_open and knowledge.once("link", letter, other, version)
        if is_due and (step := congruent(context, letter, other)):
            knowledge.once("linked", letter, other)
            context.add(step)


def link_elements(context: Context) -> None:
    """Entries of one matrix, at indices that have turned out to be equal."""
    rules, knowledge = context.system.rules, context.matrices
    elements = context.structured.met("element")
    if not knowledge.once("elements", len(elements), len(rules.by_atom)):
        return
    first: dict[object, Term] = {}
    for term in elements:
        place = [rules.reduce(context.ring.of(index)).numerator for index in term.arguments[1:]]
        other = first.setdefault((term.arguments[0], *place), term)
        is_new = other is not term and knowledge.once("linked", term, other)
        if is_new and (step := congruent(context, term, other)):
            context.add(step)
