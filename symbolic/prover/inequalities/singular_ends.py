"""That a function is positive just above 0, where it is singular, by its rates of growth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb, fmpq

from ...kernel.evaluation import Value, evaluate
from ...kernel.inference import holds_on, rising
from ...kernel.terms import (
    HALF,
    ONE,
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
    total,
)
from ...kernel.theories.elementary import log
from ..base.effort import Effort
from ..base.polynomials import Ring, root_degree
from ..base.quantifiers import for_all
from ..base.samples import Samples
from ..base.steps import (
    Step,
    Summand,
    assume,
    axiom,
    cases,
    clash,
    combine,
    evaluated,
    monotone,
    multiplied,
    parts,
)
from ..indices.words import Words
from .growth import CONSTANT, Expansion, Growth, NoExpansion, fastest
from .monotonicity import from_anchor
from .near_a_point import Near, at, proved_zeros
from .taylor import POINT, RUNNING, Curve, Estimate, Range, enclosed, rounded

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


class _Term(NamedTuple):
    """A rate times a coefficient, whose first derivatives `zeros` shows to vanish at 0."""

    growth: Growth
    coefficient: Term
    curve: Curve | None  # None if the coefficient has names in it.
    zeros: list[Step]

    @property
    def size(self) -> Growth:
        return self.growth.times(Growth(power=fmpq(-len(self.zeros))))


def singular(blank: Context, curve: Curve, most: Any, recurse: Prove) -> Near | None:
    """Just above 0, as far as `most` or less: the fastest term outweighs all the others."""
    try:
        expansion = Expansion(curve.ring, curve.term)
        terms = [_term(blank, expansion, *pair, recurse) for pair in expansion.families().items()]
    except NoExpansion:
        return None
    if not terms:
        return None
    top = fastest(term.size for term in terms)
    for end in _shrinking(most):
        plans = _estimates(expansion, terms, end)
        if plans is not None and _outweighs(top, terms, plans, end):
            return _End(blank, expansion, end, recurse).proof(curve.term, top, terms, plans)
    return None


def _shrinking(most: Any) -> Iterator[Any]:
    """Powers of two, ever further apart, since a logarithm is slow to win."""
    exponent = 2
    while exponent < 200:
        if fmpq(1, 2**exponent) <= most:
            yield fmpq(1, 2**exponent)
        exponent += 1 + exponent // 8


def _term(
    blank: Context, expansion: Expansion, growth: Growth, value: Term, recurse: Prove
) -> _Term:
    if any(part.operator == "variable" and part is not POINT for part in subterms(value)):
        return _Term(growth, value, None, [])
    curve = Curve(expansion.ring, value)
    order = curve.contact(fmpq(0))
    zeros = None if order is None else proved_zeros(blank, curve.vanishing(ZERO, order), recurse)
    if zeros is None:
        raise NoExpansion
    return _Term(growth, value, curve, zeros)


def _value(growth: Growth, end: Any) -> Value:
    return evaluate(growth.term(), {POINT: end})


def _rises(growth: Growth, end: Any) -> bool:
    """Whether the leading part of a small rate's slope seems to outweigh the rest by now."""
    pieces = [-c * d * arb(end) ** -d for d, c in growth.rates]
    lead, *rest = [x for x in (*pieces, -growth.power, growth.logs / arb(end).log()) if x != 0]
    return bool(lead > sum(abs(x) for x in rest if not x > 0) * fmpq(9, 8))


def _estimates(expansion: Expansion, terms: list[_Term], end: Any) -> list[Estimate] | None:
    """For each term, a multiple of a power of t that is below its coefficient."""
    expansion.ring.budget.spend(20 * (len(terms) + len(expansion.small)))
    if not all(_rises(growth, end) for growth in expansion.small):
        return None
    box = {POINT: (fmpq(0), end), **dict.fromkeys(expansion.waves.values(), (fmpq(-1), fmpq(1)))}
    box |= {name: (fmpq(0), rounded(_value(x, end), 1)) for x, name in expansion.small.items()}
    if not all(holds_on(greater(unit, 0), box, 1) for unit in expansion.positive):
        return None
    plans: list[Estimate | None] = []
    for term in terms:
        if term.curve:
            plans.append(term.curve.estimate(ZERO, 1, len(term.zeros), fmpq(0), end))
        else:
            value = evaluate(
                term.coefficient, {x: arb(a).union(arb(b)) for x, (a, b) in box.items()}
            )
            plans.append(None if value is None else Estimate(0, None, rounded(value, -1)))
    return None if None in plans else list(filter(None, plans))


