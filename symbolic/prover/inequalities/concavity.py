"""An inequality that is concave in one of its variables holds between two values where it does."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from ...kernel.derivatives import differentiate
from ...kernel.errors import Rejected
from ...kernel.inference import rising
from ...kernel.logic import negate
from ...kernel.terms import ZERO, Term, at_least, make, replace, subterms, variable
from ..base.effort import Effort
from ..base.polynomials import Polynomial
from ..base.steps import Step, assume, axiom, cases, combine, monotone, parts, restate
from .monotonicity import TRANSCENDENTAL
from .one_variable import leaves_of

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

_OUTER, _INNER = variable("#c1"), variable("#c2")


def by_concavity(context: Context, goal: Term, recurse: Prove) -> Step | None:
    """For several variables, of which the hypotheses put one between two values."""
    body = goal.arguments[0]
    leaves = leaves_of(body)
    if context.depth or len(leaves) < 2 or len(context.samples.points) < 3:
        return None
    if any(leaf.operator != "variable" for leaf in leaves):
        return None
    curved = subterms(*(term for term in subterms(body) if term.operator in TRANSCENDENTAL))
    for moving in (leaf for leaf in leaves if leaf in curved):
        for low, high in product(*(list(_ends(context, moving, side)) for side in (1, -1))):
            try:
                if step := _between(context, goal, moving, (low, high), recurse):
                    return step
            except Rejected:
                break
    return None


def _ends(context: Context, moving: Term, side: int) -> Iterator[Term]:
    ring = context.ring
    atom = ring.atom(moving)
    for fact in context.system.inequalities:
        if fact.degree == 1 and side * (lead := fact.terms.get((atom,), 0)) > 0:
            end = ring.term(Polynomial.of(atom) - fact.scaled(1 / lead))
            if moving not in subterms(end):
                yield end


def _between(
    context: Context, goal: Term, moving: Term, ends: tuple[Term, Term], recurse: Prove
) -> Step | None:
    """The slope falls, so whatever its sign here, the function falls all the way to one end."""
    body = goal.arguments[0]
    slope = context.ring.term(context.ring.of(differentiate(body, moving)))
    there = [make(goal.operator, replace(body, {moving: end}), ZERO) for end in ends]
    falls = at_least(-differentiate(slope, moving), 0)
    if any(map(context.samples.doubt, [falls, *there])):
        return None
    scratch = context.copy()
    scratch.depth += 1
    case, branches = at_least(slope, 0), []
    for side, end, claim, sign in zip((1, -1), ends, there, (case, negate(case)), strict=True):
        low, high = (end, moving)[::side]
        outer = side * replace(body, {moving: _OUTER})
        inner = -replace(slope, {moving: _INNER})
        order = context.side_condition(at_least(high, low))
        between, needed = rising(outer, _OUTER, low, high, strict=False)
        stretch = (_OUTER, moving) if side > 0 else (moving, _OUTER)
        within, curvature = rising(inner, _INNER, *stretch, strict=False)
        near = _running(scratch, between, _OUTER, low, high)
        shown = order and recurse(
            _running(near, within, _INNER, *stretch), curvature, Effort.SQUARES
        )
        if not order or not shown or not (base := recurse(scratch.copy(), claim, Effort.SQUARES)):
            return None
        fall = _rise(inner, _INNER, *stretch, parts(assume(between))[side > 0], shown)
        near.add(combine(at_least(differentiate(outer, _OUTER), 0), fall, assume(sign)))
        if not (rises := recurse(near, needed, Effort.LINEAR)):
            return None
        branches.append(combine(goal, _rise(outer, _OUTER, low, high, order, rises), base))
    return cases(goal, axiom("excluded_middle", case), branches)


def _running(context: Context, between: Term, running: Term, low: Term, high: Term) -> Context:
    inner = context.copy()
    inner.system.samples = context.samples.between(running, low, high)
    inner.add(assume(between))
    return inner


def _rise(body: Term, running: Term, low: Term, high: Term, order: Step, slope: Step) -> Step:
    return monotone(body, running, low, high, restate(at_least(high, low), order), slope)
