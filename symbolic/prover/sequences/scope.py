"""Which statements the search for sequences is for, and what it tries on them."""

from __future__ import annotations

from ...kernel.meaning import meaning
from ...kernel.replay import granted
from ...kernel.terms import (
    OVER_A_RANGE,
    ZERO,
    Statement,
    Term,
    conjuncts,
    dimensions,
    make,
    subterms,
)
from ..structured.ranges import is_over_integers
from .counters import indices_of, is_of_a_measure


def _is_own_range(term: Term, sizes: list[Term]) -> bool:
    """Not that of a mean, nor that of the entries of a matrix."""
    if term.operator == "always":
        return is_over_integers(term)
    if term.operator not in OVER_A_RANGE or is_of_a_measure(term.arguments[2]):
        return False
    body, low, high = term.arguments
    names = [x for x in subterms(high) if x.operator == "variable" or x.loose]
    has_entries = any(x.operator in ("element", "table") for x in subterms(body))
    is_size = low is ZERO and (set(names) <= set(sizes) if names else has_entries)
    return term.operator == "range_product" or not is_size


def has_ranges(statement: Statement) -> bool:
    """Whether it has a product, or a sum or a "for all" over integers of its own."""
    sizes = dimensions(*statement.formulas)
    terms = subterms(meaning(statement.goal).value, *granted(statement))
    return any(_is_own_range(term, sizes) for term in terms)


def integers(statement: Statement) -> list[Term]:
    """The variables of the goal that induction may be done on."""
    facts = {part for fact in granted(statement) for part in conjuncts(fact)}
    names = subterms(*indices_of(meaning(statement.goal).value))
    whole = [x for x in names if x.operator == "variable" and make("integer", x) in facts]
    sizes = [] if has_ranges(statement) else dimensions(*statement.formulas)
    return [name for name in whole if name not in sizes]


def what_is_tried(statement: Statement) -> list[str]:
    """For a verdict of "undecided": phrases that follow "For a proof:"."""
    facts = [part for fact in granted(statement) for part in conjuncts(fact)]
    sizes, goal = dimensions(*statement.formulas), meaning(statement.goal).value
    ranged = [x for x in facts if x.sort == "f" and _is_own_range(x, sizes)]
    tried = []
    if ranged:
        tried.append('the instances of each "for all" at the indices that occur, and their sums')
    if any(x.sort != "f" and _is_own_range(x, sizes) for x in subterms(goal)):
        tried.append("splitting and shifting the ranges")
    names = [name.data for name in integers(statement)]
    names += ["the goal's index"] if goal.operator == "each" else []
    return [*tried, *([f"induction on {' and on '.join(names)}"] if names else [])]
