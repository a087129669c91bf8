"""An inequality in a few bounded variables, by interval arithmetic."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flint import fmpq

from ...kernel.inference import holds_on
from ...kernel.terms import Term, at_least, number
from ...kernel.variables import free_variables
from ..base.steps import Step, axiom, combine, is_scalar_relation, restate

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


def _by_its_square(context: Context, variable: Term) -> dict[int, tuple[Any, Step]]:
    """The bounds that an ellipsoid about the origin, or its surface, gives a coordinate."""
    atom, ring = context.ring.atom(variable), context.ring
    for step in context.known.values():
        if not is_scalar_relation(step.formula) or step.formula.operator == "unequal":
            continue
        fact = ring.of(step.formula)
        if not (lead := fact.terms.get((atom, atom))) or (
            lead > 0 and step.formula.operator != "equal"
        ):
            continue
        weights = {monomial: value / lead for monomial, value in fact.terms.items() if monomial}
        square = -fact.constant / lead
        if square <= 0 or any(m != (m[0], m[0]) or value < 0 for m, value in weights.items()):
            continue
        radius = fmpq((square.p * square.q - 1).isqrt() + 1, square.q)
        others = [
            (axiom("square", ring.atoms[m[0]]), number(x))
            for m, x in weights.items()
            if m[0] != atom
        ]
        inside = combine(
            at_least(number(radius**2), variable**2), (step, number(-1 / lead)), *others
        )
        half, found = number(1 / (2 * radius)), {}
        for side in (1, -1):
            gap = axiom("square", side * variable + number(radius))
            limit = at_least(side * variable, number(-radius))
            found[side] = -side * radius, combine(limit, (gap, half), (inside, half))
        return found
    return {}


def on_box(context: Context, goal: Term, boxes: int) -> Step | None:
    variables = free_variables(goal)
    if not 0 < len(variables) <= 3 or any(variable.shape for variable in variables):
        return None
    limits = {variable: bounds(context, variable) for variable in variables}
    for variable, sides in limits.items():
        if len(sides) < 2:
            limits[variable] = _by_its_square(context, variable) | sides
    if any(len(sides) < 2 for sides in limits.values()):
        return None
    box = {variable: (sides[1][0], sides[-1][0]) for variable, sides in limits.items()}
    context.ring.budget.spend(3 * boxes)
    if not holds_on(goal, box, boxes):
        return None
    terms = [part for each, ends in box.items() for part in (each, *map(number, ends))]
    premises = [step for sides in limits.values() for _, step in sides.values()]
    return restate(goal, Step(goal, "enclose", (goal, *terms), tuple(premises)))
