"""A relation whose every part is a sum over one range, also inside a mean, index by index."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.scopes import abstract, instantiate
from ...kernel.terms import ZERO, Term, make, rebuild, subterms
from ..base.quantifiers import added_up
from ..base.steps import Step, combine, difference
from ..structured import ranges
from .limits import is_of_a_measure

if TYPE_CHECKING:
    from ..context import Context


def by_coordinates(
    context: Context, goal: Term, prove: Callable[[Context, Term], Step | None]
) -> Step | None:
    links, gap = context.structured.links, difference(goal)
    found = (x.arguments[1:] for x in subterms(gap) if x.operator == "series")
    own = [x for x in found if not is_of_a_measure(x[1]) and not any(end.loose for end in x)]
    if not own or gap.shape or goal.operator not in ("equal", "greater_equal"):
        return None
    inner, index = ranges.opened(context, *own[-1])
    term = _term_of(context, gap, own[-1], index)
    if not term or not (step := prove(inner, make(goal.operator, term, ZERO))):
        return None
    summed = added_up(index, own[-1], step)
    return combine(goal, links.alike(make(goal.operator, gap, ZERO), summed))


def _term_of(context: Context, term: Term, limits: tuple[Term, ...], index: Term) -> Term | None:
    """What adds up to the term, as the index runs over the range."""
    operator, arguments = term.operator, term.arguments
    if operator == "series" and arguments[1:] == limits:
        return instantiate(arguments[0], index)
    if operator == "series":
        other = context.structured.links.arbitrary(ZERO)
        inner = _term_of(context, instantiate(arguments[0], other), limits, index)
        return inner and make("series", abstract(inner, other), *arguments[1:])
    if operator not in ("add", "multiply"):
        return None
    parts = [_term_of(context, part, limits, index) for part in arguments]
    found = [part for part in parts if part]
    if len(found) != (len(parts) if operator == "add" else 1):
        return None
    return rebuild(term, [new or old for new, old in zip(parts, arguments, strict=True)])
