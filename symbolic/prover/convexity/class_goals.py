"""Showing that a function is convex or Lipschitz, from its derivatives."""

from __future__ import annotations

import contextlib

from ...kernel.axioms import instantiate as law_of
from ...kernel.errors import Rejected
from ...kernel.logic import negate
from ...kernel.terms import TRUE, Term, greater, replace
from ..base.effort import Effort
from ..base.quantifiers import for_all_of
from ..base.steps import Step, all_proved, assume, axiom, cases
from ..context import Context
from ..structured.goals import tidily
from ..structured.ranges import is_a_fraction
from .recognition import Prove, Variables, member_of, opened


def prove(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """For an `always`. If this fails, the definition can still be tried as it stands."""
    variables, guards, body = opened(context, goal)
    if not (member := member_of(variables, guards, body)) or member.formula is not goal:
        return _on_a_segment(context, variables, guards, body, effort, recurse)
    is_convex = member.constant is None
    names = ("convex_by_curvature", "convex_by_slopes") if is_convex else ("lipschitz_by_slopes",)
    # Monotone slopes are no easier than curvature, unless a hypothesis speaks of two points.
    has_pairs = any(
        x.formula.arguments[0].operator == "always" for x in context.structured.universals
    )
    for name in names[::-1] if has_pairs else names[:1]:
        with contextlib.suppress(Rejected), context.ring.budget.share(0.6):
            premises = law_of(name, member.terms).premises
            proofs = all_proved(lambda x: _for_all(context, x, effort, recurse), premises)
            if proofs is not None:
                return axiom(name, *member.terms, using=proofs)
    return None


def _within(context: Context, guards: list[Term]) -> Context:
    inner = context.copy()
    for inside in guards:
        inner.add(assume(inside))
    return inner


def _for_all(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    variables, guards, body = opened(context, goal)
    step = tidily(_within(context, guards), body, effort, recurse)
    return step and for_all_of(variables, guards, step)


def _on_a_segment(
    context: Context,
    variables: Variables,
    guards: list[Term],
    body: Term,
    effort: Effort,
    recurse: Prove,
) -> Step | None:
    """The domain of a chord: a point between two of one sign has that sign."""
    if len(variables) != 3 or guards[0] is TRUE or not is_a_fraction(variables[2], guards[2]):
        return None
    a, b, share = variables
    inner, between = _within(context, guards), replace(guards[0], {a: share * a + (1 - share) * b})
    moved = greater(share, 0)
    signs = [recurse(inner.assuming(x), between, Effort.LINEAR) for x in (moved, negate(moved))]
    if not (signs[0] and signs[1]):
        return None
    inner.add(cases(between, axiom("excluded_middle", moved), [signs[0], signs[1]]))
    step = tidily(inner, body, effort, recurse)
    return step and for_all_of(variables, guards, step)
