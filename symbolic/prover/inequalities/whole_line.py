"""The sign of a function of one quantity, between its zeros and the ends of its range."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb, fmpq, fmpq_poly

from ...kernel.evaluation import Value, evaluate
from ...kernel.logic import negate
from ...kernel.terms import (
    FALSE,
    HALF,
    PI,
    ZERO,
    Term,
    at_least,
    equal,
    greater,
    make,
    number,
    replace,
    subterms,
)
from ...kernel.theories.elementary import exp, log
from ..base.effort import Effort
from ..base.polynomials import Ring
from ..base.quantifiers import for_all
from ..base.samples import Samples
from ..base.steps import (
    Step,
    assume,
    axiom,
    cases,
    combine,
    difference,
    evaluated,
    multiplied,
    nonzero,
    parts,
    reciprocal_sign,
    weakened,
)
from ..indices.words import Words
from . import near_a_point, singular_ends
from .near_a_point import Near, at
from .taylor import POINT, Curve, Range, outside, positive_on, rounded

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

MOST_CUTS = 12
_CLOSE = fmpq(1, 64)
_MOST_ISOLATED = 12  # The highest degree of a hypothesis whose roots are looked for.


class Cut(NamedTuple):
    term: Term
    value: Value


def _cut(term: Term) -> Cut:
    value = evaluate(term, {})
    return Cut(number(value) if isinstance(value, fmpq) else term, value)


def _usual_points() -> Iterator[Term]:
    """Where the two sides of an inequality tend to touch."""
    yield from (number(fmpq(k, 12)) for k in range(-24, 25) if k % 3 == 0 or k % 4 == 0)
    yield from (number(side * k) for k in range(3, 11) for side in (1, -1))
    yield from (number(fmpq(k, 12)) * PI for k in range(-24, 25) if k % 2 == 0 or k % 3 == 0)
    yield from (exp(number(fmpq(k, 2))) for k in (-4, -2, -1, 1, 2, 4))
    yield from (side * log(number(k)) for k in (2, 3) for side in (1, -1))


def _roots(ring: Ring, term: Term) -> list[Term]:
    """Exact for a linear term. For a polynomial, a rational on each side of an irrational root."""
    polynomial, atom = ring.of(term), ring.atom(POINT)
    others = [other for other in polynomial.degrees if other != atom]
    if atom not in polynomial.degrees or any(map(ring.inside, others)):
        return []
    if polynomial.degrees[atom] == 1:
        lead, rest = polynomial.leading(atom), -polynomial.coefficient(atom, 0)
        if lead.degrees:
            return [ring.term(rest) / ring.term(lead)]
        return [ring.term(rest.scaled(1 / lead.constant))]
    if others or polynomial.degree > _MOST_ISOLATED:
        return []
    whole = fmpq_poly([polynomial.terms.get((atom,) * k, 0) for k in range(polynomial.degree + 1)])
    ring.budget.spend(10 * polynomial.degree)
    found = []
    for factor, _ in whole.factor()[1]:
        if factor.degree() == 1:
            found.append(-factor[0] / factor[1])
        else:
            real = [root.real for root, _ in factor.complex_roots() if root.imag == 0]
            found += [rounded(root, side, 24) for root in real for side in (1, -1)]
    return [number(root) for root in found]


def _inside(low: Cut | None, high: Cut | None, share: Any = HALF.data) -> Any:
    """A rational between two cuts, of which a missing one is infinite."""
    if low and high:
        start, end = outside(low.value, 1), outside(high.value, -1)
        exact = start + (end - start) * share
        shorter = (fmpq((exact * 2**bits).floor(), 2**bits) for bits in range(0, 200, 4))
        return next((x for x in shorter if 64 * (exact - x) < end - start), exact)
    side, end = (1, low) if low else (-1, high)
    assert end
    return fmpq(outside(end.value, side).floor()) + side * (1 + 4 * share) * 2


class Line:
    """Proves `goal`, that `function` at `point` is positive or non-negative, from the context."""

    def __init__(
        self, context: Context, point: Term, function: Term, facts: list[Term], recurse: Prove
    ) -> None:
        """`function` and `facts` are in `POINT`. The facts only say where to look."""
        self.context, self.point, self.recurse = context, point, recurse
        budget = context.ring.budget
        self.ring = Ring(budget)
        self.facts = [fact for fact in facts if _roots(self.ring, fact)]
        self.blank = type(context)(Ring(budget), Samples(), Words(budget, ()))
        self.curve = Curve(self.ring, function)
        self.value = replace(function, {POINT: point})

    def _allows(self, value: Value) -> bool:
        self.ring.budget.spend(2 * len(self.facts))
        return all(evaluate(fact, {POINT: value}) is not False for fact in self.facts)

    def _cuts(self) -> list[Cut] | None:
        """In order. None if the function is negative at one of the points tried."""
        ends = [_cut(root) for fact in self.facts for root in _roots(self.ring, fact)]
        cuts = ends = [end for end in ends if end.value is not None]
        inner = [x.arguments[0] for x in subterms(self.curve.term) if len(x.arguments) in (1, 2)]
        inner = [x for x in inner if x.sort == "s" and len(subterms(x)) < 12]
        roots = [root for x in inner for level in (0, 1) for root in _roots(self.ring, x - level)]
        for cut in map(_cut, dict.fromkeys([ZERO, *roots, *_usual_points()])):
            if cut.value is None:
                continue
            is_allowed = self._allows(cut.value)
            close = [end for end in ends if abs(arb(end.value - cut.value)) < _CLOSE]
            if not is_allowed and not close:
                continue
            value = self.curve.value(cut.value)
            if value is not None and value < 0:
                if is_allowed and not any(_meet(cut, end) for end in ends):
                    return None
            elif value is None or not value > 0 or not self.curve.is_smooth_at(cut.value):
                # A range that stops just short of such a point is easier if it goes all the way.
                needless = [] if is_allowed else [x for x in close if self._seems_positive(cut, x)]
                cuts = [other for other in cuts if all(other is not end for end in needless)]
                cuts += [cut] if is_allowed or needless else []
        distinct: list[Cut] = []
        for cut in cuts or [_cut(ZERO)]:
            if not any(_meet(cut, other) for other in distinct):
                distinct.append(cut)
        distinct.sort(key=lambda cut: outside(cut.value, 1))
        gaps = [self._allows(_inside(*pair)) for pair in pairwise([None, *distinct, None])]
        kept = [x for x, sides in zip(distinct, pairwise(gaps), strict=True) if any(sides)]
        return kept if 0 < len(kept) <= MOST_CUTS else None

    def _seems_positive(self, point: Cut, end: Cut) -> bool:
        places = (point.value + (end.value - point.value) / 2**k for k in (0, 1, 4, 12))
        return all((value := self.curve.value(x)) is not None and value > 0 for x in places)

    def prove(self, kind: str) -> Step | None:
        goal = make(kind, self.value, ZERO)
        if not (cuts := self._cuts()):
            return None
        gaps = list(pairwise([None, *cuts, None]))
        for gap in gaps:
            for share in (fmpq(1, 16), fmpq(1, 2), fmpq(15, 16)):
                inside = _inside(*gap, share)
                value = self.curve.value(inside) if self._allows(inside) else 1
                if value is None or not value > 0:
                    return None
        steps = []
        for low, high in gaps:
            sides = [greater(self.point, low.term)] if low else []
            sides += [greater(high.term, self.point)] if high else []
            if self._allows(_inside(low, high)):
                step = self._between(low, high)
                step = step and combine(goal, step)
            else:
                step = self._from_the_context(sides, FALSE) or self._ruled_out(low, high)
            if not step:
                return None
            steps.append(step)
        result = steps.pop()
        for cut, before in zip(reversed(cuts), reversed(steps), strict=True):
            if not (there := self._at_a_cut(cut, goal)):
                return None
            left, right = greater(cut.term, self.point), greater(self.point, cut.term)
            result = cases(goal, axiom("excluded_middle", right), [result, there])
            result = cases(goal, axiom("excluded_middle", left), [before, result])
        return result

    def _from_the_context(self, assumptions: list[Term], goal: Term) -> Step | None:
        branch = self.context
        for formula in assumptions:
            branch = branch.assuming(formula)
        branch.settle()
        return self.recurse(branch, goal, Effort.LINEAR)

    def _ruled_out(self, low: Cut | None, high: Cut | None) -> Step | None:
        """`false`, from a fact that fails all the way between the cuts."""
        for fact in self.facts:
            is_order = fact.operator in ("greater", "greater_equal")
            if is_order and evaluate(fact, {POINT: _inside(low, high)}) is False:
                opposite = Line(self.context, self.point, -difference(fact), [], self.recurse)
                known = self.context.side_condition(replace(fact, {POINT: self.point}))
                if known and (step := opposite._between(low, high)):
                    return combine(FALSE, known, step)
        return None

    def _at_a_cut(self, cut: Cut, goal: Term) -> Step | None:
        sides = [at_least(self.point, cut.term), at_least(cut.term, self.point)]
        there = make(goal.operator, replace(self.curve.term, {POINT: cut.term}), ZERO)
        truth = evaluate(there, {})
        closed = evaluated(there) if truth else None
        if truth is None and goal.operator != "greater" and self._allows(cut.value):
            closed = self.recurse(self.blank.copy(), there, Effort.ALGEBRA)
        if not closed:
            return self._from_the_context(sides, goal)
        same = axiom("antisymmetry", self.point - cut.term, using=map(assume, sides))
        return self._moved(closed, cut.term, same)

    def _moved(self, step: Step, value: Term, same: Step) -> Step:
        """The sign at the point, from that at a value which `same` shows to equal it."""
        formula = make(step.formula.operator, self.curve.term, ZERO)
        guard = equal(POINT, value)
        general = axiom("substitution", formula, POINT, value, using=[assume(guard), step])
        return at(for_all(POINT, guard, general), self.point, same)

    def _between(self, low: Cut | None, high: Cut | None) -> Step | None:
        """The function is positive, assuming that the point is strictly between the cuts."""
        middle, goal = _inside(low, high), greater(self.value, 0)
        ends = []
        for cut, side in ((low, 1), (high, -1)):
            end = self._beside(cut, side, middle) if cut else self._far_out(-side)
            if not end:
                return None
            ends.append(end)
        (start, first), (stop, last) = ends
        early, late = at_least(number(start), self.point), at_least(self.point, number(stop))
        inside = make("and", at_least(POINT, number(start)), at_least(number(stop), POINT))
        past = [assume(negate(early)), assume(negate(late))]
        if start >= stop:
            rest = combine(FALSE, *past)
        elif shown := positive_on(self.curve, Range(POINT, start, stop, *parts(assume(inside)))):
            rest = at(for_all(POINT, inside, shown), self.point, *map(weakened, past))
        else:
            return None
        rest = cases(goal, axiom("excluded_middle", late), [last, rest])
        return cases(goal, axiom("excluded_middle", early), [first, rest])

    def _beside(self, cut: Cut, side: int, middle: Any) -> tuple[Any, Step] | None:
        """A rational, and the goal under the assumption that the point is no further than that."""
        start = assume(greater(*(self.point, cut.term)[::side]))

        def within(end: Any) -> Step:
            return assume(at_least(*(number(end), self.point)[::side]))

        if self.curve.is_smooth_at(cut.value):
            near = near_a_point.smooth(self.blank, self.curve, cut.term, side, middle, self.recurse)
            return near and (near.end, at(near.lemma, self.point, start, within(near.end)))
        most = side * (middle - outside(cut.value, side))
        if not (near := self._singular(cut.term + side * POINT, most)):
            return None
        end = outside(cut.value + side * near.end, -side)
        distance = side * (self.point - cut.term)
        rounding = evaluated(at_least(number(near.end), side * (number(end) - cut.term)))
        close = combine(at_least(number(near.end), distance), within(end), rounding)
        return end, at(near.lemma, distance, start, close)

    def _singular(self, place: Term, most: Any) -> Near | None:
        local = Curve(self.ring, replace(self.curve.term, {POINT: place}))
        return singular_ends.singular(self.blank, local, most, self.recurse)

    def _far_out(self, side: int) -> tuple[Any, Step] | None:
        """The same towards infinity, in the reciprocal of the point."""
        if not (near := self._singular(side * POINT**-1, fmpq(1))):
            return self._far_out_exponentially(side)
        end, size = side / near.end, side * self.point
        beyond = assume(at_least(*(self.point, number(end))[::side]))
        large, small = combine(greater(size, 0), beyond), size**-1
        one = axiom("reciprocal", size, using=[nonzero(large)])
        positive = reciprocal_sign(size, large, one)
        scale = number(near.end)
        close = combine(
            at_least(scale, small), (multiplied([beyond, positive]), scale), (one, -scale)
        )
        other = axiom("reciprocal", small, using=[nonzero(positive)])
        place = side * small**-1
        same = combine(equal(self.point, place), (other, -self.point), (one, place))
        return end, self._moved(at(near.lemma, small, positive, close), place, same)

    def _far_out_exponentially(self, side: int) -> tuple[Any, Step] | None:
        """In t = exp(−c·|x|), where terms such as log(1 + exp(−x)) and exp(−x) may cancel."""
        exponents = [
            self.ring.of(x.arguments[0]) for x in subterms(self.curve.term) if x.operator == "exp"
        ]
        rates = [rate for x in exponents if (rate := x.terms.get((self.ring.atom(POINT),)))]
        if not rates:
            return None
        rate = side * reduce(fmpq.gcd, rates, fmpq(0))
        if not (near := self._singular(number(-1 / rate) * log(POINT), fmpq(1))):
            return None
        end = rounded(-arb(near.end).log() / rate, side)
        small, largest = exp(number(-rate) * self.point), exp(number(-rate * end))
        split = parts(axiom("increasing", largest, small))[1]
        short, order = split.formula.arguments
        beyond = assume(at_least(*(self.point, number(end))[::side]))
        absurd = combine(FALSE, assume(short), (beyond, number(abs(rate))))
        close = combine(
            at_least(number(near.end), small),
            cases(order, split, [absurd, assume(order)]),
            evaluated(at_least(number(near.end), largest)),
        )
        place = number(-1 / rate) * log(small)
        same = combine(
            equal(self.point, place), (axiom("log_of_exp", *small.arguments), number(1 / rate))
        )
        shown = at(near.lemma, small, axiom("function_range", small), close)
        return end, self._moved(shown, place, same)


def _meet(first: Cut, second: Cut) -> bool:
    return not abs(arb(first.value) - arb(second.value)) > 0
