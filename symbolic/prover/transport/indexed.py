"""A scalar or a formula at arbitrary indices, and what a permutation or a scaling does to it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from flint import fmpq

from ...kernel.terms import SCOPES, ZERO, Term, fold
from .plan import Kind, Motions

_ANY = "any"  # The degree of 0.
Degree = Any  # A fraction, `_ANY`, or None if the term is not homogeneous.


class Indexed:
    """`sizes` has the length of the axis that each index runs over.

    `entries` are the elements in which an index stands. `closed` has their matrices, and the
    largest scalars that have no index.
    """

    def __init__(self, body: Term, sizes: Mapping[Term, Term], motions: Motions) -> None:
        self.body, self._motions = body, motions
        self.sizes = {index: size for index, size in sizes.items() if index is not ZERO}
        self._is_open: dict[Term, bool] = {}
        fold(body, lambda x, below: x in self.sizes or any(below), self._is_open)
        seen: dict[Term, None] = {}
        fold(body, lambda *_: None, seen, self.children)
        self.entries = [x for x in seen if self._is_entry(x)]
        ends = [x for x in seen if x.sort != "f" and not self._is_open[x] and not x.loose]
        self.constants = [x for x in ends if x.operator != "number"]
        self.closed = [*dict.fromkeys([*(x.arguments[0] for x in self.entries), *self.constants])]
        # An index that is used as a number, or under a binder, tells the coordinates apart.
        self._fixed = {x for x in seen if x in self.sizes}
        self._is_plain = all(x.operator not in SCOPES for x in seen if self._is_open[x])

    def _is_entry(self, term: Term) -> bool:
        if term.operator != "element" or term.loose or not self._is_open[term]:
            return False
        matrix, *place = term.arguments
        fits = zip(place, (matrix.rows, matrix.columns), strict=True)
        plain = all(x is ZERO or self.sizes.get(x) is size for x, size in fits)
        return plain and not self._is_open[matrix]

    def children(self, term: Term) -> Sequence[Term]:
        opens = self._is_open[term] or term.sort == "f" or term.loose
        return term.arguments if opens and not self._is_entry(term) else ()

    def laws(self, chosen: Mapping[Term, Kind], place: Sequence[Term]) -> Iterator[tuple[int, ...]]:
        """The powers that the indices may have, if the closed parts have these laws."""
        uses = [
            pair
            for x in self.entries
            for pair in zip(x.arguments[1:], chosen[x.arguments[0]], strict=True)
        ]
        moved = any(power for index, power in uses if index is ZERO)
        if self._is_plain and not moved and not any(any(chosen[x]) for x in self.constants):
            powers = [self._powers(x, {k for i, k in uses if i is x}, chosen) for x in place]
            yield from product(*powers)

    def _powers(self, index: Term, used: set[int], chosen: Mapping[Term, Kind]) -> list[int]:
        nature = None if index is ZERO else self._motions.nature(self.sizes[index])
        if nature == "scaling" and used - {0}:
            degree = fold(self.body, partial(self._degree, index, chosen), children=self.children)
            return [int(degree.p)] if isinstance(degree, fmpq) and degree.q == 1 else []
        follows = nature == "permutation" and used <= {1} and index not in self._fixed
        return [*([0] if used <= {0} else []), *([1] if follows else [])]

    def _degree(
        self, index: Term, chosen: Mapping[Term, Kind], term: Term, below: list[Degree]
    ) -> Degree:
        """In the scale of this index. A formula whose truth does not depend on it has degree 0."""
        if term in self.entries:
            pairs = zip(term.arguments[1:], chosen[term.arguments[0]], strict=True)
            return fmpq(sum(power for own, power in pairs if own is index))
        if term is ZERO or None in below:
            return _ANY if term is ZERO else None
        degrees = [x for x in below if isinstance(x, fmpq)]
        if term.operator == "multiply":
            return _ANY if _ANY in below else sum(degrees, fmpq(0))
        if term.operator == "power" and term.arguments[1].operator == "number":
            return below[0] if below[0] is _ANY else degrees[0] * term.arguments[1].data
        if term.operator == "if":
            degrees = degrees[1:]
        elif term.operator not in ("add", "equal", "unequal", "greater", "greater_equal"):
            return None if any(degrees) else fmpq(0)
        if any(x != degrees[0] for x in degrees):
            return None
        return fmpq(0) if term.sort == "f" else degrees[0] if degrees else _ANY
