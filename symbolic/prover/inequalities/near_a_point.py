"""That a function is positive just to one side of a point, where it may vanish."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from ...kernel.evaluation import evaluate
from ...kernel.terms import Term, at_least, greater, make, number
from ..base.effort import Effort
from ..base.quantifiers import for_all
from ..base.steps import Step, all_proved, assume, axiom, combine, evaluated, multiplied, parts
from .taylor import MOST_HALVINGS, POINT, Curve, Range, outside, rounded

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


def at(lemma: Step, value: Term, *guards: Step) -> Step:
    return axiom("instance", lemma.formula, value, using=[lemma, *guards])


class Near(NamedTuple):
    """`lemma` holds from the point, which is left out, as far as `end`."""

    end: Any
    lemma: Step


def proved_zeros(blank: Context, formulas: list[Term], recurse: Prove) -> list[Step] | None:
    def prove(formula: Term) -> Step | None:
        is_exact = evaluate(formula, {}) is True
        return evaluated(formula) if is_exact else recurse(blank.copy(), formula, Effort.ALGEBRA)

    return all_proved(prove, formulas)


def smooth(
    blank: Context, curve: Curve, point: Term, side: int, far: Any, recurse: Prove
) -> Near | None:
    """By the first derivative that does not vanish at the point. It ends at `far` or before."""
    value = evaluate(point, {})
    order = curve.contact(value)
    if order is None or not side**order * curve.value(value, order) > 0:
        return None
    if (zeros := proved_zeros(blank, curve.vanishing(point, order), recurse)) is None:
        return None
    behind, end = outside(value, -side), far
    for _ in range(MOST_HALVINGS):
        low, high = (behind, end)[::side]
        if (plan := curve.estimate(point, side, order, low, high)) and plan.least > 0:
            break
        end = (rounded(value, side, 24) if behind != value else behind) / 2 + end / 2
    else:
        return None
    guard = make("and", greater(*(POINT, point)[::side]), at_least(*(number(end), POINT)[::side]))
    start, stop = parts(assume(guard))
    rounding = evaluated(at_least(*(point, number(behind))[::side]))
    back = combine(at_least(*(POINT, number(behind))[::side]), start, rounding)
    box = Range(POINT, low, high, *(back, stop)[::side])
    bound = curve.leading(point, side, zeros, plan, start, box)
    positive = multiplied([start] * order), number(plan.least)
    return Near(end, for_all(POINT, guard, combine(greater(curve.term, 0), bound, positive)))
