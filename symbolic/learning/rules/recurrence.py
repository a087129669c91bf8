"""One step of a rule, from any state, as kernel terms. All steps follow from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...kernel.terms import TRUE, Term, number, replace, variable

COUNTER = variable("t′")  # The number of steps taken before this one.


@dataclass(frozen=True)
class Recurrence:
    """Its terms are in `COUNTER`, the states, the quantities of one `at`, and the constants."""

    step: Term
    states: tuple[Term, ...] = ()  # A variable for each.
    first: tuple[Term, ...] = ()  # Their values before the first step, in that step's quantities.
    following: tuple[Term, ...] = ()  # Their values after this step.
    sizes: Term = TRUE  # The sizes for which it holds. Code that compares them has several.

    def unrolled(self, points: Sequence[Mapping[Term, Term]]) -> Iterator[Term]:
        """The first steps. Each point gives the quantities at one step, and any literal sizes."""
        states = [replace(each, points[0]) for each in self.first]
        for count, point in enumerate(points):
            values = {**point, COUNTER: number(count)} | dict(zip(self.states, states, strict=True))
            yield replace(self.step, values)
            states = [replace(each, values) for each in self.following]
