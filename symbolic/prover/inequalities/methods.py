"""The costly methods for an inequality, and each one's share of the work."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.terms import Term
from ..base.effort import Effort
from ..base.steps import Step
from . import monotonicity, sum_of_squares
from .boxes import on_box
from .function_bounds import by_bounds
from .transforms import by_increasing_function

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


def prove(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """`goal` is p > 0 or p ≥ 0, with p reduced."""
    if effort is Effort.SOLVER or goal in context.used:
        return None
    context = context.copy()
    context.used.add(goal)
    methods: list[tuple[float, Callable[[], Step | None]]] = [
        (1, lambda: by_increasing_function(context, goal, recurse)),
        (0.15, lambda: by_bounds(context, goal)),
        (0.5, lambda: sum_of_squares.prove(context.system, goal)),
        (0.9, lambda: monotonicity.prove(context, goal, recurse)),
        (1, lambda: on_box(context, goal)),
    ]
    for fraction, method in methods:
        with context.ring.budget.share(fraction):
            if step := method():
                return step
    return None
