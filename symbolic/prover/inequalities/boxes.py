"""An inequality in a few bounded variables, by interval arithmetic."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...kernel.inference import holds_on
from ...kernel.terms import Term, at_least, number
from ...kernel.variables import free_variables
from ..base.steps import Step, combine, restate

if TYPE_CHECKING:
    from ..context import Context


def bounds(context: Context, variable: Term) -> dict[int, tuple[Any, Step]]:
    """The best rational bound that a fact states on each side: 1 for below, -1 for above."""
    ring = context.ring
    found: dict[int, tuple[Any, Step]] = {}
    atom = ring.atom(variable)
    for step in context.known.values():
        if step.formula.operator in ("greater", "greater_equal"):
            polynomial = ring.of(step.formula)
            if polynomial.degrees == {atom: 1}:
                slope = polynomial.terms[atom,]
                side, value = 1 if slope > 0 else -1, -polynomial.constant / slope
                if side not in found or side * value > side * found[side][0]:
                    limit = at_least(side * variable, number(side * value))
                    found[side] = value, combine(limit, (step, number(1 / abs(slope))))
    return found


def on_box(context: Context, goal: Term) -> Step | None:
    variables = free_variables(goal)
    if not 0 < len(variables) <= 3 or any(variable.shape for variable in variables):
        return None
    limits = {variable: bounds(context, variable) for variable in variables}
    if any(len(sides) < 2 for sides in limits.values()):
        return None
    box = {variable: (sides[1][0], sides[-1][0]) for variable, sides in limits.items()}
    context.ring.budget.spend(10_000)
    if not holds_on(goal, box, 3000):
        return None
    terms = [part for each, ends in box.items() for part in (each, *map(number, ends))]
    premises = [step for sides in limits.values() for _, step in sides.values()]
    return restate(goal, Step(goal, "enclose", (goal, *terms), tuple(premises)))
