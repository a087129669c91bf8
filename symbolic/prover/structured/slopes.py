"""Differentiating what holds for all values: an equation, or an inequality where it is tight."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...kernel.axioms import instantiate as law_of
from ...kernel.errors import Rejected
from ...kernel.scopes import abstract, guard, instantiate
from ...kernel.terms import Term, conjuncts, equal, rebuild
from ..base.effort import Effort
from ..base.steps import Step, assume, axiom, restate
from ..indices.networks import mentioned
from . import ranges
from .goals import tidily

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


def instance(
    context: Context, step: Step, values: Sequence[Term], free: Sequence[Term] = ()
) -> Step | None:
    """Nested "for all"s at these values. The guards of the `free` ones are assumed."""
    for value in values:
        needed = guard(step.formula, value)
        if not (inside := assume(needed) if value in free else context.side_condition(needed)):
            return None
        step = axiom("instance", step.formula, value, using=[step, inside])
    return step


def add_slopes(
    context: Context, universal: Step, values: Sequence[Term], order: int, recurse: Prove
) -> None:
    """The derivatives up to this order, in each variable, at these values."""
    quantifier, links = universal.formula, context.structured.links
    for place, value in enumerate(values if order else ()):
        free = links.arbitrary(value)
        moved = [*values[:place], free, *values[place + 1 :]]
        if quantifier.operator == "always" and (
            step := instance(context, universal, moved, [free])
        ):
            for identity in _each_part(quantifier, free, step):
                if slope := _slope(context, identity, value, recurse):
                    context.add(links.tidied(slope))
        quantifier = instantiate(quantifier.arguments[0], value)
    for derived in _differentiated(context, universal, values, recurse) if order > 1 else ():
        add_slopes(context, derived, values, order - 1, recurse)


def _each_part(quantifier: Term, free: Term, body: Step) -> list[Step]:
    """A "for all" for each relation of the body in which the variable occurs."""
    return [
        _closed(quantifier, free, restate(part, body))
        for part in conjuncts(body.formula)
        if part.operator in ("equal", "greater_equal") and mentioned(part, [free])
    ]


def _closed(quantifier: Term, free: Term, body: Step) -> Step:
    formula = rebuild(quantifier, [abstract(body.formula, free), *quantifier.arguments[1:]])
    return ranges.closed(formula, free, body)


def _slope(context: Context, identity: Step, point: Term, recurse: Prove) -> Step | None:
    relation = instantiate(identity.formula.arguments[0], point)
    name, using = "slope_of_identity", [identity]
    if relation.operator != "equal":
        touch = equal(*relation.arguments)
        if not (tight := context.side_condition(context.structured.links.tidy(touch), 0)):
            return None
        name, using = "slope_at_minimum", [identity, context.structured.links.alike(touch, tight)]
    with contextlib.suppress(Rejected):  # The guard is not open, or a side has no derivative.
        needed = law_of(name, (identity.formula, point)).premises[-1]
        if smooth := tidily(context.copy(), needed, Effort.ALGEBRA, recurse):
            return axiom(name, identity.formula, point, using=[*using, smooth])
    return None


def _differentiated(
    context: Context, universal: Step, values: Sequence[Term], recurse: Prove
) -> list[Step]:
    """The same "for all"s around the derivative of each equation in each variable."""
    inner, step = context.copy(), universal
    opened: list[tuple[Term, Term]] = []
    for free in map(context.structured.links.arbitrary, values):
        opened.append((step.formula, free))
        inner.add(inside := assume(guard(step.formula, free)))
        step = axiom("instance", step.formula, free, using=[step, inside])
    found = []
    for quantifier, free in (pair for pair in opened if pair[0].operator == "always"):
        for identity in _each_part(quantifier, free, step):
            is_equation = identity.formula.arguments[0].operator == "equal"
            if is_equation and (slope := _slope(inner, identity, free, recurse)):
                for each in reversed(opened):
                    slope = _closed(*each, slope)
                found.append(slope)
    return found
