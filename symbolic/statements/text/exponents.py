"""A matrix's symbolic power is defined only where it is whole, and `A^p` does not show that.

A goal then prints it as a condition. A hypothesis would assume it unseen, so it must be stated.
"""

from collections.abc import Iterable

from ...kernel.terms import Statement, Term, dimensions, fold, subterms, whole_number
from ...notation.spellings import RANGES


def unstated(formula: Term, statement: Statement) -> Term | None:
    """A part of an exponent in the formula that no hypothesis calls an integer, if there is one."""
    stated = {x.arguments[0] for x in subterms(*statement.given) if x.operator == "integer"}
    stated.update(dimensions(*statement.formulas))

    def visit(term: Term, below: list[dict[Term, None]]) -> dict[Term, None]:
        if term.operator in RANGES:
            below = [{x: None for x in below[0] if x is not term.arguments[1]}, *below[1:]]
        if term.operator == "power_of" and term.arguments[1].operator != "number":
            below = [*below, dict.fromkeys(_fractional_parts(term.arguments[1], stated))]
        return {part: None for parts in below for part in parts}

    return next(iter(fold(formula, visit)), None)


def _fractional_parts(exponent: Term, stated: set[Term]) -> Iterable[Term]:
    """The exponent is whole if these are."""

    def operands(term: Term) -> tuple[Term, ...]:
        is_ring = term.operator in ("add", "multiply") or (
            term.operator == "power" and (whole_number(term.arguments[1]) or 0) > 0
        )
        return term.arguments if is_ring and term not in stated else ()

    reached: dict[Term, None] = {}
    fold(exponent, lambda *_: None, reached, operands)
    parts = [x for x in reached if not operands(x) and x not in stated and whole_number(x) is None]
    return [exponent] if any(part.operator == "number" for part in parts) else parts
