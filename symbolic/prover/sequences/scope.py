"""Which statements the search for sequences is for, and what it tries on them."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ...kernel.meaning import meaning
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
from ..base.quantifiers import is_over_integers
from .counters import indices_of
from .limits import is_of_a_measure
from .summands import mentions


class Scope(NamedTuple):
    """`ranges` are the products, and the sums and "for all"s over integers of their own.

    `counters` are the variables of the goal that induction may be done on.
    """

    ranges: tuple[Term, ...]
    counters: tuple[Term, ...]


@lru_cache(maxsize=8)
def scope_of(statement: Statement) -> Scope:
    goal, *given = (meaning(formula).value for formula in statement.formulas)
    sizes = dimensions(*statement.formulas)
    ranges = tuple(term for term in subterms(goal, *given) if _is_own_range(term, sizes))
    facts = {part for fact in given for part in conjuncts(fact) if part.operator == "integer"}
    indices = indices_of(goal, *ranges) if facts else []
    names = [x for x in subterms(*indices) if mentions(goal, x)]
    whole = (x for x in names if x.operator == "variable" and make("integer", x) in facts)
    return Scope(ranges, tuple(name for name in whole if ranges or name not in sizes))


def _is_own_range(term: Term, sizes: list[Term]) -> bool:
    """Not that of a mean, nor that of the entries of a matrix."""
    if term.operator == "always":
        return is_over_integers(term)
    if term.operator not in OVER_A_RANGE or is_of_a_measure(term.arguments[2]):
        return False
    body, low, high = term.arguments
    names = {x for x in subterms(high) if x.operator == "variable" or x.loose}
    is_size = low is ZERO and names <= set(sizes) and _has_entries(body)
    return term.operator == "range_product" or not is_size


def _has_entries(body: Term) -> bool:
    return any(term.operator in ("element", "table", "if") for term in subterms(body))


def what_is_tried(statement: Statement) -> list[str]:
    """For a verdict of "undecided": phrases that go with the other methods of proof."""
    scope, goal = scope_of(statement), meaning(statement.goal).value
    given = set(subterms(*(meaning(formula).value for formula in statement.given)))
    tried = []
    if any(term.sort == "f" and term in given for term in scope.ranges):
        tried.append('each ranged "for all" at the indices that occur, and summed over its range')
    if any(term.sort != "f" for term in scope.ranges):
        tried.append("splitting and shifting ranges")
    names = ["the goal's index"] if goal in scope.ranges else []
    names += [name.data for name in scope.counters]
    return [*tried, *([f"induction on {' and on '.join(names)}"] if names else [])]
