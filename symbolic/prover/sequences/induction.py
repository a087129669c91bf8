"""The kernel's induction, from a proof of the base and a proof of the step."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.logic import negate
from ...kernel.scopes import each, instantiate
from ...kernel.terms import Term, make
from ..base.steps import Step, assume, axiom, implication
from ..structured import ranges
from ..structured.ranges import shown

if TYPE_CHECKING:
    from ..context import Context


def know(context: Context, before: Term) -> None:
    context.system.samples = context.samples.where(before)
    context.add(context.structured.links.tidied(assume(before)))


def by_induction(
    context: Context,
    formula: Term,
    base: Callable[[Context, Term], Step | None],
    step: Callable[[Context, Term, Term, Term], Step | None],
    knows: bool = True,
) -> Step | None:
    """A ranged "for all", whose range should not be empty.

    `base(context, goal)` proves its body at the low end. `step(context, index, before, goal)`
    proves it at index + 1. That context knows the index's range and `before`, which is the body
    at the index. It has no instances yet: see `instances`. Without `knows`, the context is not
    told `before`, which the step may still assume.
    """
    body, low, high = formula.arguments
    whole = shown(context, make("integer", low))
    if whole is None or not (first := base(context.copy(), instantiate(body, low))):
        return None
    inner, index = ranges.opened_bare(context, low, high - 1)
    before, after = instantiate(body, index), instantiate(body, index + 1)
    if knows:
        know(inner, before)
    if not (following := step(inner, index, before, after)):
        return None
    either = implication(before, after, following)
    everywhere = each(
        lambda t: make("or", negate(instantiate(body, t)), instantiate(body, t + 1)), low, high - 1
    )
    using = [*whole, first, ranges.closed(everywhere, index, either)]
    return axiom("induction", formula, using=using)
