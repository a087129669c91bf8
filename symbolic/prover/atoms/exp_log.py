"""The facts about exponentials and logarithms."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import TRUE, Term, equal, greater, number, unequal
from ...kernel.theories.elementary import exp, log
from ..base.polynomials import Polynomial, root_degree
from ..base.steps import Step, axiom, chained, combine, parts, restate, squared
from ..scalar import factor_signs
from .multiples import multiples
from .rewriting import apply_law, flattened
from .roots import factored, primes

if TYPE_CHECKING:
    from ..context import Context


def inverse_law(context: Context, term: Term) -> Step:
    """log(exp x) = x for an exponential, and exp(log x) = x for a logarithm."""
    (argument,) = term.arguments
    if term.operator == "exp":
        return axiom("log_of_exp", argument)
    positive = context.side_condition(greater(argument, 0))
    return axiom("exp_of_log", argument, using=[positive]) if positive else restate(TRUE)


def exp_facts(context: Context, term: Term) -> bool:
    context.add(axiom("function_range", term))
    pairs = multiples(context, "exp", term.arguments[0])
    law = axiom("exp_sum", *flattened(pairs))
    if len(pairs) != 1 or context.ring.of(exp(pairs[0][0])) != context.ring.of(term):
        apply_law(context, term, law)
    unit = context.ring.of(pairs[0][0]) if len(pairs) == 1 else Polynomial()
    if unit.degree == 1 and len(unit.degrees) == 1:
        inner = context.ring.atoms[next(iter(unit.degrees))]
        if inner.operator == "log":
            positive = context.side_condition(greater(inner.arguments[0], 0))
            if positive:
                context.define(axiom("exp_of_log", *inner.arguments, using=[positive]), exp(inner))
            return bool(positive)
    return True


def log_facts(context: Context, term: Term) -> bool:
    """Split a logarithm over the factors of its argument, and relate what is left to exp."""
    (argument,), ring = term.arguments, context.ring
    positive = context.side_condition(greater(argument, 0))
    if not positive:
        return False
    context.system.add(positive)
    constant, factors = factored(context, argument)
    if not constant:
        return True
    pairs = primes(constant)
    proofs = [combine(greater(prime, 0)) for prime, _ in pairs]
    unsigned = []
    for factor, power in factors:
        side, step = factor_signs.sign_of(context.system, factor, strict=True)
        if step:
            pairs.append((ring.term(factor.scaled(side)), power))
            proofs.append(step)
        else:
            unsigned.append((factor, power))
    # A factor of unknown sign still has a positive square, so all is done for the square.
    times = 2 if unsigned else 1
    pairs = [(base, times * power) for base, power in pairs]
    for factor, power in unsigned:
        not_zero = context.side_condition(unequal(ring.term(factor), 0))
        if not not_zero:
            return False
        pairs.append((ring.term(factor * factor), power))
        proofs.append(squared(ring.term(factor), not_zero))
    if len(pairs) == 1 and ring.of(log(pairs[0][0])) == ring.of(term):
        return _basic_log(context, term) and not unsigned
    law = axiom("log_product", *flattened(pairs), using=proofs)
    own = axiom("log_product", argument, number(times), using=[positive])
    same = context.congruent(own.formula.arguments[0], law.formula.arguments[0])
    if same:
        parts = (own, number(-1)), same, law
        context.define(combine(equal(times * term, law.formula.arguments[1]), *parts), term)
    return bool(same)


def _basic_log(context: Context, term: Term) -> bool:
    """The logarithm of an exponential or of a root."""
    base = context.ring.term(context.ring.of(term.arguments[0]))
    if base.operator == "exp":
        context.define(axiom("log_of_exp", *base.arguments), term)
    degree = root_degree(base)
    if degree and (positive := context.side_condition(greater(base, 0))):
        law = axiom("log_product", base, number(degree), using=[positive])
        if same := context.congruent(log(base.arguments[0]), law.formula.arguments[0]):
            whole = same.formula.arguments[0]
            context.define(chained(whole, degree * term, same, law), term)
    return True


def tanh_facts(context: Context, term: Term) -> bool:
    context.define(axiom("tanh_by_exp", *term.arguments), term)
    return True


def above_tangent(exponent: Term) -> Step:
    """exp(x) ≥ 1 + x, without what the axiom says of equality."""
    return next(x for x in parts(axiom("exp_tangent", exponent)) if x.formula.operator != "or")
