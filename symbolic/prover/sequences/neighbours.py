"""Bounds that the step of an induction often needs: on whole powers, and between neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from ...kernel.scopes import each
from ...kernel.terms import (
    HALF,
    ONE,
    ZERO,
    Term,
    at_least,
    conjuncts,
    greater,
    make,
    number,
    subterms,
)
from ..atoms.exp_log import above_tangent
from ..base.polynomials import root_degree
from ..base.steps import Step, assume, axiom, combine, multiplied, parts
from ..matrix.definiteness import square_sign
from ..structured.ranges import shown
from . import ends
from .induction import by_induction
from .instances import instance_at

if TYPE_CHECKING:
    from ..context import Context

MOST_COMPARED = 4


def add_tangents(context: Context, goal: Term) -> None:
    """log and √ lie below their tangents, from one argument to another that has a part of it."""
    ring, terms = context.ring, [term for term in subterms(goal) if not term.loose]
    roots = [x for x in terms if x.operator == "power" and x.arguments[1].operator == "number"]
    roots = [x for x in roots if x.arguments[1].data.q == 2 and not x.shape]
    for group in (roots, [x for x in terms if x.operator == "log"]):
        arguments = {ring.of(x.arguments[0]): x.arguments[0] for x in group}
        for (p, a), (q, b) in combinations(list(arguments.items())[:MOST_COMPARED], 2):
            if not set(p.degrees) & set(q.degrees):
                continue
            if group is roots:
                square = axiom("square", a**HALF - b**HALF)
                signs = [context.side_condition(at_least(x**HALF, 0), 0) for x in (a, b)]
                for step in (square, *(multiplied([sign, square]) for sign in signs if sign)):
                    context.add(step)
                continue
            for side in (1, -1):
                context.add(above_tangent(side * (make("log", a) - make("log", b))))


def add_tangents_of_exp(context: Context, goal: Term) -> None:
    """exp(±x) ≥ 1 ± x, unless it is only a way to write a power."""
    for term in (context.ring.atoms[atom] for atom in context.ring.of(goal).degrees):
        if term.operator == "exp" and all(x.operator != "log" for x in subterms(term)):
            for side in (1, -1):
                context.add(above_tangent(side * term.arguments[0]))


def add_squared_norms(context: Context, terms: Sequence[Term]) -> None:
    """The sign of ‖x − y‖², which does not show once it is multiplied out."""
    for term in (x for x in subterms(*terms) if x.operator == "trace" and not x.loose):
        inside = term.arguments[0]
        root = inside.arguments[-1] if inside.operator == "multiply" else inside
        if root.shape and root.operator == "add" and inside is root.T * root:
            context.add(context.structured.links.tidied(square_sign(root)))


def add_squared_bounds(context: Context, goal: Term, facts: Sequence[Term]) -> None:
    """‖x‖ ≤ c as ‖x‖² ≤ c², for a goal that has only squared norms."""
    if any(
        root_degree(term) == 2 and term.arguments[0].operator == "trace" for term in subterms(goal)
    ):
        return
    links = context.structured.links
    for fact in (part for whole in facts for part in conjuncts(whole)):
        if fact.operator != "greater_equal" or root_degree(fact.arguments[1]) != 2:
            continue
        bound, root = (tidy := links.tidy(fact)).arguments
        if root_degree(root) != 2 or not (known := context.lookup(tidy)):
            continue
        if defined := context.lookup(at_least(root.arguments[0], 0)):
            sign, power = parts(axiom("root", root.arguments[0], number(2), using=[defined]))
            above = combine(at_least(bound + root, 0), known, (sign, number(2)))
            squared = at_least(bound**2, root.arguments[0])
            context.add(combine(squared, multiplied([known, above]), power))


def add_bounds_on_powers(context: Context, terms: Sequence[Term]) -> None:
    """A whole power of x ≥ 0 is not negative, and lies on the same side of 1 as x."""
    powers = [x for x in subterms(*terms) if ends.is_symbolic_power(x) and not (x.loose or x.shape)]
    for power in powers[:MOST_COMPARED]:
        base, count = power.arguments
        if not shown(context, make("integer", count), at_least(count, 0)):
            continue
        if not (sign := context.side_condition(at_least(base, 0), 1)):
            continue
        found = (
            [] if context.lookup(greater(base, 0)) else [_lasting(context, power, sign, 0, None)]
        )
        kinds = (greater, at_least) if shown(context, at_least(count, 1)) else (at_least,)
        for side, kind in ((side, kind) for kind in kinds for side in (1, -1)):
            if apart := context.side_condition(kind(side * (base - 1), 0), 1):
                found.append(_lasting(context, power, sign, side, apart))
                break
        for step in filter(None, found):
            context.add(context.structured.links.tidied(step))


def _lasting(
    context: Context, power: Term, sign: Step, side: int, apart: Step | None
) -> Step | None:
    """xᵏ ≥ 0. Or ±(xᵏ − 1) has the sign of ±(x − 1), which `apart` gives."""
    base, count = power.arguments
    kind, extra = (apart.formula.operator, [apart]) if apart else ("greater_equal", [])

    def claim(k: Term) -> Term:
        return make(kind, side * (base**k - 1) if apart else base**k, ZERO)

    def first(inner: Context, goal: Term) -> Step:
        return combine(goal, *(extra if kind == "greater" else []))

    def step(inner: Context, index: Term, before: Term, after: Term) -> Step | None:
        law = ends.law(inner, "power_sum", base, index, ONE, ONE, ONE)
        scaled = multiplied([sign, assume(before)])
        return law and combine(after, (law, -ONE if side < 0 else ONE), scaled, *extra)

    start = ONE if kind == "greater" else ZERO
    throughout = by_induction(context, each(claim, start, count), first, step, knows=False)
    return throughout and instance_at(context, throughout, count)
