"""The core's inequality for all chords, as the convexity that it defines."""

from ..kernel.terms import ONE, Term, at_least, make, replace, subterms
from .binders import Binders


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
    expected = [replace(guards[0], {a: b}), make("and", at_least(s, 0), at_least(ONE, s))]
    is_chord = inner is at_least(s * body + (1 - s) * at_b, between) and guards[1:] == expected
    return make("convex", body, a, guards[0]) if is_chord else None