def _outweighs(top: Growth, terms: list[_Term], plans: list[Estimate], end: Any) -> bool:
    margin = fmpq(0)
    for term, plan in zip(terms, plans, strict=True):
        weight, ratio = plan.least, term.size.times(top, -1)
        if ratio == CONSTANT:
            margin += weight
        elif weight < 0:
            if not _rises(ratio, end):
                return False
            margin += weight * rounded(_value(ratio, end), 1)
    return bool(margin > 0)


class _Unproved(Exception):
    """The search did not confirm a step of the expansion."""


def _found(step: Step | None) -> Step:
    if not step:
        raise _Unproved
    return step


class _End:
    """The proof on (0, end] that `singular` has planned."""

    def __init__(self, blank: Context, expansion: Expansion, end: Any, recurse: Prove) -> None:
        self.blank, self.expansion, self.end, self.recurse = blank, expansion, end, recurse
        self.guard = make("and", greater(POINT, 0), at_least(number(end), POINT))
        self.start, self.stop = parts(assume(self.guard))
        self.box = Range(POINT, fmpq(0), end, combine(at_least(POINT, 0), self.start), self.stop)
        self.facts: list[Step] = []  # About the coefficients.
        self.context = self._knowing(POINT, self.start, self.stop)

    def _knowing(self, point: Term, start: Step, stop: Step) -> Context:
        context = self.blank.copy()
        context.add(start)
        context.add(stop)
        if any(growth.logs for growth in (*self.expansion.terms, *self.expansion.small)):
            context.add(self._logarithm(point, start, stop))
        return context

    def _logarithm(self, point: Term, start: Step, stop: Step) -> Step:
        end = number(self.end)
        law = axiom("increasing", log(end), log(point), using=[start, evaluated(greater(end, 0))])
        split = parts(law)[1]
        beyond, order = split.formula.arguments
        below = cases(order, split, [clash(assume(beyond), stop), assume(order)])
        bound = number(rounded(arb(self.end).log(), 1))
        return combine(at_least(bound, log(point)), below, evaluated(at_least(bound, log(end))))

    def _shown(self, formula: Term) -> Step:
        self.context.settle()
        quick = self.context.side_condition(formula)
        return _found(quick or self.recurse(self.context.copy(), formula, Effort.LINEAR))

    def _ceiling(self, growth: Growth) -> Step:
        """A small rate is largest at the end."""
        end, body = number(self.end), growth.term(RUNNING)
        between, needed = rising(body, RUNNING, POINT, end, strict=False)
        after, before = parts(assume(between))
        inner = self._knowing(RUNNING, combine(greater(RUNNING, 0), after, self.start), before)
        slope = _found(self.recurse(inner, needed, Effort.LINEAR))
        rise = monotone(body, RUNNING, POINT, end, self.stop, slope)
        bound = number(rounded(_value(growth, self.end), 1))
        return combine(
            at_least(bound, growth.term()), rise, evaluated(at_least(bound, growth.term(end)))
        )

    def _expanded(self, function: Term, whole: Term, ranges: list[Range]) -> Step:
        """The function is its expansion. Rewriting must not split the roots in its own way."""
        roots = [root for root in self.expansion.roots if root.unit.operator != "number"]
        roots = [root for root in roots if root.term.arguments[1].data.p == 1]
        if not roots:
            return self._shown(equal(function, whole))
        sides, laws, units = [], [], []
        for term, growth, coefficient in roots:
            (base, exponent), unit = term.arguments, self.expansion.written_out(coefficient)
            degree, rate = number(exponent.data.q), CONSTANT.times(growth, exponent.data).term()
            sign, power = parts(
                axiom("root", unit, degree, using=[enclosed(at_least(unit, 0), *ranges)])
            )
            value = rate * unit**exponent
            same = combine(
                equal(value**degree, base),
                (power, rate**degree),
                self._shown(equal(rate**degree * unit, base)),
            )
            using = [multiplied([self._shown(at_least(rate, 0)), sign]), same]
            laws.append(axiom("root_unique", base, degree, value, using=using))
            sides += [term, value]
            units.append(unit**exponent)
        ring = self.blank.ring
        named = [x for x in subterms(whole) if root_degree(x) and ring.of(x) in map(ring.of, units)]
        context = type(self.blank)(
            Ring(ring.budget, [*units, *named]), Samples(), Words(ring.budget, ())
        )
        facts = [self.start, self.stop, *self.facts]
        facts += [enclosed(greater(unit, 0), *ranges) for unit in units]
        for fact in facts:
            context.add(fact)
        formula = equal(function, whole)
        changed = replace(formula, dict(zip(sides[::2], sides[1::2], strict=True)))
        if step := self.recurse(context, changed, Effort.ALGEBRA):
            return axiom("substitution", formula, *sides, using=[*laws, step])
        return self._shown(formula)

    def _ranges(self) -> list[Range]:
        ranges = [self.box]
        for growth in self.expansion.small:
            above, below = self._shown(at_least(growth.term(), 0)), self._ceiling(growth)
            ranges.append(
                Range(growth.term(), fmpq(0), below.formula.arguments[0].data, above, below)
            )
        for wave in self.expansion.waves:
            below, above = (
                combine(at_least(*step.formula.arguments), step)
                for step in parts(axiom("function_range", wave))
            )
            ranges.append(Range(wave, fmpq(-1), fmpq(1), above, below))
        return ranges

    def proof(
        self, function: Term, top: Growth, terms: list[_Term], plans: list[Estimate]
    ) -> Near | None:
        try:
            return Near(
                self.end, for_all(POINT, self.guard, self._positive(function, top, terms, plans))
            )
        except _Unproved:
            return None

    def _positive(
        self, function: Term, top: Growth, terms: list[_Term], plans: list[Estimate]
    ) -> Step:
        ranges, written_out = self._ranges(), self.expansion.written_out
        self.facts += [
            enclosed(greater(written_out(x), 0), *ranges) for x in self.expansion.positive
        ]
        for fact in self.facts:
            self.context.add(fact)
        for large in self.expansion.tangents:
            lemma = _complementary_angles(self.blank, self.recurse)
            self.facts.append(at(lemma, large, self._shown(greater(large, 0))))
            self.context.define(self.facts[-1], make("atan", large))
        whole = total(term.growth.term() * written_out(term.coefficient) for term in terms)
        summands: list[Summand] = [self._expanded(function, whole, ranges)]
        lead, margin = self._shown(greater(top.term(), 0)), fmpq(0)
        for term, plan in zip(terms, plans, strict=True):
            if term.curve:
                bound = term.curve.leading(ZERO, 1, term.zeros, plan, self.start, self.box)
            else:
                bound = enclosed(
                    at_least(written_out(term.coefficient), number(plan.least)), *ranges
                )
            summands.append(multiplied([bound, self._shown(greater(term.growth.term(), 0))]))
            size = term.growth.term() * POINT ** len(term.zeros)
            weight, ratio = plan.least, term.size.times(top, -1)
            if ratio != CONSTANT and weight > 0:
                summands.append((self._shown(at_least(size, 0)), number(weight)))
                continue
            summands.append((self._shown(equal(size, top.term() * ratio.term())), number(weight)))
            if ratio == CONSTANT:
                margin += weight
            else:
                ceiling = self._ceiling(ratio)
                summands.append((multiplied([ceiling, lead]), number(-weight)))
                margin += weight * ceiling.formula.arguments[0].data
        return combine(greater(function, 0), *summands, (lead, number(margin)))


def _complementary_angles(blank: Context, recurse: Prove) -> Step:
    """atan y + atan(1/y) = π/2 for all y > 0: the sum has no slope, and its value at 1 is known."""
    guard = greater(POINT, 0)
    gap = make("atan", POINT) + make("atan", POINT**-1) - HALF * PI
    sides = [
        _found(from_anchor(blank.assuming(guard), at_least(side * gap, 0), POINT, ONE, recurse))
        for side in (1, -1)
    ]
    return for_all(POINT, guard, axiom("antisymmetry", gap, using=sides))
