"""What an undecided verdict says in place of a proof."""

from collections.abc import Sequence

from ..kernel.terms import CLASSES, Statement, subterms
from .base.effort import Effort
from .refute.quantified import is_quantified
from .sequences.scope import what_is_tried

_METHODS = {
    Effort.ALGEBRA: "rewriting and case splits",
    Effort.LINEAR: "combinations of the known facts",
    Effort.SQUARES: "sums of squares and bounds",
    Effort.SOLVER: "Z3",
}


def what_was_tried(statement: Statement, effort: Effort, remarks: Sequence[str]) -> list[str]:
    matrices = any(term.shape for term in subterms(*statement.formulas))
    points = "small exact matrices" if matrices else "exact points"
    if is_quantified(statement):
        points += ", with short ranges, measures of a few atoms, and simple formulas for functions"
    tried = [text for each, text in _METHODS.items() if each <= effort]
    operators = {term.operator for term in subterms(*statement.given)}
    if "forall" in operators:
        tried.append('each unranged "for all" at the points where its functions occur')
    if operators.intersection(CLASSES):
        tried.append("each class of function between those points, and a potential for a rate")
    methods = "; ".join([*tried, *what_is_tried(statement)])
    return [
        "What was tried:",
        f"  - For a counterexample: {points}.",
        f"  - For a proof: {methods}.",
        *(f"  - On the way, {remark}." for remark in remarks),
    ]
