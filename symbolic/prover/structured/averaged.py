"""Hypotheses that hold at each index, added up over the range."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from ...kernel.scopes import delta, instantiate
from ...kernel.terms import Term, at_least, equal, number, zero_like
from ..base.polynomials import root_degree
from ..base.steps import Step, assume, axiom, cases, combine, multiplied, parts
from ..indices.networks import mentioned
from . import ranges, sums, weights
from .weights import Ends

if TYPE_CHECKING:
    from ..context import Context

MOST_FACTS, MOST_MULTIPLIED = 12, 3
_ADDS_UP = ("equal", "greater", "greater_equal")


def of_instances(context: Context, ends: Ends, wholes: list[Term]) -> list[Step]:
    """The mean of what the hypotheses say about the terms of these sums, and of its products."""
    found: list[Step] = []
    stated = weights.stated_weights(context, ends)
    if not stated or not context.structured.instances.hypotheses:
        return found
    inner, index = ranges.opened(context, *ends)
    inner.structured.depth += 1
    before = set(inner.known)
    for whole in wholes:
        inner.structured.meet(instantiate(whole.arguments[0], index))
    new = [step for key, step in inner.known.items() if key not in before]
    facts = [x for x in new if x.formula.operator in _ADDS_UP and mentioned(x.formula, [index])]
    bounds = [fact for fact in facts if fact.formula.operator != "equal"]
    if len(bounds) <= MOST_MULTIPLIED:
        facts += map(multiplied, combinations(bounds, 2))
    facts += filter(None, (_squared(inner, bound) for bound in bounds))
    weight = stated[0].at(index)
    sign = weights.sign_of(inner, [weight])
    for fact in facts[:MOST_FACTS]:
        if fact.formula.operator == "equal":
            gap = weight * fact.difference
            found.append(sums.summed(context, index, ends, combine(_vanishes(gap), (fact, weight))))
        elif sign:
            found.append(sums.summed(context, index, ends, multiplied([sign, fact])))
    return found


def _squared(context: Context, bound: Step) -> Step | None:
    """c² ≥ ‖x‖², from c ≥ ‖x‖ or c ≥ |x|."""
    high, low = bound.formula.arguments
    is_norm = low.operator == "if" or root_degree(low) == 2
    sign = context.side_condition(at_least(low, 0)) if is_norm else None
    if not sign:
        return None
    product = multiplied([bound, combine(at_least(high + low, 0), bound, (sign, number(2)))])
    if low.operator == "if":
        return product
    plain = at_least(high**2, low.arguments[0])
    same = context.side_condition(equal(low**2, low.arguments[0]))
    return same and combine(plain, product, same)


def _vanishes(gap: Term) -> Term:
    return equal(gap, zero_like(gap))


def of_ranged(context: Context, step: Step) -> list[Step]:
    """Nested ranged "for all"s, as relations between sums."""
    formula = step.formula
    if formula.operator == "and":
        return [each for part in parts(step) for each in of_ranged(context, part)]
    if formula.operator == "or":
        return _off_the_diagonal(step)
    if formula.operator != "each":
        return [step] if formula.operator in _ADDS_UP else []
    ends = formula.arguments[1:]
    index, inside = context.structured.links.new_index(*ends)
    bodies = of_ranged(context, axiom("instance", formula, index, using=[step, inside]))
    return [sums.summed(context, index, ends, body) for body in bodies]


def _off_the_diagonal(step: Step) -> list[Step]:
    """i = j or x = 0, as (1 − δᵢⱼ)·x = 0."""
    options = step.formula.arguments
    for same, relation in (options, options[::-1]) if len(options) == 2 else ():
        is_diagonal = same.operator == "equal" and {x.operator for x in same.arguments} == {
            "variable"
        }
        equations = [x for x in parts(assume(relation)) if x.formula.operator == "equal"]
        if is_diagonal and equations:
            choice, gap = delta(*same.arguments), equations[-1].difference
            goal = _vanishes((1 - choice) * gap)
            proofs = {
                same: combine(goal, (axiom("if_true", choice, using=[assume(same)]), -gap)),
                relation: combine(goal, (equations[-1], 1 - choice)),
            }
            return [cases(goal, step, [proofs[option] for option in options])]
    return []
