"""Lemmas used from the goal backwards: each one's hypotheses may rest on the others."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence

from ...kernel.axioms import Law
from ...kernel.errors import Rejected
from ...kernel.terms import Term, conjuncts
from ..base.effort import Effort
from ..base.steps import Step, restate
from ..context import Context
from ..goals import prove_goal
from ..structured.goals import tidily
from .bindings import Binding, Matcher
from .rewriting import Rules

Show = Callable[[Context, Term], Step | None]
Instance = Callable[[Context, int, Law, Binding, Show], Step | None]
MOST_NESTED = 3


class Backwards:
    """`instance` shows a lemma's hypotheses at some values, and gives its conclusion there."""

    def __init__(self, context: Context, lemmas: Sequence[Law], instance: Instance) -> None:
        self._lemmas, self._instance = lemmas, instance
        self._matchers = [Matcher(lemma, (), context.ring.budget) for lemma in lemmas]
        self._open: list[int] = []  # The keys of the goals under way: none may rest on itself.
        self.rules = Rules(lemmas, self._matchers, self._used)

    def _used(self, context: Context, place: int, binding: Binding) -> Step | None:
        with contextlib.suppress(Rejected):
            return self._instance(context, place, self._lemmas[place], binding, self._hypothesis)
        return None

    def concluded(self, context: Context, goal: Term) -> Step | None:
        """The goal, as the conclusion of a lemma."""
        if len(self._open) >= MOST_NESTED:
            return None
        key = context.ring.algebra.key
        self._open.append(key(goal))
        try:
            for place, lemma in enumerate(self._lemmas):
                for part in conjuncts(lemma.conclusion):
                    binding = self._matchers[place].whole(part, goal)
                    step = None if binding is None else self._used(context, place, binding)
                    if step and key(goal) in map(key, conjuncts(step.formula)):
                        return restate(goal, step)
            return None
        finally:
            self._open.pop()

    def _hypothesis(self, context: Context, need: Term) -> Step | None:
        if context.ring.algebra.key(need) in self._open:
            return None
        step = self.concluded(context, need)
        if not step and len(self._open) == 1:
            step = self.rules.under_sums(context, need)
        return step or tidily(context.copy(), need, Effort.LINEAR, prove_goal)
