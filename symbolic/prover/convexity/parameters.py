"""Rational functions of the step sizes and constants, and points that those may take."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod
from random import Random
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ...kernel.terms import Term, make, number, product
from ..base.polynomials import Polynomial, expanded
from ..context import Context

Point = tuple[Any, ...]
_REAL = [fmpq(*x) for x in ((0, 1), (1, 4), (1, 3), (1, 2), (2, 3), (1, 1), (3, 2), (2, 1), (4, 1))]
_WHOLE = [fmpq(x) for x in (0, 1, 2, 3, 4, 6, 10, 30)]
MOST_DRAWS = 600


class Ratio:
    """In lowest terms, with a monic denominator."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Any, bottom: Any) -> None:
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Ratio:
        return self.scaled(-1)

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.bottom, self.bottom * other.top)

    def scaled(self, factor: Any) -> Ratio:
        return Ratio(self.top * factor, self.bottom)

    @property
    def complexity(self) -> int:
        """0 for a number."""
        return int(sum(len(x) - 1 + max(x.total_degree(), 0) for x in (self.top, self.bottom)))

    def at(self, point: Point) -> float:
        return float(self.top(*point) / self.bottom(*point))


class Parameters:
    """The field that some of a context's atoms generate."""

    def __init__(self, context: Context, atoms: Sequence[int]) -> None:
        self.context, self.atoms = context, list(atoms)
        self._width = max(len(atoms), 1)
        self._ring = fmpq_mpoly_ctx.get(("p", self._width))
        self.one = Ratio(self._ring.constant(1), self._ring.constant(1))
        self.zero = self.one.scaled(0)

    def of(self, polynomial: Polynomial) -> Ratio:
        pairs = polynomial.terms.items()
        terms = {tuple(map(m.count, self.atoms)) or (0,): value for m, value in pairs}
        return Ratio(self._ring.from_dict(terms), self.one.bottom)

    def monomial(self, powers: Sequence[int]) -> Ratio:
        sides = ([max(sign * n, 0) for n in powers] or [0] for sign in (1, -1))
        return Ratio(*(self._ring.from_dict({tuple(side): 1}) for side in sides))

    def denominator(self, ratios: Iterable[Ratio]) -> Ratio:
        """The least common one."""
        common = self.one.top
        for ratio in ratios:
            common = common * ratio.bottom / common.gcd(ratio.bottom)
        return Ratio(common, self.one.top)

    def factors(self, polynomial: Any) -> tuple[Any, list[tuple[Term, int]]]:
        """A number, and irreducible factors that are positive if their sign is known."""
        ring = self.context.ring
        pairs = (
            (tuple(sorted(a for a, n in zip(self.atoms, row, strict=False) for _ in range(n))), c)
            for row, c in polynomial.terms()
        )
        constant, found = ring.factor(Polynomial(pairs))
        terms = []
        for factor, power in found:
            side = self.context.system.sign(factor)[0] or (-1 if factor.constant < 0 else 1)
            constant *= side**power
            terms.append((ring.term(factor.scaled(side)), power))
        return constant, terms

    def term(self, ratio: Ratio) -> Term:
        (above, tops), (below, bottoms) = map(self.factors, (ratio.top, ratio.bottom))
        parts = [x if n == 1 else x**n for x, n in (*tops, *((x, -n) for x, n in bottoms))]
        return product([*([] if above == below else [number(above / below)]), *parts])

    def points(self, poles: Sequence[Any], count: int) -> list[Point]:
        """They meet the known inequalities, some with equality, and make no pole vanish."""
        if not self.atoms:
            return [(fmpq(0),)]
        context, random = self.context, Random(0)
        known = [x for x in context.system.inequalities if set(x.degrees) <= {*self.atoms}]
        limits = [self.of(self._sharpened(each)).top for each in known]
        pools = [self._pool(place, [*limits], poles) for place in range(len(self.atoms))]
        found: dict[Point, tuple[bool, ...]] = {}
        for draw in range(MOST_DRAWS if all(pools) else 0):
            context.ring.budget.spend(1)
            # The first draws go through each pool, so that its ends are among the points.
            point = [x[-draw % len(x)] if draw < 3 else random.choice(x) for x in pools]
            if draw % 3 == 2 and limits:
                self._move_to_edge(point, random.choice(limits), random)
            values = [limit(*point) for limit in limits]
            edges = tuple(value == 0 for value in values)
            is_crowded = any(edges) and [*found.values()].count(edges) > count // 6
            if min(values, default=0) >= 0 and all(x(*point) for x in poles) and not is_crowded:
                found[tuple(point)] = edges
            if len(found) >= count:
                break
        return list(found)

    def _sharpened(self, limit: Polynomial) -> Polynomial:
        """Less its factors that cannot be 0, at whose edge it would allow anything."""
        constant, factors = self.context.ring.factor(limit)
        sides = [self.context.system.strict_sign(factor)[0] for factor, _ in factors]
        if all(sides):
            return limit
        sign = prod(side**power for side, (_, power) in zip(sides, factors, strict=True) if side)
        kept = [pair for side, pair in zip(sides, factors, strict=True) if not side]
        return expanded(kept).scaled(constant * sign)

    def _is_whole(self, place: int) -> bool:
        atom = self.context.ring.atoms[self.atoms[place]]
        return bool(self.context.lookup(make("integer", atom)))

    def _pool(self, place: int, limits: Sequence[Any], poles: Sequence[Any]) -> list[Any]:
        def own(polynomials: Sequence[Any]) -> list[Any]:
            return [x for x in polynomials if sum(x.degrees()) == x.degrees()[place]]

        values = _WHOLE if self._is_whole(place) else _REAL
        values = [*values, *(-value for value in values[1::3])]
        values += [-x(*[0] * self._width) / x.leading_coefficient() for x in own(limits)]
        values += [values[-1] * fmpq(*share) for share in ((1, 2), (1, 4), (2, 1))][
            : 0 if self._is_whole(place) else 3
        ]
        return [
            value
            for value in sorted(set(values))
            if all(x(*[value] * self._width) >= 0 for x in own(limits))
            and all(x(*[value] * self._width) != 0 for x in own(poles))
        ]

    def _move_to_edge(self, point: list[Any], limit: Any, random: Random) -> None:
        places = [i for i, n in enumerate(limit.degrees()) if n == 1 and not self._is_whole(i)]
        if places and len(limit) > 1:
            place = random.choice(places)
            if slope := limit.derivative(place)(*point):
                point[place] -= limit(*point) / slope
