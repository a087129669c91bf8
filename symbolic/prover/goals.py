"""The top of the proof search: connectives, case splits, and the choice of method and effort."""

from __future__ import annotations

from collections.abc import Callable

from ..kernel.logic import negate
from ..kernel.terms import FALSE, Term, conjuncts, greater
from .base.effort import Effort
from .base.steps import (
    Step,
    assume,
    axiom,
    by_cases,
    by_contradiction,
    clash,
    combine,
    difference,
    is_scalar_relation,
    restate,
)
from .context import Context
from .convexity import class_goals, estimates
from .inequalities import function_bounds, high_degree, methods
from .matrix import goals as matrix_goals
from .matrix import magnitudes, updates
from .scalar import factor_signs, products_of_facts, signs_as_typed
from .structured import goals as structured_goals

Prove = Callable[[Context, Term, Effort], Step | None]
_DEGREES = {Effort.ALGEBRA: 1, Effort.LINEAR: 2, Effort.SQUARES: 3, Effort.SOLVER: 1}


def prove_goal(context: Context, goal: Term, effort: Effort) -> Step | None:
    """A proof of the goal from the context, or None. It may add facts to the context."""
    context.ring.budget.spend(10)
    if step := context.lookup(goal):
        return step
    if context.samples.refute(goal):
        return None
    if goal.operator == "and":
        return _conjunction(context, goal, effort)
    if goal.operator == "or" and goal is not FALSE:
        return _disjunction(context, goal, effort)
    if goal.operator == "always" and (step := class_goals.prove(context, goal, effort, prove_goal)):
        return step
    if goal.operator in ("each", "always"):
        return structured_goals.for_all(context, goal, effort, prove_goal)
    if is_scalar_relation(goal):
        # Multiplying out alone settles most derivations, however many atoms they have.
        if goal.operator == "equal" and not context.ring.of(goal):
            return context.system.vanishes(goal)
        if step := signs_as_typed.prove(context, goal, deep=False):
            return step
        context.settle()
        context.introduce(goal)
    elif goal.operator == "equal" and not context.ring.algebra.expand(difference(goal)):
        return combine(goal)
    elif goal.operator == "equal" and (step := updates.prove(context, goal, effort, prove_goal)):
        return step
    elif goal is not FALSE:
        context.matrices.introduce(goal)
    context.settle()
    if step := context.lookup(goal):
        return step
    if context.matrices.active:
        with context.ring.budget.share(0.2):
            if step := magnitudes.prove(context, goal, effort):
                return step
    choice = _open_choice(context)
    if (
        not choice
        and effort < Effort.SOLVER
        and (step := estimates.prove(context, goal, prove_goal))
    ):
        return step
    if effort > Effort.ALGEBRA:
        estimates.add_tangents(context, goal, prove_goal)
    step = context.lookup(goal) or _directly(context, goal, Effort.ALGEBRA if choice else effort)
    split = None if step else choice or _open_split(context, effort)
    if split is None:
        return step

    def in_case(case: Term) -> Step | None:
        branch = context.assuming(case)
        branch.disjunctions = [other for other in branch.disjunctions if other is not split]
        branch.used.add(split.formula)
        return prove_goal(branch, goal, effort)

    return by_cases(goal, split, in_case)


def within(context: Context, goal: Term, effort: Effort, least: int = 0) -> Step | None:
    """By the least effort that does it, each on a copy so that a failure leaves nothing behind."""
    for own in Effort:
        if least <= own <= effort and (
            step := structured_goals.tidily(context.copy(), goal, own, prove_goal)
        ):
            return step
    return None


def _conjunction(context: Context, goal: Term, effort: Effort) -> Step | None:
    proofs = []
    for part in conjuncts(goal):
        if not (step := prove_goal(context, part, effort)):
            return None
        proofs.append(step)
        if part.operator != "equal":
            context.add(step)
    return restate(goal, *proofs)


