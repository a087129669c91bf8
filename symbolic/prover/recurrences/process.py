"""A claim about every step of a recurrence, and the two statements that an induction needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...kernel.meaning import meaning
from ...kernel.terms import (
    TRUE,
    ZERO,
    Statement,
    Term,
    all_of,
    at_least,
    conjuncts,
    equal,
    make,
    replace,
    variable,
)
from ...kernel.variables import free_variables

COUNTER = variable("t′")  # The number of steps taken before this one.


@dataclass(frozen=True)
class Process:
    """One step, in plain variables. Any that is not moving, a state or `COUNTER` is a constant."""

    moving: tuple[Term, ...]  # The variables that take any new value at each step.
    states: tuple[Term, ...]
    first: tuple[Term, ...]  # The states before the first step, in that step's variables.
    following: tuple[Term, ...]  # The states after a step.
    given: tuple[Term, ...]  # The hypotheses at each step.
    goal: Term  # What is claimed of each step.
    assumptions: tuple[Term, ...] = ()  # What the constants' symbols say of them.
    at_start: tuple[Term, ...] = ()  # Hypotheses of the first step alone, about no state.

    @property
    def roots(self) -> tuple[Term, ...]:
        return (self.goal, *self.given, *self.first, *self.following)

    @property
    def is_counted(self) -> bool:
        return COUNTER in free_variables(*self.roots)

    def varies(self, term: Term) -> bool:
        return not {*self.moving, *self.states, COUNTER}.isdisjoint(free_variables(term))

    def at_first(self, term: Term) -> Term:
        first = (replace(each, {COUNTER: ZERO}) for each in self.first)
        return replace(term, {COUNTER: ZERO, **dict(zip(self.states, first, strict=True))})

    def afterwards(self, term: Term) -> Term:
        values = dict(zip(self.states, self.following, strict=True))
        return replace(term, {COUNTER: COUNTER + 1, **values})

    def base(self, invariant: Sequence[Term]) -> Statement:
        """The first states are defined, and meet the invariant."""
        first = [self.at_first(each) for each in self.states]
        goal = _with_defined([self.at_first(each) for each in invariant], first)
        given = map(self.at_first, (*self.given, *self.at_start))
        return Statement(goal, _distinct(given), self.assumptions)

    def step(self, invariant: Sequence[Term]) -> Statement:
        """The invariant gives the goal, and next states that are defined and meet it again."""
        goal = _with_defined([*map(self.afterwards, invariant), self.goal], self.following)
        is_counted = COUNTER in free_variables(goal, *self.given, *invariant)
        counts = (make("integer", COUNTER), at_least(COUNTER, 0)) if is_counted else ()
        return Statement(goal, _distinct([*self.given, *invariant]), (*self.assumptions, *counts))


def _distinct(formulas: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(each for each in dict.fromkeys(formulas) if each is not TRUE)


def _with_defined(goals: Sequence[Term], states: Sequence[Term]) -> Term:
    """x = x says that x is defined. A state that is not would leave no later step to speak of."""
    covered = {TRUE, *conjuncts(meaning(all_of(goals)).defined)}
    left = [each for each in states if not covered.issuperset(conjuncts(meaning(each).defined))]
    return all_of([*goals, *(equal(each, each) for each in left)])
