"""A claim about means, at one arbitrary outcome.

The multipliers are sought as if each hypothesis about means held at that outcome. The goal less
those multiples then does hold there, and its mean leads back to the goal.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace as changed

from ...kernel.scopes import abstract, instantiate
from ...kernel.terms import ONE, Term, fold, make, rebuild, replace
from ..base.steps import Step, is_scalar_relation, multiplied, weakened
from ..base.values import cached_subterms
from ..context import Context
from ..structured import ranges, sums, weights
from .hypotheses import IN_THE_MEAN, Fact, Knowledge, gather, relations


class Outcome:
    """`inner` is the context with an index for one atom of the distribution."""

    def __init__(self, context: Context, weight: weights.Weight) -> None:
        self._outer, self._ends = context, weight.whole.arguments[1:]
        self.inner, self.index = ranges.opened(context, *self._ends)
        self._weight = weight.at(self.index)

    @staticmethod
    def of(context: Context, *terms: Term) -> Outcome | None:
        """If the terms have a mean."""
        for ends in weights.ranges_of(context, *terms):
            for weight in weights.stated_weights(context, ends)[:1]:
                return Outcome(context, weight)
        return None

    def _is_a_mean(self, term: Term) -> bool:
        return term.operator == "series" and term.arguments[1:] == self._ends

    def has_a_mean(self, term: Term) -> bool:
        return any(map(self._is_a_mean, cached_subterms(term)))

    def without_means(self, root: Term) -> Term:
        def visit(term: Term, parts: list[Term]) -> Term:
            return (
                instantiate(parts[0], self.index) if self._is_a_mean(term) else rebuild(term, parts)
            )

        return self.inner.structured.links.tidy(replace(fold(root, visit), {self._weight: ONE}))

    def mean(self, term: Term) -> Term:
        return make("series", abstract(self._weight * term, self.index), *self._ends)

    def about_means(self, context: Context) -> list[Step]:
        scalar = (step for step in relations(context) if is_scalar_relation(step.formula))
        return [step for step in scalar if self.has_a_mean(step.formula)]

    def knowledge(self, context: Context, about: Sequence[Term]) -> Knowledge:
        """`context` is `inner`, or has grown from it. A fact `IN_THE_MEAN` has no proof."""
        supposed = [self.without_means(step.formula) for step in self.about_means(context)]
        known = gather(context, [*about, *supposed])
        facts = [fact for fact in known.facts if not self.has_a_mean(fact.formula)]
        facts += [Fact(formula, IN_THE_MEAN, lambda: None) for formula in supposed]
        equations = [step for step in known.equations if not self.has_a_mean(step.formula)]
        return changed(known, facts=facts, equations=equations)

    def averaged(self, step: Step) -> Step | None:
        """The mean of an inequality that was proved at the outcome."""
        if not (sign := weights.sign_of(self.inner, [self._weight])):
            return None
        whole = sums.summed(self._outer, self.index, self._ends, multiplied([weakened(sign), step]))
        return self._outer.structured.links.tidied(whole)
