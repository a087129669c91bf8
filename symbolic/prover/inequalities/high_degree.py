"""A polynomial inequality of high degree with few terms, by Rolle's theorem.

Factoring would give it many terms. Dividing by the lowest power and differentiating takes one
away instead, so the proof grows with the number of terms and not with the degree.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb, fmpq

from ...kernel.evaluation import sign
from ...kernel.inference import holds_on, rising
from ...kernel.logic import negate
from ...kernel.terms import (
    FALSE,
    ZERO,
    Term,
    at_least,
    equal,
    make,
    number,
    replace,
    subterms,
    total,
    unequal,
    variable,
)
from ..base.effort import Budget
from ..base.polynomials import Ring
from ..base.quantifiers import for_all
from ..base.steps import (
    Step,
    Summand,
    assume,
    axiom,
    cases,
    combine,
    difference,
    monotone,
    multiplied,
    parts,
    restate,
    weakened,
)
from ..base.values import nearest_fraction
from .boxes import bounds
from .near_a_point import at
from .one_variable import leaves_of
from .taylor import POINT, Range, enclosed

if TYPE_CHECKING:
    from ..context import Context

LEAST_DEGREE = 32
MOST_TERMS = 8
_BITS = 32  # To which an irrational root is enclosed.

Sparse = dict[int, Any]  # The coefficient of each power.


def prove(context: Context, goal: Term) -> Step | None:
    """In the base of the highest power, which may be linear like 1 + x."""
    if goal.operator not in ("greater", "greater_equal"):
        return None
    polynomial = context.ring.of(goal)
    if polynomial.degree < LEAST_DEGREE or len(polynomial.degrees) != 1:
        return None
    body = difference(goal)
    leaves = leaves_of(body)
    if len(leaves) != 1 or context.ring.of(leaves[0]).degrees.keys() != polynomial.degrees.keys():
        return None
    powers = [x.arguments for x in subterms(body) if x.operator == "power"]
    linear = [(n.data, x) for x, n in powers if n.operator == "number"]
    linear = [pair for pair in linear if context.ring.of(pair[1]).degree == 1]
    base = max(linear, key=lambda pair: pair[0], default=(1, leaves[0]))[1]
    offset = context.ring.of(base).constant
    scale = sum(context.ring.of(base).terms.values()) - offset
    if base is not leaves[0]:
        inverse = (POINT - number(offset)) * number(1 / scale)
        polynomial = Ring(context.ring.budget).of(replace(body, {leaves[0]: inverse}))
    if not 1 < len(polynomial.terms) <= MOST_TERMS or len(polynomial.degrees) != 1:
        return None
    limits: dict[int, tuple[Any, Summand]] = {
        side * (1 if scale > 0 else -1): (scale * value + offset, (step, number(abs(scale))))
        for side, (value, step) in bounds(context, leaves[0]).items()
    }
    sparse = {len(monomial): value for monomial, value in polynomial.terms.items()}
    return _on_both_sides(context, goal, base, sparse, limits)


def _on_both_sides(
    context: Context, goal: Term, base: Term, sparse: Sparse, limits: dict[int, tuple[Any, Summand]]
) -> Step | None:
    """Of 0. `limits` has the base's lower bound under 1, and its upper bound under -1."""
    case, branches = at_least(base, 0), []
    for side, known in ((1, case), (-1, negate(case))):
        point = base if side > 0 else -base
        half = {power: value * side**power for power, value in sparse.items()}
        low, above = fmpq(0), combine(at_least(point, 0), assume(known))
        if side in limits and side * limits[side][0] > 0:
            low = side * limits[side][0]
            above = combine(at_least(point, number(low)), limits[side][1])
        high = side * limits[-side][0] if -side in limits else None
        below = [] if high is None else [combine(at_least(number(high), point), limits[-side][1])]
        if high is not None and (high < 0 or (high == 0 and side < 0)):
            branches.append(combine(FALSE, assume(known), *below))
            continue
        sides = [at_least(POINT, number(low))]
        sides += [] if high is None else [at_least(number(high), POINT)]
        rolle, apart = _Rolle(context.ring.budget), {}
        for zero in rolle.zeros(half, low, high) if goal.operator == "greater" else ():
            if step := context.side_condition(unequal(point, number(zero))):
                apart[zero] = step
        guard = make("and", *sides, *(unequal(POINT, number(zero)) for zero in apart))
        known_here = parts(assume(guard))
        rolle.apart = dict(zip(apart, known_here[len(sides) :], strict=True))
        box = _Interval(POINT, low, high, *known_here[: len(sides)])
        if not (step := rolle.sign(half, goal.operator, box)):
            return None
        branches.append(
            restate(goal, at(for_all(POINT, guard, step), point, above, *below, *apart.values()))
        )
    return cases(goal, axiom("excluded_middle", case), branches)


