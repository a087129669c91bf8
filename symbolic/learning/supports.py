"""The support of one variable of a measure: a list of points, or a span to integrate over."""

import itertools
from typing import Any

import sympy

from ..statements import arguments
from .integrals.search import Span

MOST_POINTS = 100_000


def innermost_first(spans: dict[Any, Span]) -> tuple[Span, ...]:
    """A variable is integrated before those that its ends use, and otherwise in the given order."""
    left, ordered = list(spans.values()), []
    while left:
        used = set().union(*(span.ends.free_symbols for span in left))
        ready = next((span for span in left if span.variable not in used), None)
        if ready is None:
            circle = arguments.names(span.variable for span in left)
            raise ValueError(
                f"the supports of {circle} depend on each other. Give one a fixed range, as in "
                "{x: Interval(0, 1), y: Interval(0, 1 - x)}"
            )
        ordered.append(ready)
        left.remove(ready)
    return tuple(ordered)


def span_of(support: Any, variable: Any, bounds_another: bool) -> Span | None:
    """A support that cannot be listed point by point, or that must be summed after another."""
    if isinstance(support, sympy.Interval):
        ends = [
            end if end.is_infinite else arguments.scalar(end, f"each end of {support}")
            for end in (support.start, support.end)
        ]
        return Span(variable, ends[0], ends[1], discrete=False)
    if isinstance(support, type(sympy.Naturals) | type(sympy.Integers)):
        return Span(variable, support.inf, sympy.oo, discrete=True)
    consecutive = isinstance(support, sympy.Range) and support.step == 1
    if consecutive and (bounds_another or support.has(sympy.Symbol, sympy.oo, -sympy.oo)):
        return Span(variable, support.start, support.stop - 1, discrete=True)
    return None


def points_of(support: Any, variable: Any) -> list[Any]:
    role = f"the support of {variable}"
    if isinstance(support, sympy.Set):
        if not isinstance(support, sympy.FiniteSet | sympy.Range) or not support.is_finite_set:
            raise ValueError(
                f"{role} must be a list, a FiniteSet, an Interval or a run of consecutive "
                f"integers, not {support}"
            )
        if support.free_symbols and isinstance(support, sympy.Range):
            raise ValueError(f"{role} must have a known number of points, unlike {support}")
    if isinstance(support, set | frozenset | range | sympy.Set):
        support = list(itertools.islice(support, MOST_POINTS + 1))
    entries = arguments.listed(support, role)
    refuse_oversized(len(entries))
    values = [arguments.scalar(value, f"each point in {role}") for value in entries]
    if not values:
        raise ValueError(f"{role} is empty")
    if len(set(values)) < len(values):
        raise ValueError(f"{role} lists a point twice. For data, use cv.Measure.points(xs)")
    return values


def refuse_oversized(count: int) -> None:
    if count > MOST_POINTS:
        raise ValueError(f"an exact sum can have at most {MOST_POINTS:,} points. Use fewer")
