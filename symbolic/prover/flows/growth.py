"""From E′ = ME or E′ ≥ cE between two times, to how E at the end compares with E at the start.

Both rest on the integrating factor exp((end − time)·M), which times E does not change, or rises.
"""

from __future__ import annotations

from ...kernel.derivatives import differentiate
from ...kernel.terms import ONE, ZERO, Term, at_least, equal, make, number, zero_like
from ...kernel.theories.matrices import eye, trace
from ...kernel.theories.matrix_functions import expm
from ..base.steps import Idea, Step, Summand, axiom, combine, explained, multiplied
from .equations import TIME, at
from .intervals import Interval


def factor(rate: Term, start: Term, end: Term) -> Term:
    """What E is multiplied by between these times. The rate is a scalar or a square matrix."""
    exponent = (end if start is ZERO else end - start) * rate
    return ONE if rate is ZERO else expm(exponent) if rate.shape else make("exp", exponent)


def _starts_at_one(rate: Term, left: Term, right: Term) -> list[Summand]:
    """These add up to left·(factor − 1)·right, for the factor over no time."""
    if rate is ZERO:
        return []
    one: list[Summand] = [(axiom("exp_sum"), left, right)]
    if rate.shape:
        one.append((axiom("exponential_scalar", ZERO, rate.rows), left, right))
    return one


def _commuting(rate: Term, weight: Term, left: Term, right: Term) -> list[Summand]:
    """These add up to left·(W′ + WM)·right, for the weight W = exp((end − time)·M)."""
    if not rate.shape:
        return []
    (a,) = weight.arguments
    e = differentiate(a, TIME)
    slope = axiom("exponential_commuting_slope", a, e, using=[combine(equal(a * e, e * a))])
    swap = combine(equal(a * rate, rate * a))
    swapped = axiom("function_intertwines", weight, rate, a, using=[swap])
    return [(slope, left, right), (swapped, left, right)]


def carried(interval: Interval, quantity: Term, rate: Term) -> Step | None:
    """E(end) = factor·E(start), if E′ = rate·E can be shown."""
    start, end = interval.start, interval.end
    law = interval.prove(equal(differentiate(quantity, TIME), rate * quantity))
    if not law:
        return None
    last, weight = at(quantity, end), factor(rate, TIME, end)
    claim = equal(last, factor(rate, start, end) * at(quantity, start))
    gap = claim.arguments[0] - claim.arguments[1]
    # A matrix is 0 if its inner product with itself is, and a scalar if it has both signs.
    signs = []
    for probe in [-gap.T] if gap.shape else [ONE, -ONE]:
        moving = probe * weight * quantity
        body, left = trace(moving) if gap.shape else moving, interval.direction * probe
        sign = at_least(interval.direction * differentiate(body, TIME), 0)
        slope = combine(sign, (law, left * weight), *_commuting(rate, weight, left, quantity))
        if not (rise := interval.rises(body, slope)):
            return None
        size = trace(probe * gap) if gap.shape else probe * gap
        signs.append(combine(at_least(size, 0), rise, *_starts_at_one(rate, -probe, last)))
    if gap.shape:
        using = [axiom("identity_semidefinite", gap.rows), *signs]
        step = axiom("square_vanishes", eye(gap.rows), gap, using=using)
    else:
        step = axiom("antisymmetry", gap, using=signs)
    return _with_idea(combine(claim, step), "=", quantity, rate)


def keeps_its_sign(interval: Interval, quantity: Term, rate: Term, first: Step) -> Step | None:
    """E(end) has the sign that `first` gives E(start), if E′ ≥ rate·E going towards the end."""
    start, end, direction = interval.start, interval.end, number(interval.direction)
    excess = differentiate(quantity, TIME)
    excess = excess if rate is ZERO else excess - rate * quantity
    if not (law := interval.prove(at_least(direction * excess, 0))):
        return None
    weight = factor(rate, TIME, end)
    if rate is not ZERO:
        law = multiplied([axiom("function_range", weight), law])
        first = multiplied([axiom("function_range", factor(rate, start, end)), first])
    if not (rise := interval.rises(weight * quantity, law)):
        return None
    last = at(quantity, end)
    claim = make(first.formula.operator, last, zero_like(last))
    step = combine(claim, rise, first, *_starts_at_one(rate, -ONE, last))
    return _with_idea(step, "≥" if interval.direction > 0 else "≤", quantity, rate)


def _with_idea(step: Step, relation: str, quantity: Term, rate: Term) -> Step:
    if rate is ZERO:
        return explained(step, [Idea(f"Along the flow, E′ {relation} 0 for E = {{}}", (quantity,))])
    text = f"Along the flow, E′ {relation} c·E for c = {{}} and E = {{}}"
    return explained(step, [Idea(text, (rate, quantity))])
