"""Hypotheses for all values: the instances that speak of what the goal does, and their slopes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ...kernel.axioms import instantiate as law_of
from ...kernel.errors import Rejected
from ...kernel.scopes import abstract, guard, instantiate
from ...kernel.terms import (
    FUNCTIONS,
    ONE,
    VARIABLES,
    ZERO,
    Term,
    conjuncts,
    dimensions,
    inputs_of,
    make,
    subterms,
)
from ..base.effort import Effort
from ..base.steps import Step, assume, axiom, restate
from . import ranges
from .goals import tidily

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

MOST_TRIED, MOST_KEPT = 300, 12


def _inputs(application: Term) -> Sequence[Term]:
    return application.arguments if application.operator == "apply" else inputs_of(application)


def _applications(context: Context, *formulas: Term) -> set[Any]:
    key = context.structured.links.words.form.key
    found = [x for x in subterms(*formulas) if x.operator in FUNCTIONS]
    return {
        (x.data[0], *map(key, _inputs(x))) for x in found if not any(y.loose for y in _inputs(x))
    }


def add_instances(context: Context, formulas: Sequence[Term], recurse: Prove) -> None:
    """`formulas` are the goal and the plain hypotheses."""
    universals = [x for x in context.structured.universals if x.formula.operator == "always"]
    terms = subterms(*formulas) if universals else []
    points = [each for x in terms if x.operator in FUNCTIONS for each in _inputs(x)]
    points += [x for x in terms if x.operator in VARIABLES and x not in dimensions(*formulas)]
    values = [x for x in dict.fromkeys([*points, ONE, ZERO]) if not x.loose]
    wanted = _applications(context, *terms)
    for universal in universals:
        kept = 0
        for chosen, body in _choices(universal.formula, values):
            context.ring.budget.spend(20)
            if kept < MOST_KEPT and _applications(context, body) <= wanted:
                kept += _add_instance(context, universal, chosen, recurse)


def _choices(formula: Term, values: Sequence[Term]) -> Iterator[tuple[list[Term], Term]]:
    stack: list[tuple[list[Term], Term]] = [([], formula)]
    for _ in range(MOST_TRIED):
        if not stack:
            return
        chosen, body = stack.pop()
        if body.operator != "always":
            yield chosen, body
            continue
        for value in reversed(values):
            with contextlib.suppress(Rejected):
                guard(body, value)
                stack.append(([*chosen, value], instantiate(body.arguments[0], value)))


def _instance(
    context: Context, step: Step, values: Sequence[Term], free: Term | None
) -> Step | None:
    """The guard of the `free` value is assumed."""
    for value in values:
        needed = guard(step.formula, value)
        if not (inside := assume(needed) if value is free else context.side_condition(needed)):
            return None
        step = axiom("instance", step.formula, value, using=[step, inside])
    return step


def _add_instance(context: Context, universal: Step, values: list[Term], recurse: Prove) -> bool:
    links = context.structured.links
    if not (step := _instance(context, universal, values, None)):
        return False
    context.add(links.tidied(step))
    quantifier = universal.formula
    for place, value in enumerate(values):
        free = make(
            "matrix_variable" if value.shape else "variable", *value.shape or (), data=links.name()
        )
        moving = _instance(context, universal, [*values[:place], free, *values[place + 1 :]], free)
        for part in conjuncts(moving.formula) if moving else ():
            if moving and part.operator == "equal" and free in subterms(part):
                bodies = (abstract(x, free) for x in (part, guard(quantifier, free)))
                identity = ranges.closed(make("always", *bodies), free, restate(part, moving))
                _add_slope(context, identity, value, recurse)
        quantifier = instantiate(quantifier.arguments[0], value)
    return True


def _add_slope(context: Context, identity: Step, point: Term, recurse: Prove) -> None:
    links = context.structured.links
    with contextlib.suppress(Rejected):  # The guard is not open, or a side has no derivative.
        needed = law_of("slope_of_identity", (identity.formula, point)).premises[1]
        if smooth := tidily(context.copy(), needed, Effort.ALGEBRA, recurse):
            using = [identity, smooth]
            context.add(
                links.tidied(axiom("slope_of_identity", identity.formula, point, using=using))
            )
