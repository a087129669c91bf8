"""An inequality that follows from what is known of a function at a few points."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...kernel.terms import ZERO, Term, at_least, equal, greater, subterms, unequal
from ...kernel.theories.function_classes import squared_norm
from ..base.steps import Step, axiom, cases, difference, restate
from ..base.values import closed_subterms
from ..context import Context
from . import norms
from .averages import summed_facts
from .combination import SIGNS_ONLY, proof
from .forms import MOST_PARAMETERS, Unsuitable
from .hypotheses import FEW_POINTS, IN_THE_MEAN, INTERPOLATION, Knowledge, gather, stated
from .multipliers import Estimate, could_hold, solve
from .outcomes import Outcome
from .recognition import Prove
from .squares import MayVanish

MOST_SPLITS, MOST_TANGENTS = 2, 12
# How far a multiplier's degree may pass the least that fits, and the number of sample points.
_TRIES = ((0, 8), (1, 12), (2, 16), (3, 30))


def applies(context: Context) -> bool:
    is_general = any(x.formula.operator == "always" for x in context.structured.universals)
    return is_general and SIGNS_ONLY not in context.used


def prove(context: Context, goal: Term, recurse: Prove) -> Step | None:
    key = "estimate", goal, context.system.version
    if goal.operator != "greater_equal" or not applies(context) or key in context.used:
        return None
    if any(x.operator == "element" for x in closed_subterms(goal)):
        return None  # One entry of an inner product says nothing of a function's class.
    context.used.add(key)
    with contextlib.suppress(Unsuitable), context.ring.budget.share(0.8):
        step = on_squares(context, goal, lambda inner, x: _prove(inner, x, recurse, 0))
        return step or in_the_mean(context.copy(), goal, recurse)
    return None


def _has_norms(goal: Term) -> bool:
    return any(map(norms.is_norm, closed_subterms(goal)))


def on_squares(
    context: Context, goal: Term, prove: Callable[[Context, Term], Step | None]
) -> Step | None:
    """`prove` gets a context of its own, and the goal without the roots of its norms."""
    context = context.copy()
    if _has_norms(goal):
        with_bounds(context, gather(context, [goal]))
    return norms.by_squares(context, goal, partial(prove, context))


def add_tangents(context: Context, goal: Term, recurse: Prove) -> None:
    """For the other methods: strict inequalities, equations and sums of norms are theirs."""
    is_ours = goal.operator == "greater_equal" and not _has_norms(goal)
    if not applies(context) or is_ours or not context.matrices.once("tangents"):
        return
    if goal.operator == "equal" and goal.arguments[0].shape:
        no_distance = at_least(ZERO, squared_norm(difference(goal)))
        if step := prove(context, no_distance, recurse):
            context.add(step)
            return
    with contextlib.suppress(Unsuitable):
        known = gather(context, [goal])
        with_bounds(context, known)
        facts = [fact for fact in known.facts if fact.reason not in ("", INTERPOLATION)]
        for fact in facts[:MOST_TANGENTS]:
            if step := fact.proof():
                context.add(step)
        context.settle()


def with_bounds(context: Context, known: Knowledge) -> list[Term]:
    """Add μ ≤ L, which people leave out. Gives the differences that may or may not be 0."""
    doubts = []
    for curvatures in known.curvatures:
        for lower, upper, constant in curvatures.pairs:
            is_known = context.side_condition(at_least(constant, 0))
            if not is_known and (step := curvatures.in_order(lower, upper, constant)):
                context.system.add(step)
            cases = equal(constant, 0), unequal(constant, 0)
            if not any(context.side_condition(case, 1) for case in cases):
                doubts.append(constant)
    return doubts


def _knowledge(context: Context, goal: Term) -> Iterator[Knowledge]:
    """The facts at the points that occur, then their sums, then those one step downhill."""
    yield (known := gather(context, [goal]))
    if summed := list(summed_facts(context, goal, known)):
        yield replace(known, facts=[*known.facts, *summed])
    elif further := _after_a_step(context, goal, known):
        yield gather(context, [goal, *further])


def in_the_mean(
    context: Context,
    goal: Term,
    recurse: Prove,
    prepare: Callable[[Context, Sequence[Term]], Context] = lambda inner, terms: inner,
) -> Step | None:
    """Through one outcome. `prepare` adds what else is known there of the terms."""
    if not (outcome := Outcome.of(context, goal)):
        return None
    with contextlib.suppress(Unsuitable, MayVanish):
        own = outcome.without_means(difference(goal))
        stated_too = [outcome.without_means(x.formula) for x in outcome.about_means(context)]
        inner = prepare(outcome.inner, [own, *stated_too])
        known = outcome.knowledge(inner, [own])
        with_bounds(inner, known)
        if not could_hold(estimate := Estimate(inner, known, own)):
            known.facts += list(summed_facts(inner, own, known))
            if not could_hold(estimate := Estimate(inner, known, own)):
                return None
        step = _combined(estimate, recurse, IN_THE_MEAN)
        if step := step and outcome.averaged(step):
            whole = Knowledge([*map(stated, (step, *outcome.about_means(context)))])
            with_bounds(context, known)
            last = _combined(Estimate(context, whole, difference(goal)), recurse)
            return last and restate(goal, last)
    return None


def _after_a_step(context: Context, goal: Term, known: Knowledge) -> list[Term]:
    """Values that a lower bound for all points says something of."""
    found, atoms = [], set(subterms(goal))
    for curvatures in known.curvatures if known.is_bounded else ():
        for side in (x for x in curvatures.sides if x.sign < 0):
            for point in known.points[curvatures.function][:FEW_POINTS]:
                slope = curvatures.own(point)[1]
                if slope in atoms and context.side_condition(greater(side.bend, 0)):
                    found.append(curvatures.own(point - side.bend**-1 * slope)[0])
    return found


def _prove(context: Context, goal: Term, recurse: Prove, splits: int) -> Step | None:
    for known in _knowledge(context, goal):
        doubts = with_bounds(context, known)
        if not known.vectors:  # Only the constants are left to speak of.
            return context.side_condition(goal) if known.curvatures else None
        estimate = Estimate(context, known, difference(goal))
        if not could_hold(estimate):
            continue
        try:
            # A bound that holds for nothing where μ = L leaves no one formula for the multipliers.
            if not _is_a_factor(context, doubts) and (step := _combined(estimate, recurse)):
                return restate(goal, step)
        except MayVanish as obstacle:
            doubts = list(obstacle.args)
        if doubts and splits < MOST_SPLITS:
            split, branches = axiom("excluded_middle", equal(doubts[0], 0)), []
            for case in reversed(split.formula.arguments):
                branch = context.assuming(case)
                branch.settle()
                if not (step := branch.lookup(goal) or _prove(branch, goal, recurse, splits + 1)):
                    break
                branches.append(step)
            else:
                return cases(goal, split, branches[::-1])
    return None


def _is_a_factor(context: Context, doubts: Sequence[Term]) -> bool:
    ring = context.ring
    own = {factor for doubt in doubts for factor, _ in ring.factor(ring.of(doubt))[1]}
    limits = (x for x in context.system.inequalities if own and len(x.degrees) <= MOST_PARAMETERS)
    products = (factors for limit in limits if (factors := ring.factor(limit)[1])[1:])
    return any(factor in own for factors in products for factor, _ in factors)


def _combined(estimate: Estimate, recurse: Prove, left_in: str | None = None) -> Step | None:
    tried = []
    for degree, samples in _TRIES:
        sizes = [len(estimate.factors(place, degree)) for place in range(len(estimate.facts))]
        if sizes in tried:
            continue
        if found := solve([estimate], degree, samples):
            if step := proof(estimate, found.multipliers[0], recurse, left_in):
                return step
        else:
            tried.append(sizes)
    return None
