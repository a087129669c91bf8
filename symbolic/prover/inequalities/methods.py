"""The costly methods for an inequality, and each one's share of the work."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.terms import ZERO, Term, make, subterms
from ...kernel.variables import free_variables
from ..base.effort import Effort
from ..base.polynomials import root_degree
from ..base.steps import Step, difference, restate
from . import monotonicity, one_variable, sum_of_squares
from .boxes import on_box
from .concavity import by_concavity
from .function_bounds import by_bounds
from .transforms import by_increasing_function

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

_BRIEF_WORK = 10_000


def prove(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """`goal` is p > 0 or p ≥ 0, with p reduced."""
    if effort is Effort.SOLVER or goal in context.used:
        return None
    context = context.copy()
    context.used.add(goal)
    methods: list[tuple[float, Callable[[], Step | None]]] = [
        (1, lambda: by_increasing_function(context, goal, recurse)),
        (0.15, lambda: by_bounds(context, goal)),
        (0.7, lambda: _in_one_variable(context, goal, recurse)),
        (0.5, lambda: sum_of_squares.prove(context.system, goal)),
        (0.2, lambda: None if context.depth else on_box(context, goal, 200)),
        (0.7, lambda: by_concavity(context, goal, recurse)),
        (0.9, lambda: monotonicity.prove(context, goal, recurse)),
        (1, lambda: on_box(context, goal, 3_000)),
    ]
    for fraction, method in methods:
        with context.ring.budget.share(fraction):
            if step := method():
                return step
    return None


def as_typed(context: Context, goal: Term, recurse: Prove) -> Step | None:
    """Taylor bounds before rewriting, which would bury a variable under its roots."""
    if goal.operator not in ("greater", "greater_equal") or context.depth:
        return None
    plain = make(goal.operator, difference(goal), ZERO)
    has_roots = any(root_degree(x) and free_variables(x) for x in subterms(goal))
    if has_roots and one_variable.applies(context, plain):
        with context.ring.budget.share(0.25):
            if step := one_variable.prove(context.copy(), plain, recurse):
                return restate(goal, step)
    return None


def _in_one_variable(context: Context, goal: Term, recurse: Prove) -> Step | None:
    """A short proof by the sign of a slope reads better than Taylor bounds, so it goes first."""
    if not one_variable.applies(context, goal):
        return None
    context.used.add(one_variable.TRIED)
    budget = context.ring.budget
    with budget.share(min(0.3, _BRIEF_WORK / max(budget.units, 1))):
        if step := monotonicity.prove(context, goal, recurse):
            return step
    return one_variable.prove(context, goal, recurse)