class _Interval(NamedTuple):
    """A variable between two rationals that are not negative. `high` is None if it is infinite."""

    point: Term
    low: Any
    high: Any
    above: Step
    below: Step | None = None


def _term(polynomial: Sparse, point: Term) -> Term:
    return total(number(c) * point**n if n else number(c) for n, c in polynomial.items())


def _slope(polynomial: Sparse) -> Sparse:
    return {n - 1: n * c for n, c in polynomial.items() if n}


def _lowered(polynomial: Sparse) -> Sparse:
    return {n - min(polynomial): c for n, c in polynomial.items()}


class _Rolle:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.apart: dict[Any, Step] = {}  # That `POINT` is none of these numbers.
        self._roots: dict[frozenset[Any], list[tuple[Any, Any]]] = {}

    def _sign_at(self, polynomial: Sparse, point: Any) -> int:
        self.budget.spend(len(polynomial))
        rough = sign(sum(c * arb(point) ** n for n, c in polynomial.items()))
        return rough or sign(sum(c * point**n for n, c in polynomial.items())) or 0

    def roots(self, polynomial: Sparse) -> list[tuple[Any, Any]]:
        """In order, a narrow interval for each positive point at which the sign changes."""
        polynomial = _lowered(polynomial)
        if len(polynomial) == 1:
            return []
        key = frozenset(polynomial.items())
        if key not in self._roots:
            turns = [end for ends in self.roots(_slope(polynomial)) for end in ends]
            far, lead = fmpq(max([fmpq(1), *turns]).ceil() + 1), sign(polynomial[max(polynomial)])
            while self._sign_at(polynomial, far) != lead:
                far *= far
            ends = [x for x in (fmpq(0), *turns, far) if self._sign_at(polynomial, x)]
            self._roots[key] = [
                self._narrowed(polynomial, low, high)
                for low, high in pairwise(ends)
                if self._sign_at(polynomial, low) != self._sign_at(polynomial, high)
            ]
        return self._roots[key]

    def _narrowed(self, polynomial: Sparse, low: Any, high: Any) -> tuple[Any, Any]:
        before = self._sign_at(polynomial, low)
        while (high - low) * 2**_BITS > high:
            middle = (low + high) / 2
            step = fmpq(2) ** ((high - low).p.bit_length() - (high - low).q.bit_length() - 3)
            middle = (middle / step).floor() * step
            is_before = self._sign_at(polynomial, middle) == before
            low, high = (middle, high) if is_before else (low, middle)
        exact = nearest_fraction(Fraction(int(low.p), int(low.q)), 2 ** (_BITS // 2 - 2))
        is_root = low <= exact <= high and not self._sign_at(polynomial, exact)
        return (exact, exact) if is_root else (low, high)

    def zeros(self, polynomial: Sparse, low: Any, high: Any) -> list[Any]:
        """The ends and the rational turning points at which it vanishes."""
        turns = [start for start, _ in self.roots(_slope(_lowered(polynomial)))]
        points = dict.fromkeys([low, *turns, *([] if high is None else [high])])
        return [point for point in points if not self._sign_at(polynomial, point)]

    def _sharpened(self, box: _Interval, end: Any, bound: Step) -> Step | None:
        """The strict form of a bound, if the variable is known to stay off that end."""
        if bound.formula.operator == "greater":
            return bound
        if box.point is not POINT or end not in self.apart:
            return None
        return axiom("strictly_positive", bound.difference, using=[bound, self.apart[end]])

    def sign(self, polynomial: Sparse, kind: str, box: _Interval) -> Step | None:
        """The polynomial is positive, or non-negative, on the interval."""
        goal, lowest = make(kind, _term(polynomial, box.point), ZERO), min(polynomial)
        if lowest:
            needs_room = kind == "greater" and not box.low
            above = self._sharpened(box, box.low, box.above) if needs_room else box.above
            if not above or not (rest := self.sign(_lowered(polynomial), kind, box)):
                return None
            return restate(goal, multiplied([rest, _power(box.point, above, lowest, kind)]))
        if len(polynomial) == 1:
            return combine(goal) if polynomial[0] > 0 else None
        turns = self.roots(_slope(polynomial))
        inside = (x for ends in turns for x in ends if x > box.low)
        cut = next((x for x in inside if box.high is None or x < box.high), None)
        if cut is not None:
            case = at_least(number(cut), box.point)
            beyond = combine(at_least(box.point, number(cut)), assume(negate(case)))
            first = self.sign(polynomial, kind, box._replace(high=cut, below=assume(case)))
            second = first and self.sign(polynomial, kind, box._replace(low=cut, above=beyond))
            split = axiom("excluded_middle", case)
            return cases(goal, split, [first, second]) if first and second else None
        if box.below and any(low <= box.low and box.high <= high for low, high in turns):
            above, below = weakened(box.above), weakened(box.below)
            shown = enclosed(goal, Range(box.point, box.low, box.high, above, below))
            return shown if holds_on(goal, {box.point: (box.low, box.high)}, 8) else None
        return self._monotone(polynomial, goal, box)

    def _monotone(self, polynomial: Sparse, goal: Term, box: _Interval) -> Step | None:
        middle = box.low + 1 if box.high is None else (box.low + box.high) / 2
        side = self._sign_at(_slope(polynomial), middle) or 1
        end, order = (box.low, box.above) if side > 0 else (box.high, box.below)
        if not order or (start := self._sign_at(polynomial, end)) < 0:
            return None
        strict = goal.operator == "greater" and not start
        if strict and not (order := self._sharpened(box, end, order)):
            return None
        running, kind = variable(f"#w{len(polynomial)}"), "greater" if strict else "greater_equal"
        body, (low, high) = side * _term(polynomial, running), (number(end), box.point)[::side]
        between, needed = rising(body, running, low, high, strict)
        after, before = parts(assume(between))
        if strict:
            after, before = (
                axiom("strictly_positive", x.difference, using=[x, assume(unequal(running, y))])
                for x, y in ((after, low), (before, high))
            )
        above = combine(make(kind, running, number(box.low)), after, *[box.above] * (side < 0))
        below = box.below and combine(
            make(kind, number(box.high), running), before, *[box.below] * (side > 0)
        )
        slope = {n: side * c for n, c in _slope(polynomial).items()}
        if not (
            step := self.sign(slope, kind, _Interval(running, box.low, box.high, above, below))
        ):
            return None
        for each in (low, high) if strict else ():
            split = axiom("excluded_middle", equal(running, each))
            step = cases(needed, split, [assume(equal(running, each)), step])
        order, slope_sign = combine(make(kind, high, low), order), restate(needed, step)
        return combine(goal, monotone(body, running, low, high, order, slope_sign, strict))


def _power(point: Term, above: Step, exponent: int, kind: str) -> Step:
    """A power of the variable is not negative, or is positive."""
    own = combine(make(kind, point, ZERO), above)
    if exponent == 1:
        return own
    if kind == "greater":
        return multiplied([own] * exponent)
    return multiplied([axiom("square", point ** (exponent // 2)), *[own] * (exponent % 2)])
