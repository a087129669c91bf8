"""Rewriting an atom through its arguments: equal arguments give equal values."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import ZERO, Term, equal, greater, make, number, product, rebuild
from ..base.polynomials import Polynomial
from ..base.steps import Step, axiom, chained, evaluated
from . import angles

if TYPE_CHECKING:
    from ..context import Context


def normalise_arguments(context: Context, term: Term) -> bool:
    """Equal arguments give equal values, so each argument is put in its normal form."""
    operator, ring = term.operator, context.ring
    if operator == "apply" and term.data[2] != "real" and not any(term.data[1]):
        context.add(axiom("declared_sign", term))
    if operator == "pi":
        context.add(evaluated(greater(term, 0)))
    if operator in ("atan", "asin", "erf"):
        context.add(axiom("function_range", term))
    if operator == "floor":
        context.add(axiom("floor_bounds", *term.arguments))
    normal = rebuild(term, [_normal_argument(context, argument) for argument in term.arguments])
    if ring.of(normal) != ring.of(term):
        if step := context.congruent(term, normal):
            context.define(step, term)
    elif operator in ("atan", "asin", "erf", "floor"):
        argument = ring.of(term.arguments[0])
        if operator == "floor" and not argument.degrees:
            context.define(evaluated(equal(term, number(argument.constant.floor()))), term)
        elif operator != "floor" and not argument:
            context.define(evaluated(equal(make(operator, ZERO), 0)), term)
        elif operator != "floor" and argument.content() < 0:
            context.define(axiom("odd_function", term), term)
        elif operator in ("atan", "asin") and argument == Polynomial.of():
            angles.add_special(context)
    return True


def _normal_argument(context: Context, argument: Term) -> Term:
    ring = context.ring
    numerator, denominator, _, _ = context.system.rules.reduce(ring.of(argument))
    below = ring.factor_terms((factor, -power) for factor, power in denominator.items())
    return product([ring.term(numerator), *below])


def flattened(pairs: list[tuple[Term, int]]) -> list[Term]:
    return [part for term, count in pairs for part in (term, number(count))]


def apply_law(context: Context, term: Term, law: Step) -> bool:
    """`law` rewrites a term whose arguments equal this one's."""
    old, new = law.formula.arguments
    if context.ring.of(new) == context.ring.of(term):
        return True
    same = context.congruent(term, old)
    if same:
        context.define(chained(term, new, same, law), term)
    return bool(same)
