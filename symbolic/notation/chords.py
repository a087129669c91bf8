"""The core's inequality for all chords, as the convexity that it defines."""

from ..kernel.terms import ONE, TRUE, ZERO, Term, at_least, make, replace, subterms
from .binders import Binders


def is_region(guard: Term, variable: Term) -> bool:
    """Whether it allows all values of the variable, or all of one sign."""
    is_sign = guard.operator in ("greater", "greater_equal", "less", "less_equal")
    return guard is TRUE or (is_sign and set(guard.arguments) == {variable, ZERO})


def is_fraction(guard: Term, variable: Term) -> bool:
    """Whether it says that the variable is from 0 to 1."""
    if variable.shape:
        return False
    return guard is make("and", at_least(variable, 0), at_least(ONE, variable))


def convexity(outer: Term, binders: Binders) -> Term | None:
    """For all a, b and 0 ≤ s ≤ 1: s·f(a) + (1 − s)·f(b) ≥ f(s·a + (1 − s)·b)."""
    inner, variables, guards = outer, [], []
    for _ in range(3):
        if inner.operator != "forall" or not binders.is_new(inner.arguments[1]):
            return None
        inner, variable, guard = inner.arguments
        variables.append(variable)
        guards.append(guard)
    a, b, s = variables
    body = inner
    for operator, place in (("greater_equal", 0), ("add", 0), ("multiply", -1)):
        if body.operator != operator:
            return None
        body = body.arguments[place]
    if s.shape or body.shape or a.shape != b.shape or {b, s} & set(subterms(body)):
        return None
    at_b, between = (replace(body, {a: point}) for point in (b, s * a + (1 - s) * b))
    is_chord = inner is at_least(s * body + (1 - s) * at_b, between) and is_fraction(guards[2], s)
    is_one_region = is_region(guards[0], a) and guards[1] is replace(guards[0], {a: b})
    return make("convex", body, a, guards[0]) if is_chord and is_one_region else None
