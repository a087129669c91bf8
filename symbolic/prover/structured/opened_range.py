"""One range at an arbitrary index, for lemmas that add up what holds of each term."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...kernel.scopes import abstract
from ...kernel.terms import Term, greater, make
from ..base.steps import Step, multiplied, weakened
from ..indices.networks import mentioned
from . import ranges, sums
from .weights import Ends

if TYPE_CHECKING:
    from ..context import Context


class Terms:
    """One range, opened at an arbitrary index."""

    def __init__(self, context: Context, ends: Ends) -> None:
        self.context, self.ends = context, ends
        self.inner, self.index = ranges.opened(context, *ends)
        self.inner.structured.depth += 1
        self.tidy = context.structured.links.tidy

    def moving(self, factors: Sequence[Term]) -> list[Term]:
        return [each for each in factors if mentioned(each, [self.index])]

    def sum(self, term: Term) -> Term:
        return make("series", abstract(term, self.index), *self.ends)

    def added_up(self, *signs: Step) -> Step:
        return sums.summed(self.context, self.index, self.ends, weakened(multiplied(signs)))

    def positive_sum(self, term: Term) -> Term | None:
        """The sum of the term, or the number that it is known to be, if that is positive."""
        context, whole = self.context, self.tidy(self.sum(term))
        if not context.side_condition(greater(whole, 0), 1):
            return None
        value = context.system.rules.reduce(context.ring.of(whole))
        is_number = not value.denominator and not value.numerator.degrees
        return context.ring.term(value.numerator) if is_number else whole

    def mean(self, weight: Term, term: Term) -> Term | None:
        mass = self.positive_sum(weight)
        return mass and self.tidy(mass**-1 * self.sum(weight * term))
