"""Lemmas that are equations, as rules from left to right that reach under sums and integrals."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...kernel.axioms import Law
from ...kernel.scopes import instantiate
from ...kernel.terms import SCOPES, VARIABLES, Term, conjuncts, rebuild
from ..base.effort import Effort
from ..base.steps import Step, axiom, chained, parts
from ..base.values import cached_subterms
from ..context import Context
from ..goals import prove_goal
from ..structured import ranges, sums, termwise, weights
from ..structured.goals import tidily
from .bindings import Binding, Matcher

Instance = Callable[[Context, int, Binding], Step | None]


class Rules:
    """`instance` proves the hypotheses of the lemma at a place, and gives its conclusion."""

    def __init__(
        self, lemmas: Sequence[Law], matchers: Sequence[Matcher], instance: Instance
    ) -> None:
        self._matchers, self._instance = matchers, instance
        self._left_sides = [
            (place, part.arguments[0])
            for place, lemma in enumerate(lemmas)
            for part in conjuncts(lemma.conclusion)
            if part.operator == "equal" and part.arguments[0].operator not in VARIABLES
        ]
        self._reached_a_sum = False

    def under_sums(self, context: Context, goal: Term) -> Step | None:
        """A relation with a sum whose terms a rule rewrites, from what it then becomes."""
        if not self._left_sides or goal.operator in SCOPES or not has_a_sum(goal):
            return None
        self._reached_a_sum = False
        changed, links = self._arguments(context, goal)
        if not self._reached_a_sum:
            return None
        step, is_scalar_equation = None, goal.operator == "equal" and not goal.arguments[0].shape
        # Term by term, no scalar sum has to be described, which is the costly part.
        if is_scalar_equation and weights.ranges_of(context, changed):
            step = termwise.apart(context.copy(), changed, Effort.LINEAR, prove_goal)
        step = step or tidily(context.copy(), changed, Effort.ALGEBRA, prove_goal)
        return step and axiom("congruence", changed, goal, using=[step, *links])

    def of_matrices(self, context: Context, goal: Term) -> Step | None:
        """An equation of matrices, from what the rules make of its sides."""
        if goal.operator != "equal" or not goal.arguments[0].shape or has_a_sum(goal):
            return None
        changed, links = self._arguments(context, goal)
        step = tidily(context.copy(), changed, Effort.ALGEBRA, prove_goal) if links else None
        return step and axiom("congruence", changed, goal, using=[step, *links])

    def _arguments(self, context: Context, term: Term) -> tuple[Term, list[Step]]:
        """The term with its arguments rewritten, and the equation for each that has changed."""
        steps = {x: self._rewritten(context, x) for x in term.arguments if x.sort != "f"}
        links = {old: step for old, step in steps.items() if step}
        new = [links[x].formula.arguments[1] if x in links else x for x in term.arguments]
        return rebuild(term, new), list(links.values())

    def _rewritten(self, context: Context, term: Term) -> Step | None:
        """term = what it becomes. What a rule gives is not opened again, so this ends."""
        if step := self._whole(context, term):
            return step
        if term.operator == "series":
            step = self._under_sum(context, term)
        elif term.operator not in (*SCOPES, *VARIABLES):
            changed, links = self._arguments(context, term)
            step = axiom("congruence", term, changed, using=links) if links else None
        if step and (further := self._whole(context, step.formula.arguments[1])):
            return chained(term, further.formula.arguments[1], step, further)
        return step

    def _under_sum(self, context: Context, whole: Term) -> Step | None:
        body, *ends = whole.arguments
        operators = {each.operator for each in cached_subterms(body)}
        if all(left.operator not in operators for _, left in self._left_sides):
            return None
        inner, index = ranges.opened(context, *ends)
        link = self._rewritten(inner, instantiate(body, index))
        self._reached_a_sum |= bool(link)
        return link and sums.summed(context, index, tuple(ends), link)

    def _whole(self, context: Context, term: Term) -> Step | None:
        for place, left in self._left_sides:
            binding = self._matchers[place].whole(left, term)
            step = None if binding is None else self._instance(context, place, binding)
            for part in parts(step) if step else ():
                if part.formula.operator == "equal":
                    old, new = part.formula.arguments
                    # Matching may have put brackets into a product or a sum.
                    if old.shape == term.shape and not context.ring.algebra.expand(old - term):
                        return part if old is term else chained(term, new, part)
        return None


def has_a_sum(formula: Term) -> bool:
    return any(each.operator == "series" for each in cached_subterms(formula))
