"""Taylor's theorem as one use of the mean value theorem, and signs on an interval from it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import factorial
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from ...kernel.derivatives import differentiate, smoothness
from ...kernel.evaluation import Value, evaluate
from ...kernel.inference import holds_on, rising
from ...kernel.logic import negate
from ...kernel.meaning import meaning
from ...kernel.terms import (
    ZERO,
    Term,
    all_of,
    at_least,
    equal,
    greater,
    number,
    product,
    replace,
    subterms,
    total,
    variable,
)
from ..base.polynomials import Ring
from ..base.steps import (
    Step,
    assume,
    axiom,
    cases,
    combine,
    evaluated,
    monotone,
    multiplied,
    parts,
    restate,
)

POINT, RUNNING = variable("#v"), variable("#w")
MOST_CONTACT = 24  # The most derivatives that may vanish together.
MOST_HALVINGS = 40
_FURTHER_ORDERS = 8  # Beyond the first derivative that does not vanish.
_NARROW = 128  # About this many boxes cost as much as one Taylor bound.
_MOST_NODES = 500  # In a derivative that is worth differentiating again.
_WORK_PER_NODE = 0.08


def rounded(value: Value, side: int, bits: int = 8) -> Any:
    """A short rational, strictly above the value if `side` is 1 and strictly below it if -1."""
    ball = side * arb(value)
    mantissa, exponent = ball.upper().man_exp()
    if mantissa == 0 or exponent < -2_000:
        return side * fmpq(1, 2**200)
    spare = int(mantissa.bit_length()) - bits
    top = mantissa >> spare if spare > 0 else mantissa << -spare
    return side * (top + 2) * fmpq(2) ** (int(exponent) + spare)


def outside(value: Value, side: int) -> Any:
    """The value if it is rational, and else a rational just to that side of it."""
    return value if isinstance(value, fmpq) else rounded(value, side, 48)


class Range(NamedTuple):
    """A term between two rationals, with a proof of each bound."""

    term: Term
    low: Any
    high: Any
    above: Step
    below: Step


def enclosed(formula: Term, *ranges: Range) -> Step:
    terms = [part for x in ranges for part in (x.term, number(x.low), number(x.high))]
    premises = [step for x in ranges for step in (x.above, x.below)]
    return Step(formula, "enclose", (formula, *terms), tuple(premises))


class Estimate(NamedTuple):
    """The derivative of this order is above `floor`, so the function is above `least`·distanceᵐ.

    The first m derivatives vanish at the centre.
    """

    order: int
    floor: Any
    least: Any


class Curve:
    """A function of `POINT`, with its derivatives multiplied out. Evaluating it costs work."""

    def __init__(self, ring: Ring, term: Term) -> None:
        self.ring, self.term = ring, term
        self._derivatives = [term]
        self._sizes: dict[Term, int] = {}

    def derivative(self, order: int) -> Term:
        while len(self._derivatives) <= order:
            self.ring.budget.spend(self.size(self._derivatives[-1]))
            slope = differentiate(self._derivatives[-1], POINT)
            self._derivatives.append(self.ring.term(self.ring.of(slope)))
        return self._derivatives[order]

    def size(self, term: Term) -> int:
        if term not in self._sizes:
            self._sizes[term] = sum(1 + len(part.arguments) // 2 for part in subterms(term))
        return self._sizes[term]

    def value(self, at: Value, order: int = 0) -> Value:
        return self._evaluate(self.derivative(order), at)

    def _evaluate(self, term: Term, at: Value) -> Value:
        self.ring.budget.spend(1 + _WORK_PER_NODE * self.size(term))
        return evaluate(term, {POINT: at})

    def regularity(self, order: int) -> Term:
        """That the derivatives below this order are defined and smooth."""
        whole = total(self.derivative(k) for k in range(max(order, 1)))
        return all_of([meaning(whole).domain, smoothness(whole, POINT)])

    def is_smooth_at(self, at: Value) -> bool:
        return self._evaluate(self.regularity(1), at) is True

    def is_plainly_positive(self, low: Any, high: Any) -> bool:
        """By interval arithmetic alone, which is tried only if a few narrow boxes suggest it."""
        width = (high - low) / _NARROW
        for start in (low, high - width, (low + high) / 2):
            value = self.value(arb(start).union(arb(start + width)))
            if value is None or not value > 0:
                return False
        self.ring.budget.spend(_NARROW * _WORK_PER_NODE * self.size(self.term))
        return holds_on(greater(self.term, 0), {POINT: (low, high)}, 3 * _NARROW)

    def _least(self, term: Term, low: Any, high: Any) -> Any:
        """A rational below the term, which `enclose` confirms on the quarters of the interval."""
        ends = [low + (high - low) * k / 4 for k in range(5)]
        floors = []
        with ctx.workprec(128):
            for start, end in pairwise(ends):
                if (value := self._evaluate(term, arb(start).union(arb(end)))) is None:
                    return None
                floors.append(rounded(value - arb(value).rad() / 1024, -1))
        return min(floors)

    def estimate(self, at: Term, side: int, contact: int, low: Any, high: Any) -> Estimate | None:
        """With as few derivatives as give a positive result, if any do."""
        found = None
        for further in (0, _FURTHER_ORDERS):
            order = contact
            while order < contact + further and self.size(self.derivative(order)) < _MOST_NODES:
                order += 1
            if (floor := self._least(side**order * self.derivative(order), low, high)) is None:
                break
            cofactor = self.polynomial(at, side, order, floor, contact)
            if (least := self._least(cofactor, low, high)) is None:
                break
            found = Estimate(order, floor, least)
            if least > 0 or side**contact * self.value(evaluate(at, {}), contact) < 0:
                break
        return found

    def _remainder(self, order: int, side: int, floor: Any) -> Term:
        size = at_least(side**order * self.derivative(order), number(floor))
        return all_of([self.regularity(order), size])

    def polynomial(self, at: Term, side: int, order: int, floor: Any, contact: int = 0) -> Term:
        """Taylor's polynomial about a term, with `floor` in place of the last derivative.

        Its first `contact` terms are left out, and the rest are divided by the distance as often.
        """
        slopes = [side**k * replace(self.derivative(k), {POINT: at}) for k in range(contact, order)]
        return total(
            product([number(fmpq(1, factorial(k))), slope, *_distance(at, side, k - contact)])
            for k, slope in enumerate([*slopes, number(floor)], contact)
        )

    def bound(self, at: Term, side: int, order: int, floor: Any, start: Step, box: Range) -> Step:
        """The function is at least `polynomial`. `start` puts the point on that side of `at`.

        As the centre runs from `at` to the point, the polynomial's slope telescopes to one term.
        """
        if not order:
            return enclosed(at_least(self.term, number(floor)), box)
        body = side * self.polynomial(RUNNING, side, order, floor)
        low, high = (at, POINT)[::side]
        between, needed = rising(body, RUNNING, low, high, strict=False)
        after, before = parts(assume(between))
        over, under = at_least(RUNNING, number(box.low)), at_least(number(box.high), RUNNING)
        if side > 0:
            above = combine(over, after, evaluated(at_least(at, number(box.low))))
            below, distance = combine(under, before, box.below), before
        else:
            below = combine(under, before, evaluated(at_least(number(box.high), at)))
            above, distance = combine(over, after, box.above), after
        remainder = replace(self._remainder(order, side, floor), {POINT: RUNNING})
        shown = enclosed(remainder, Range(RUNNING, box.low, box.high, above, below))
        sign = multiplied([parts(shown)[-1], *[distance] * (order - 1)])
        scale = number(fmpq(1, factorial(order - 1)))
        slope = combine(at_least(differentiate(body, RUNNING), 0), (sign, scale))
        sizes = (self.size(self.derivative(k)) for k in range(order + 1))
        self.ring.budget.spend(order * sum(sizes) / 3)  # For the kernel to multiply out.
        in_order = combine(at_least(high, low), start)
        rise = monotone(body, RUNNING, low, high, in_order, restate(needed, shown, slope))
        return combine(at_least(self.term, self.polynomial(at, side, order, floor)), rise)

    def contact(self, at: Value) -> int | None:
        """How many derivatives seem to vanish at a point, the function being the first."""
        for order in range(MOST_CONTACT + 1):
            if (value := self.value(at, order)) is None:
                return None
            if value > 0 or value < 0:
                return order
        return None

    def vanishing(self, at: Term, order: int) -> list[Term]:
        return [equal(replace(self.derivative(k), {POINT: at}), ZERO) for k in range(order)]

    def leading(
        self, at: Term, side: int, zeros: Sequence[Step], plan: Estimate, start: Step, box: Range
    ) -> Step:
        """What the estimate says, where `zeros` proves the `vanishing` formulas."""
        (order, floor, least), contact = plan, len(zeros)
        links = [
            (zero, product([number(fmpq(side**k, factorial(k))), *_distance(at, side, k)]))
            for k, zero in enumerate(zeros)
        ]
        cofactor = self.polynomial(at, side, order, floor, contact)
        rest = multiplied([enclosed(at_least(cofactor, number(least)), box), *[start] * contact])
        formula = at_least(self.term, product([number(least), *_distance(at, side, contact)]))
        return combine(formula, self.bound(at, side, order, floor, start, box), rest, *links)


def _distance(at: Term, side: int, power: int) -> list[Term]:
    return [(side * (POINT - at)) ** power] if power else []


def positive_on(curve: Curve, box: Range, depth: int = 0) -> Step | None:
    """The function is positive on a closed interval, which is cut up until each piece is easy."""
    goal, low, high = greater(curve.term, 0), box.low, box.high
    middle = _middle(low, high)
    value = curve.value(middle)
    if value is None or not value > 0 or depth > MOST_HALVINGS:
        return None
    if curve.is_plainly_positive(low, high):
        return enclosed(goal, box)
    # About the end where the function is smaller, the remainder has the most room.
    values = [curve.value(end) for end in (low, high)]
    if any(value is None or not value > 0 for value in values):
        return None
    end, side, start = (high, -1, box.below) if values[1] < values[0] else (low, 1, box.above)
    if (plan := curve.estimate(number(end), side, 0, low, high)) and plan.least > 0:
        return combine(goal, curve.leading(number(end), side, [], plan, start, box))
    case = at_least(number(middle), POINT)
    beyond = combine(at_least(POINT, number(middle)), assume(negate(case)))
    branches = []
    for half in (
        box._replace(high=middle, below=assume(case)),
        box._replace(low=middle, above=beyond),
    ):
        if not (step := positive_on(curve, half, depth + 1)):
            return None
        branches.append(step)
    return cases(goal, axiom("excluded_middle", case), branches)


def _middle(low: Any, high: Any) -> Any:
    """A short rational inside. It is the geometric mean if the ends differ much in size."""
    if low * high > 0 and max(low / high, high / low) > 8:
        return rounded(arb(low * high).sqrt(), 1, 4) * (1 if low > 0 else -1)
    unit = fmpq(2) ** (int((high - low).p.bit_length() - (high - low).q.bit_length()) - 4)
    return ((low + high) / 2 / unit).floor() * unit
