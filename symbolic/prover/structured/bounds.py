"""An inequality, by putting a known bound in the place of each sum in turn."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

from ...kernel.terms import Term
from ..base.polynomials import Polynomial
from ..base.steps import Step, combine, multiplied, without_factor
from ..scalar import factor_signs
from ..scalar.factored import normalise
from . import weights

if TYPE_CHECKING:
    from ..context import Context

MOST_SUMS, MOST_TRIED = 4, 12


def eliminate(context: Context, goal: Term) -> Step | None:
    """Unlike a linear program, this finds multipliers of any degree, such as Lη²/2."""
    if goal.operator != "greater_equal" or not weights.ranges_of(
        context, *context.structured.stated
    ):
        return None
    context.settle()
    context.introduce(goal)
    core = normalise(context.system, context.ring.of(goal)).core
    if not _sums_in(context, core):
        return None
    if not (step := _bounded(context, core, [], [MOST_TRIED])):
        return None
    outer = context.copy()
    outer.add(step)
    return outer.side_condition(goal, 0)


def _sums_in(context: Context, polynomial: Polynomial) -> list[int]:
    linear = (atom for atom, degree in polynomial.degrees.items() if degree == 1)
    return [atom for atom in linear if context.ring.atoms[atom].operator == "series"]


def _bounded(
    context: Context, gap: Polynomial, used: list[Polynomial], tries: list[int]
) -> Step | None:
    """That the gap is not negative. `tries` holds how many more bounds may be put in."""
    ring, system = context.ring, context.system
    goal, atoms = ring.relation("greater_equal", gap), _sums_in(context, gap)
    if context.samples.refute(goal):
        return None
    if used and (step := context.side_condition(goal, 1 if atoms else 2)):
        return step
    facts = [(x, step) for x, step in system.inequalities.items() if x not in used]
    choices = [[pair for pair in facts if pair[0].degrees.get(atom) == 1] for atom in atoms]
    if not atoms or len(used) == MOST_SUMS:
        return None
    options, atom = min(zip(choices, atoms, strict=True), key=lambda pair: len(pair[0]) or inf)
    side, own = factor_signs.sign_of(system, gap.leading(atom), strict=False)
    for fact, step in options if own else ():
        other, scale = factor_signs.sign_of(system, fact.leading(atom), strict=True)
        if not own or not scale or other != side or not tries[0]:
            continue
        tries[0] -= 1
        rest = gap * ring.of(scale.formula) - fact * ring.of(own.formula)
        if last := _bounded(context, rest, [*used, fact], tries):
            scaled = ring.relation("greater_equal", gap * ring.of(scale.formula))
            whole = combine(scaled, last, multiplied([own, step]))
            return without_factor(goal, scale, whole)
    return None