def _disjunction(context: Context, goal: Term, effort: Effort) -> Step | None:
    """Deny all cases but the last, which for an implication is its conclusion."""
    *others, last = goal.arguments
    denial = context.copy()
    denial.system.samples = context.samples.where(*map(negate, others))
    for other in others:
        denial.add(restate(negate(other), assume(negate(goal))))
    step = prove_goal(denial, last, effort)
    return by_contradiction(goal, restate(goal, step)) if step else None


def _directly(context: Context, goal: Term, effort: Effort) -> Step | None:
    if goal is FALSE:
        return _contradiction(context, effort)
    if is_scalar_relation(goal):
        if step := high_degree.prove(context, goal):
            return step

        def harder(relation: Term) -> Step | None:
            return methods.prove(context, relation, effort, prove_goal)

        method = harder if effort >= Effort.SQUARES else None
        step = factor_signs.establish(context.system, goal, 0) or signs_as_typed.prove(
            context, goal
        )
        step = step or matrix_goals.prove_scalar(context, goal, effort, prove_goal)
        if not step and effort is Effort.SQUARES:
            step = methods.as_typed(context, goal, prove_goal)
        step = step or factor_signs.establish(context.system, goal, _DEGREES[effort], method)
    elif goal.operator == "integer":
        step = context.side_condition(goal)
    else:
        step = matrix_goals.prove(context, goal, effort, prove_goal)
    if step := step or structured_goals.prove(context, goal, effort, prove_goal):
        return step
    denial = context.assuming(negate(goal))
    denial.settle()
    absurdity = _contradiction(denial, effort)
    return by_contradiction(goal, absurdity) if absurdity else None


def _contradiction(context: Context, effort: Effort) -> Step | None:
    if context.absurdity or context.samples:
        return context.absurdity
    if step := matrix_goals.contradiction(context, effort, prove_goal):
        return step
    for degree in range(1, min(2, _DEGREES[effort]) + 1):
        if step := products_of_facts.contradiction(context.system, None, degree):
            return step
    for fact in list(context.known.values()):
        denied = fact.formula.operator == "not" and fact.formula.arguments[0].operator == "integer"
        if denied and (step := context.side_condition(fact.formula.arguments[0])):
            return clash(fact, step)
    return function_bounds.contradiction(context, effort) if effort >= Effort.SQUARES else None


def _open_choice(context: Context) -> Step | None:
    """The condition of the innermost Abs, Max or Piecewise that is still undecided."""
    for atom in sorted(context.unfinished):
        term = context.ring.atoms[atom]
        if term.operator == "if":
            split = axiom("excluded_middle", term.arguments[0])
            if split.formula not in context.used:
                return split
    return None


def _open_split(context: Context, effort: Effort) -> Step | None:
    """A known disjunction, the factors of an equation, or whether a coefficient is zero."""
    if context.disjunctions:
        return context.disjunctions[0]
    if effort not in (Effort.LINEAR, Effort.SQUARES):
        return None
    ring, system = context.ring, context.system
    splits = []
    for polynomial, step in system.equations.items():
        factors = ring.factor(polynomial)[1]
        if len(factors) > 1:
            terms = [ring.term(factor) for factor, power in factors for _ in range(power)]
            splits.append(axiom("product_zero", *terms, using=[step]))
    leads = [
        (degree, len(factor.terms), factor)
        for polynomial in system.equations
        for atom, degree in polynomial.degrees.items()
        for factor, _ in ring.factor(polynomial.leading(atom))[1]
        if not system.is_nonzero(factor)
    ]
    leads.sort(key=lambda lead: lead[:2])
    doubts = [ring.relation("equal", lead[2]) for lead in leads]
    doubts += [ring.relation("equal", factor) for factor in context.matrices.doubtful_factors()]
    for atom in context.unfinished:
        term = ring.atoms[atom]
        if term.operator == "power" and term.arguments[1].operator != "number":
            doubts.append(greater(term.arguments[0], 0))
    splits += [axiom("excluded_middle", doubt) for doubt in doubts]
    return next((split for split in splits if split.formula not in context.used), None)
