"""Inequalities between norms, as inequalities between their squares."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ...kernel.logic import negate
from ...kernel.terms import FALSE, ONE, Term, at_least, greater, number, subterms
from ...kernel.theories.function_classes import squared_norm
from ..base.polynomials import Polynomial, root_degree
from ..base.steps import (
    Step,
    assume,
    axiom,
    by_contradiction,
    combine,
    multiplied,
    restate,
    weakened,
)
from ..context import Context
from ..matrix.definiteness import square_sign


def square(root: Term) -> Step:
    """‖root‖² ≥ 0."""
    step = square_sign(root)
    return combine(at_least(squared_norm(root), 0), step) if root.shape else step


def is_norm(term: Term) -> bool:
    return root_degree(term) == 2 and any(x.operator == "trace" for x in subterms(term))


class _Sides(NamedTuple):
    """u ≥ v, the relation between their squares, and the equations that rid that of its roots."""

    larger: Term
    smaller: Term
    squares: Term
    links: list[tuple[Step, Term]]


def _sides(context: Context, relation: Term) -> _Sides | None:
    """If the relation compares a multiple of a norm with another, or with a parameter."""
    ring, polynomial = context.ring, context.ring.of(relation)
    norms = [atom for atom in polynomial.degrees if is_norm(ring.atoms[atom])]
    parts = [(polynomial.coefficient(atom, 1), ring.atoms[atom]) for atom in norms]
    rest = Polynomial(pair for pair in polynomial.terms.items() if set(norms).isdisjoint(pair[0]))
    parts += [(rest, ONE)] if rest else []
    factors = subterms(*(ring.term(factor) for factor, _ in parts))
    if relation.operator == "equal" or len(parts) != 2 or any(x.shape for x in factors):
        return None
    if any(polynomial.degrees[atom] > 1 for atom in norms):
        return None
    if not context.side_condition(ring.relation("greater_equal", parts[0][0])):
        parts.reverse()
    sides, squares, links = [], [], []
    for sign, (coefficient, root) in zip((1, -1), parts, strict=True):
        factor = ring.term(coefficient.scaled(sign))
        sides.append(factor * root)
        squares.append(factor**2 * (ONE if root is ONE else root.arguments[0]))
        if root is not ONE:
            if not (inside := context.side_condition(at_least(root.arguments[0], 0))):
                return None
            law = axiom("root", root.arguments[0], number(2), using=[inside])
            links.append((restate(law.formula.arguments[1], law), sign * factor**2))
    return _Sides(sides[0], sides[1], at_least(*squares), links)


def squared(context: Context, step: Step) -> Step | None:
    """u² ≥ v² without roots, from u ≥ v."""
    if not (found := _sides(context, step.formula)):
        return None
    larger, smaller, formula, links = found
    if not (sign := context.side_condition(at_least(smaller, 0))):
        return None
    both = combine(at_least(larger + smaller, 0), step, (sign, number(2)))
    return combine(formula, multiplied([weakened(step), both]), *((x[0], -x[1]) for x in links))


def by_squares(context: Context, goal: Term, prove: Callable[[Term], Step | None]) -> Step | None:
    """u ≥ v, from u² ≥ v² and u ≥ 0. A goal without norms is left as it is."""
    if not (found := _sides(context, goal)):
        return prove(goal)
    larger, smaller, formula, links = found
    if not (sign := context.side_condition(at_least(larger, 0))) or not (step := prove(formula)):
        return None
    denial = assume(negate(goal))
    both = combine(greater(larger + smaller, 0), denial, (sign, number(2)))
    return by_contradiction(goal, combine(FALSE, multiplied([denial, both]), step, *links))


def divided(goal: Term, proof: Callable[[], Step | None]) -> Step | None:
    """L² ≥ ‖g‖², from L²·‖g‖² ≥ ‖g‖⁴."""
    if not (step := proof()):
        return None
    bound, size = goal.arguments
    denial = assume(negate(goal))
    positive = combine(greater(size, 0), denial, axiom("square", bound.arguments[0]))
    return by_contradiction(goal, combine(FALSE, multiplied([denial, positive]), step))
