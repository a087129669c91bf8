"""A formula at literal sizes and limits, rewritten to one about the entries of its matrices."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...kernel.evaluation import evaluate, literal_term
from ...kernel.logic import negate
from ...kernel.terms import SCOPES, Term, equal, fold, replace, whole_number
from ..base.effort import Budget
from ..base.steps import Step, axiom, by_substitution, evaluated, replacements
from ..base.values import Values

Prove = Callable[[Term], Step | None]
_MOST_PASSES = 60


def by_writing_out(formula: Term, prove: Prove, budget: Budget) -> Step | None:
    """A proof of the formula, from one of its written-out form. It opens no "for all"."""
    passes: list[tuple[Term, list[Step]]] = []
    values: Values = {}
    while len(passes) < _MOST_PASSES and (laws := _outermost_laws(formula, values, budget)):
        passes.append((formula, laws))
        formula = replace(formula, replacements(laws))
    step = prove(formula)
    for earlier, laws in reversed(passes):
        step = step and by_substitution(earlier, laws, step)
    return step


def _outermost_laws(formula: Term, values: Values, budget: Budget) -> list[Step]:
    laws: list[Step] = []

    def children(term: Term) -> Sequence[Term]:
        budget.spend(0.5)
        if term.sort != "f" and (law := _law(term, values)):
            laws.append(law)
            return ()
        if term.operator == "always":
            return ()
        return term.arguments[1:] if term.operator in SCOPES else term.arguments

    fold(formula, lambda *_: None, children=children)
    return laws


def _law(term: Term, values: Values) -> Step | None:
    """An equation between the term and a plainer one."""
    operator, arguments = term.operator, term.arguments
    if not arguments:
        return None
    if value := literal_term(evaluate(term, values)):
        return None if value is term else evaluated(equal(term, value))
    if operator == "if" and (truth := evaluate(arguments[0], values)) is not None:
        decided = evaluated(arguments[0] if truth else negate(arguments[0]))
        return axiom("if_true" if truth else "if_false", term, using=[decided])
    if operator in ("trace", "determinant", "entry"):
        law = axiom("written_out", term)
        return None if law.formula.arguments[1] is term else law
    if None in map(whole_number, arguments[1:]):
        return None
    if operator in ("series", "range_product"):
        return axiom("range_written_out", term)
    return axiom("literal_element", term) if operator == "element" else None
