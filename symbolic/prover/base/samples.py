"""Points that meet a context's assumptions. They stop the search from trying what is false."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from flint import arb, fmpq

from ...kernel.meaning import Witness
from ...kernel.terms import VARIABLES, Term
from .values import Values, seems_true, value_of

_FRACTIONS = (fmpq(1, 2), fmpq(1, 9), fmpq(9, 10))


class Sample(NamedTuple):
    values: Values
    bodies: Witness


class Samples:
    """Exact points at which all that is known holds. What fails at one cannot be proved."""

    def __init__(self, points: Iterable[Sample] = ()) -> None:
        self.points = list(points)

    def __bool__(self) -> bool:
        return bool(self.points)

    def where(self, *formulas: Term) -> Samples:
        return Samples(p for p in self.points if all(value_of(f, *p) for f in formulas))

    def refute(self, formula: Term) -> bool:
        """The formula is certainly false at one of the points."""
        return any(value_of(formula, *point) is False for point in self.points)

    def doubt(self, formula: Term) -> bool:
        """The formula is false or undefined at one of the points, or only just true if strict."""
        return not all(seems_true(formula, *point) for point in self.points)

    def magnitudes(self, terms: list[Term]) -> list[list[float]]:
        """Each term's size, at up to eight points where all of them are moderate and not zero."""
        rows = ([value_of(term, *point) for term in terms] for point in self.points)
        usable = (
            row for row in rows if all(x is not None and 1e-9 < abs(arb(x)) < 1e9 for x in row)
        )
        kept = list(islice(usable, 8))
        return [[float(abs(arb(row[i]))) for row in kept] for i in range(len(terms))]

    def between(self, variable: Term, low: Term, high: Term) -> Samples:
        """The points, each with a value for a new variable between two others."""
        points = []
        for index, point in enumerate(self.points):
            start, end = value_of(low, *point), value_of(high, *point)
            if start is not None and end is not None:
                values = {t: v for t, v in point.values.items() if t.operator in VARIABLES}
                values[variable] = start + (end - start) * _FRACTIONS[index % len(_FRACTIONS)]
                points.append(Sample(values, point.bodies))
        return Samples(points)

    def at_an_index(self, index: Term, low: Term, high: Term) -> Samples:
        """The points at which the range is not empty, each with some index in it."""
        points = []
        for place, point in enumerate(self.points):
            start, end = value_of(low, *point), value_of(high, *point)
            if isinstance(start, fmpq) and isinstance(end, fmpq) and start.ceil() <= end:
                value = start.ceil() + place % (end.floor() - start.ceil() + 1)
                points.append(Sample({**point.values, index: fmpq(value)}, point.bodies))
        return Samples(points)
