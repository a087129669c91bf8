"""The spectral norm: a bound on it is a semidefinite matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...kernel.terms import Term, at_least, equal
from ...kernel.theories.definiteness import semidefinite
from ...kernel.theories.matrices import eye
from ...kernel.theories.norms import nuclear, spectral
from ..base.effort import Effort
from ..base.steps import Step, axiom, combine, parts
from .arguments import link_to_others

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


def add_facts(context: Context, term: Term) -> None:
    (a,), knowledge = term.arguments, context.matrices
    knowledge.introduce(a)
    flip, sign, bound = parts(axiom("spectral_norm", a))
    context.define(sign, term)
    context.add(bound)
    link_to_others(context, term)
    for other in context.structured.met("spectral_norm"):
        if not context.ring.of(other - spectral(a.T)):
            context.add(flip)
    if a.operator == "add":
        rest = a.arguments[1] if len(a.arguments) == 2 else a - a.arguments[0]
        context.add(axiom("spectral_norm_triangle", a.arguments[0], rest))


def refresh(context: Context) -> None:
    for norm in context.structured.met("spectral_norm"):
        for root in context.structured.met("matrix_root"):
            for b in (x for x in context.matrices.met if x.shape == norm.arguments[0].shape):
                is_nuclear = context.ring.algebra.expand(
                    nuclear(b).arguments[0]
                ) == context.ring.algebra.expand(root)
                if is_nuclear:
                    context.add(axiom("norm_duality", norm.arguments[0], b))


def from_above(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """c ≥ ‖A‖, from c²I − AᵀA. An equation is two such bounds."""
    ring, polynomial = context.ring, context.ring.of(goal)
    norms = [a for a in polynomial.degrees if ring.atoms[a].operator == "spectral_norm"]
    if not norms or ("bounded", goal) in context.used:
        return None
    context = context.copy()
    context.used.add(("bounded", goal))
    if goal.operator == "equal":
        sides = [ring.relation("greater_equal", polynomial.scaled(side)) for side in (1, -1)]
        first = recurse(context, sides[0], effort)
        second = first and recurse(context, sides[1], effort)
        gap = ring.term(polynomial)
        return first and second and combine(goal, axiom("antisymmetry", gap, using=[first, second]))
    for atom in norms if goal.operator == "greater_equal" else ():
        slope = polynomial.leading(atom)
        if polynomial.degrees[atom] == 1 and context.side_condition(
            ring.relation("greater", -slope)
        ):
            bound = ring.term(polynomial.coefficient(atom, 0)) / ring.term(-slope)
            if step := _bound(context, ring.atoms[atom].arguments[0], bound, effort, recurse):
                context.add(step)
                return recurse(context, goal, effort)
    return None


def _bound(context: Context, a: Term, bound: Term, effort: Effort, recurse: Prove) -> Step | None:
    sign = recurse(context, at_least(bound, 0), effort)
    if not sign:
        return None
    unit = eye(a.columns)
    gap = semidefinite(bound**2 * unit - a.T * a)
    step = None
    if a.rows is a.columns and context.matrices.rewritten(equal(a.T, a)):
        sides = bound * unit - a, bound * unit + a
        proofs = [recurse(context, semidefinite(side), effort) for side in sides]
        same = context.matrices.rewritten(equal(sides[0] * sides[1], gap.arguments[0]))
        if proofs[0] and proofs[1] and same:
            commute = combine(equal(sides[0] * sides[1], sides[1] * sides[0]))
            both = axiom("commuting_semidefinite", *sides, using=[proofs[0], proofs[1], commute])
            step = axiom("congruence", both.formula, gap, using=[both, same])
    step = step or recurse(context, gap, effort)
    return step and axiom("spectral_norm_least", a, bound, using=[sign, step])
