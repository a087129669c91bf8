"""Inequalities between norms, as inequalities between their squares."""

from __future__ import annotations

from collections.abc import Callable

from ...kernel.logic import negate
from ...kernel.terms import FALSE, ONE, Term, at_least, greater, number, product, subterms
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
from ..matrix.definiteness import Square, trace_sign


def square(root: Term) -> Step:
    """‖root‖² ≥ 0."""
    if not root.shape:
        return axiom("square", root)
    step = trace_sign(Square(multiplied([]), axiom("identity_semidefinite", root.rows), root))
    return combine(at_least(squared_norm(root), 0), step)


def is_norm(term: Term) -> bool:
    return root_degree(term) == 2 and any(x.operator == "trace" for x in subterms(term))


def _sides(
    context: Context, relation: Term
) -> tuple[Term, Term, Term, list[tuple[Step, Term]]] | None:
    """u and v with u ≥ v, the relation between their squares, and the roots' equations in that."""
    ring = context.ring
    terms = sorted(ring.of(relation).terms.items(), key=lambda pair: pair[1] < 0)
    roots = [x for x in ring.of(relation).degrees if is_norm(ring.atoms[x])]
    if relation.operator == "equal" or not roots or [c > 0 for _, c in terms] != [True, False]:
        return None
    sides, squares, links = [], [], list[tuple[Step, Term]]()
    for monomial, value in terms:
        own = [ring.atoms[atom] for atom in monomial if atom in roots]
        factor = ring.term(
            Polynomial.of(*(x for x in monomial if x not in roots), times=abs(value))
        )
        sides.append(product([factor, *own]))
        inside = own[0].arguments[0] if own else ONE
        squares.append(factor**2 * inside)
        if own[1:] or not (sign := context.side_condition(at_least(inside, 0))):
            return None
        if own:
            law = axiom("root", inside, number(2), using=[sign])
            links.append(
                (restate(law.formula.arguments[1], law), (1 if value > 0 else -1) * factor**2)
            )
    return sides[0], sides[1], at_least(*squares), links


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
