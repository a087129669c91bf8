"""An inequality, by putting in the known bound for one member of a sequence after another."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.terms import Term
from ..base.polynomials import Polynomial
from ..base.steps import Step, combine, multiplied, restate, without_factor
from ..scalar import factor_signs
from ..scalar.factored import normalise

if TYPE_CHECKING:
    from ..context import Context

MOST_LINKS, MOST_TERMS = 20, 60
_MEMBERS = ("apply", "series", "range_product", "trace", "power")
Finish = Callable[[Term], Step | None]


def by_chaining(context: Context, goal: Term, finish: Finish) -> Step | None:
    """`finish` is asked for what is left, once no member has a bound."""
    context.settle()
    context.introduce(goal)
    context.settle()
    step = _chain(context, goal.operator, context.ring.of(goal), frozenset(), finish)
    return step and restate(goal, step)


def _chain(
    context: Context, kind: str, polynomial: Polynomial, gone: frozenset[int], finish: Finish
) -> Step | None:
    ring, system = context.ring, context.system
    if step := factor_signs.establish(system, ring.relation(kind, polynomial), 0):
        return step
    normal = normalise(system, polynomial)
    core = normal.core
    is_small = len(gone) < MOST_LINKS and len(core.terms) <= MOST_TERMS
    for atom in reversed(core.degrees) if is_small else ():
        if core.degrees[atom] > 1 or ring.atoms[atom].operator not in _MEMBERS:
            continue
        for fact, known in reversed(system.inequalities.items()):
            if fact.degrees.get(atom) != 1 or len(fact.terms) < 2 or gone & set(fact.degrees):
                continue
            side, scale = system.strict_sign(fact.leading(atom))
            weight = core.leading(atom).scaled(side)
            rest = fact.leading(atom).scaled(side) * core - weight * fact
            if not scale or context.samples.refute(ring.relation(kind, rest)):
                continue
            if not (
                sign := factor_signs.establish(system, ring.relation("greater_equal", weight), 1)
            ):
                continue
            if not (last := _chain(context, kind, rest, gone | {atom}, finish)):
                return None
            whole = ring.relation(kind, ring.of(scale.difference) * core)
            scaled = combine(whole, last, multiplied([sign, known]))
            return normal.backward(without_factor(ring.relation(kind, core), scale, scaled))
    return finish(ring.relation(kind, polynomial)) if gone else None
