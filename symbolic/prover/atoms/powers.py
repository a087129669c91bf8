"""The facts about a power that is not multiplied out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import Term, at_least, equal, greater, make, number, product, unequal
from ..base.polynomials import MOST_MULTIPLE
from ..base.steps import axiom
from . import roots
from .rewriting import apply_law, flattened, normalise_arguments

if TYPE_CHECKING:
    from ..context import Context


def power_facts(context: Context, term: Term) -> bool:
    """Tell a reciprocal, a root and a real power apart, and add the law of each."""
    (base, exponent), ring = term.arguments, context.ring
    value = context.system.rules.reduce(ring.of(exponent))
    if not value.numerator.degrees and not value.denominator:
        literal = value.numerator.constant
        if exponent.operator != "number" and ring.of(base ** number(literal)) != ring.of(term):
            if step := context.congruent(term, base ** number(literal)):
                context.define(step, term)
            return True
        if literal == -1:
            step = context.side_condition(unequal(base, 0))
            if step:
                context.system.add(step)
                context.define(axiom("reciprocal", base, using=[step]), term)
            return bool(step)
        if 1 < literal.q <= MOST_MULTIPLE and abs(literal.p) <= MOST_MULTIPLE:
            step = context.side_condition(at_least(base, 0))
            if step and literal.p == 1:
                return roots.add_facts(context, base ** number(literal), step)
            if step:
                context.define(axiom("rational_power", base, number(literal), using=[step]), term)
            return bool(step)
    if step := context.side_condition(greater(base, 0)):
        context.define(axiom("real_power", base, exponent, using=[step]), term)
        return True
    if (zero := context.side_condition(equal(base, 0))) and (
        step := context.side_condition(greater(exponent, 0))
    ):
        context.define(axiom("power_of_zero", base, exponent, using=[zero, step]), term)
        return True
    normalise_arguments(context, term)
    _whole_power(context, term)
    return False


def _whole_power(context: Context, term: Term) -> None:
    """x^(2k + 1) = (x^k)²·x, for any x."""
    (base, exponent), ring = term.arguments, context.ring
    terms = ring.of(exponent).terms.items()
    if any(value.q != 1 or not 0 < value <= MOST_MULTIPLE for _, value in terms):
        return
    pairs = [(product(ring.monomial_factors(monomial)), int(value.p)) for monomial, value in terms]
    needed = [fact for k, _ in pairs for fact in (make("integer", k), at_least(k, 0))]
    if pairs and (step := context.side_condition(make("and", *needed))):
        apply_law(context, term, axiom("power_sum", base, *flattened(pairs), using=[step]))
