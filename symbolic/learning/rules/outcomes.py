"""Code that compares sizes has several outcomes, and a claim about it must hold in each."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ...statements.errors import ContradictoryHypotheses

Outcome = TypeVar("Outcome")
Result = TypeVar("Result")


def where_possible(
    outcomes: Iterable[Outcome], attempt: Callable[[Outcome], Result]
) -> list[tuple[Outcome, Result]]:
    """Each outcome with its result. The hypotheses may rule out some, but not all of them."""
    results, errors = [], []
    for outcome in outcomes:
        try:
            results.append((outcome, attempt(outcome)))
        except ContradictoryHypotheses as error:
            errors.append(error)
    if not results:
        raise errors[0]
    return results
