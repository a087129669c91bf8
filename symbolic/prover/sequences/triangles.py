"""A double sum over a triangle, taken in the other order."""

from __future__ import annotations

from ...kernel.scopes import instantiate, series
from ...kernel.terms import Term, equal, product, replace
from ..base.steps import Step, chained
from ..context import Context
from . import ends
from .directly import evident_by_induction
from .instances import PROBE
from .limits import gap, plain
from .rewriting import Rewriting
from .summands import mentions, summands


def swapped(context: Context, goal: Term) -> Rewriting | None:
    wholes = [whole for whole in ends.binders(goal) if whole.operator == "series"]
    laws = [step for whole in wholes if (step := _swap(context, whole))]
    return Rewriting([laws]) if laws else None


def _swap(context: Context, whole: Term) -> Step | None:
    """Σₜ Σₛ, where s runs up to t + c, as Σₛ Σₜ, where t runs from s − c."""
    body, low, high = whole.arguments
    parts = summands(instantiate(body, PROBE))
    factors = parts[0] if len(parts) == 1 else ()
    inner = next(
        (x for x in factors if x.operator == "series" and mentions(x.arguments[2], PROBE)), None
    )
    if not inner:
        return None
    _, first, top = inner.arguments
    shift = gap(context, top, PROBE)
    if shift is None or gap(context, first - shift, low) not in range(ends.MOST_PEELED):
        return None

    def term(t: Term, s: Term) -> Term:
        own = instantiate(inner.arguments[0], s)
        return replace(product(own if x is inner else x for x in factors), {PROBE: t})

    def claim(last: Term) -> Term:
        return equal(
            series(lambda t: series(lambda s: term(t, s), first, t + shift), low, last),
            series(
                lambda s: series(lambda t: term(t, s), plain(context, s - shift), last),
                first,
                plain(context, last + shift),
            ),
        )

    if not (step := evident_by_induction(context, claim, first - shift - 1, high)):
        return None
    rows, columns = step.formula.arguments
    return chained(whole, columns, context.structured.links.alike(equal(whole, rows)), step)
