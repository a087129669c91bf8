"""Matrices of a literal size, handed to the scalar prover entry by entry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.entries import has_literal_size
from ...kernel.evaluation import evaluate, literal_term
from ...kernel.logic import negate
from ...kernel.terms import ONE, Term, equal, subterms, unequal
from ...kernel.theories.determinants import det
from ...kernel.theories.inverses import pinv
from ...kernel.theories.matrices import trace
from ..base.polynomials import Polynomial
from ..base.steps import Step, assume, axiom, by_contradiction, clash, combine, evaluated, parts

if TYPE_CHECKING:
    from ..context import Context
    from .facts import MatrixFacts


def applies(knowledge: MatrixFacts, term: Term) -> bool:
    if not knowledge.by_entries or term.operator in ("defined", "smooth"):
        return False
    matrices = [part for part in subterms(term) if part.shape]
    return bool(matrices) and all(map(has_literal_size, matrices))


def equivalence(formula: Term) -> tuple[str, tuple[Term, ...]]:
    """The axiom, and its terms, that takes a matrix formula one step towards scalars."""
    names = {
        **{"equal": "entrywise", "invertible": "determinant_nonzero"},
        "positive_semidefinite": "principal_minors",
    }
    if formula.operator in names:
        return names[formula.operator], formula.arguments
    return "rank_by_gram" if "rank" in formula.operator else "definition", (formula,)


def add(context: Context, step: Step) -> None:
    denied = step.formula.operator in ("not", "unequal")
    name, terms = equivalence(negate(step.formula) if denied else step.formula)
    forward = axiom(name, *terms, using=[step])
    if denied:
        back = axiom(f"{name}_converse", *terms, using=[assume(negate(negate(forward.formula)))])
        forward = by_contradiction(negate(forward.formula), clash(back, step))
    context.add(forward)


def add_facts(knowledge: MatrixFacts, term: Term) -> None:
    context, (matrix,) = knowledge.context, term.arguments
    if not has_literal_size(matrix):
        return
    law = axiom("written_out", term)
    if context.ring.of(law.formula):
        context.define(law, term)
    elif not applies(knowledge, matrix) and matrix.shape == (ONE, ONE):
        context.define(axiom("written_out", trace(matrix)), term)
    elif "inverse" in matrix.operator and not _describe_inverse(knowledge, *matrix.arguments):
        context.unfinished[context.ring.atom(term)] = context.system.version


def _define_entries(context: Context, step: Step) -> None:
    each = parts(axiom("entrywise", *step.formula.arguments, using=[step]))
    for part in each:
        context.described.setdefault(context.ring.atom(part.formula.arguments[0]), ())
    for part in each:
        context.define(part, part.formula.arguments[0])


def _describe_inverse(knowledge: MatrixFacts, matrix: Term) -> bool:
    context, inverse = knowledge.context, pinv(matrix)
    if ("entries", inverse) in knowledge.done:
        return True
    value = literal_term(evaluate(inverse, {}))
    if value is not None:
        law = evaluated(equal(inverse, value))
    elif matrix.rows is not matrix.columns:
        wide = matrix.rows.data < matrix.columns.data
        law = parts(axiom("pseudoinverse_by_gram", matrix))[wide]
    elif step := context.side_condition(unequal(det(matrix), 0)):
        law = axiom("adjugate", matrix, using=[step])
    elif context.side_condition(equal(det(matrix), 0)):
        knowledge.once("entries", inverse)
        context.add(axiom("penrose", matrix))
        return True
    else:
        return False
    knowledge.once("entries", inverse)
    _define_entries(context, combine(law.formula, law))
    return True


def doubtful_determinants(knowledge: MatrixFacts) -> list[Polynomial]:
    """The factors of each determinant on which the entries of a pseudo-inverse wait."""
    context, ring = knowledge.context, knowledge.context.ring
    waiting = [ring.atoms[atom] for atom in context.unfinished]
    matrices = [term.arguments[0].arguments[0] for term in waiting if term.operator == "entry"]
    values = [context.system.rules.reduce(ring.of(det(matrix))).numerator for matrix in matrices]
    return [factor for value in values for factor, _ in ring.factor(value)[1]]
