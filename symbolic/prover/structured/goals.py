"""Goals with indices or structure, after the plain methods have failed."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.logic import negate
from ...kernel.scopes import guard, instantiate
from ...kernel.terms import Term, conjuncts
from ...kernel.theories.definiteness import semidefinite
from ...kernel.theories.tables import entries_agree
from ..base.effort import Effort
from ..base.steps import Step, assume, axiom, by_contradiction, is_scalar_relation, restate
from ..indices.links import congruent
from ..indices.words import has_indices
from ..matrix import definiteness
from ..matrix.equations import matrix_term
from ..scalar import signs_as_typed
from . import blocks, diagonals, functions, means, norms, ranges, tables, termwise, weights

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


def tidily(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """Prove a formula that may not be in matrix words yet."""
    if not has_indices(goal) or goal.operator in ("each", "always"):
        return recurse(context, goal, effort)
    if step := context.lookup(goal):
        return step
    links = context.structured.links
    tidy = links.tidy(goal)
    if is_scalar_relation(goal) and not context.lookup(tidy):
        with context.ring.budget.share(0.3):
            if step := signs_as_typed.prove(context.copy(), goal):
                return step
    plain, equations = links.normalised(tidy)
    step = recurse(context, plain, effort)
    if not step:
        return None
    return _as_typed(step, goal) or links.alike(
        goal, congruent(restate(plain, step), tidy, equations)
    )


def _as_typed(step: Step, goal: Term) -> Step | None:
    """The goal itself, if the step has only put it into words. The way back is slow to check."""
    while step.formula is not goal and step.rule in ("restate", "by_indices") and step.premises:
        step = step.premises[0]
    return step if step.formula is goal else None


def for_all(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    if goal.operator == "each":
        return ranges.for_each(
            context, goal, lambda inner, body: tidily(inner, body, effort, recurse)
        )
    free = context.structured.links.variable_of(goal)
    inner = context.copy()
    inner.add(assume(guard(goal, free)))
    step = tidily(inner, instantiate(goal.arguments[0], free), effort, recurse)
    return ranges.closed(goal, free, step) if step else None


def part_by_part(
    context: Context, goal: Term, prove: Callable[[Context, Term], Step | None]
) -> Step | None:
    """A conjunction, of which each part may use those before it."""
    context, proofs = context.copy(), []
    for part in conjuncts(goal):
        if not (step := prove(context, part)):
            return None
        proofs.append(step)
        context.add(context.structured.links.tidied(step))
    return restate(goal, *proofs)


def by_last_case(
    context: Context, goal: Term, prove: Callable[[Context, Term, list[Term]], Step | None]
) -> Step | None:
    """A disjunction. `prove` gets its last case, and the denials of the others."""
    *others, last = goal.arguments
    inner, denied = context.copy(), [negate(other) for other in others]
    inner.system.samples = context.samples.where(*denied)
    for each in denied:
        inner.add(context.structured.links.tidied(restate(each, assume(negate(goal)))))
    step = prove(inner, last, denied)
    return step and by_contradiction(goal, restate(goal, step))


def prove(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    if not context.structured.letters or context.samples.refute(goal):
        return None
    if step := means.prove(context, goal, effort, recurse):
        return step
    if tables.enrich(context) and (step := recurse(context, goal, effort)):
        return step
    if is_scalar_relation(goal):
        step = norms.from_above(context, goal, effort, recurse)
        return step or (
            termwise.apart(context, goal, effort, recurse) if has_indices(goal) else None
        )
    if goal.operator == "positive_semidefinite":
        squares = blocks.as_squares(context, goal.arguments[0], effort, recurse)
        if not squares and context.structured.met("table"):
            squares = diagonals.as_squares(context, goal.arguments[0], effort, recurse)
            squares = squares or diagonals.as_a_covariance(context, goal.arguments[0])
        return (
            definiteness.is_semidefinite(squares)
            if squares
            else _roots_in_order(context, goal, effort, recurse)
        )
    if goal.operator != "equal":
        return None
    if step := _by_unique_root(context, goal):
        return step
    structured = context.structured
    if weights.ranges_of(context, goal) and (
        step := termwise.apart(context, goal, effort, recurse)
    ):
        return step
    if structured.met("table") and not structured.depth and "entries" not in context.used:
        inner = context.copy()
        inner.used.add("entries")
        step = for_all(inner, entries_agree(*goal.arguments), effort, recurse)
        return step and axiom("equal_entries", *goal.arguments, using=[step])
    return None


def _by_unique_root(context: Context, goal: Term) -> Step | None:
    """If the goal says what one root is, check the power of that."""
    ring, (left, right) = context.ring, goal.arguments
    terms = ring.algebra.expand(left - right)
    for (scalars, word), value in terms.items():
        letter = context.matrices.word(word, left.rows)
        if not scalars and letter.operator == "matrix_root":
            others = {m: -c / value for m, c in terms.items() if m != (scalars, word)}
            if functions.take_root(context, letter, matrix_term(ring, others, left.shape)):
                return context.matrices.rewritten(goal)
    return None


def _roots_in_order(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    roots, expand = context.structured.met("matrix_root"), context.ring.algebra.expand
    for high, low in (
        (x, y) for x in roots for y in roots if x.shape == y.shape == goal.arguments[0].shape
    ):
        (a, degree), (b, other) = low.arguments, high.arguments
        if high is not low and degree is other and not expand(goal.arguments[0] - high + low):
            proofs = [recurse(context, semidefinite(each), effort) for each in (a, b - a)]
            if proofs[0] and proofs[1]:
                using = proofs[0], proofs[1]
                return restate(goal, axiom("matrix_root_monotone", a, b, degree, using=using))
    return None
