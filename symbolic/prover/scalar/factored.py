"""A polynomial reduced, factored and stripped of positive factors, with the proof both ways."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...kernel.terms import ZERO, Term, equal, greater, make, number, product, unequal
from ..base.polynomials import Factors, Polynomial, Ring, expanded
from ..base.steps import Step, axiom, combine, multiplied, nonzero, restate, squared, without_factor
from .rewrite_rules import Quotient

if TYPE_CHECKING:
    from .facts import ScalarFacts


@dataclass(frozen=True)
class Normal:
    """weight·source = cofactor·core, where both multipliers are positive.

    So `source` and `core` = sign·Π factors have the same sign.
    """

    ring: Ring
    source: Polynomial
    sign: int
    factors: Factors
    quotient: Quotient
    weight: list[Step]
    cofactor: list[Step]
    scale: Any
    extra: list[Term]  # The weight over the quotient's denominator.

    @cached_property
    def core(self) -> Polynomial:
        return expanded(self.factors).scaled(self.sign)

    def forward(self, step: Step) -> Step:
        """A relation of the source to 0, as the same relation of the core."""
        return self._carry(step, True)

    def backward(self, step: Step) -> Step:
        return self._carry(step, False)

    def _carry(self, step: Step, forward: bool) -> Step:
        kind = step.formula.operator
        source, core = self.ring.term(self.source), self.ring.term(self.core)
        start, end = (source, core) if forward else (core, source)
        if self.source == self.core:
            return step
        link = self.quotient.link
        if kind != "unequal" and not self.weight and not self.cofactor:
            ratio = 1 / self.scale if forward else self.scale
            links = [(link, number(-ratio if forward else 1))] if link else []
            return combine(make(kind, end, ZERO), (step, number(ratio)), *links)
        weight = multiplied(self.weight)
        cofactor = multiplied([combine(greater(number(self.scale), 0)), *self.cofactor])
        before, after = (weight, cofactor) if forward else (cofactor, weight)
        old, new = before.difference * start, after.difference * end
        links = [(link, product([number(-1 if forward else 1), *self.extra]))] if link else []
        if kind == "equal":
            scaled = combine(equal(new, 0), (step, before.difference), *links)
            return axiom("cancel", after.difference, end, using=[nonzero(after), scaled])
        if kind == "unequal":
            both = axiom("product_nonzero", before.difference, start, using=[nonzero(before), step])
            same = combine(equal(new, old), *links)
            moved = axiom("congruence", unequal(old, 0), unequal(new, 0), using=[both, same])
            split = axiom("product_nonzero_converse", after.difference, end, using=[moved])
            return restate(unequal(end, 0), split)
        scaled = combine(make(kind, new, ZERO), multiplied([before, step]), *links)
        return without_factor(make(kind, end, ZERO), after, scaled)


def normalise(system: ScalarFacts, polynomial: Polynomial, strip: bool = True) -> Normal:
    """Without `strip`, only the denominators are cleared."""
    ring, quotient = system.ring, system.rules.reduce(polynomial)
    numerator = quotient.numerator
    constant, found = ring.factor(numerator) if strip or not numerator else (1, [(numerator, 1)])
    powers = dict(found)
    weight: list[Step] = []
    extra: list[Term] = []
    for factor, power in quotient.denominator.items():
        side, positive = system.strict_sign(factor)
        if positive is None:
            weight += [squared(ring.term(factor), quotient.nonzero[factor])] * ((power + 1) // 2)
            if power % 2:
                extra.append(ring.term(factor))
                powers[factor] = powers.get(factor, 0) + 1
        else:
            weight += [positive] * power
            if side**power < 0:
                extra.append(number(-1))
            constant *= side**power
    factors, cofactor = [], []
    for factor, power in powers.items():
        side, positive = system.strict_sign(factor) if strip else (0, None)
        if positive:
            cofactor += [positive] * power
            constant *= side**power
            continue
        if strip and power > 1 and factor in system.nonzero:
            cofactor += [squared(ring.term(factor), system.nonzero[factor])] * (power // 2)
            power %= 2
        if power > 0:
            factors.append((factor, power))
    sign = (constant > 0) - (constant < 0)
    scale = number(abs(constant) or 1).data
    return Normal(ring, polynomial, sign, factors, quotient, weight, cofactor, scale, extra)
