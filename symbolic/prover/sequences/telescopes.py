"""Ranged hypotheses, weighted and summed over their range, so that their inner terms cancel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...kernel.scopes import abstract, instantiate
from ...kernel.terms import Term, make, subterms, zero_like
from ..base.effort import Effort
from ..base.steps import Step, axiom, combine, difference, restate
from ..context import Context
from ..goals import within
from ..structured import ranges
from . import ends
from .directly import Search, in_form
from .instances import PROBE, Reach, instance_at, is_within, matches, places, recurrences
from .limits import gap
from .rewriting import Form, rewriting
from .summands import Factors, denominator, joined, mentions, reciprocal, summands, times

MOST_SUMMED = 6


def by_summing(context: Context, goal: Term, search: Search) -> Step | None:
    for weighted in (True, False):
        summed = list(_summed(context, goal, search, weighted))[:MOST_SUMMED]
        with context.ring.budget.share(0.5 if weighted else 1):
            if summed and (step := in_form(context, goal, search, Form.SHIFTED, summed)):
                return step
    return None


def _summed(context: Context, goal: Term, search: Search, weighted: bool) -> Iterator[Step]:
    """With `weighted`, only by the weights that the goal's sums suggest."""
    for universal, relation in recurrences(context):
        if search.reach is Reach.BETWEEN and relation.operator != "equal":
            continue
        parts, limits = summands(difference(relation)), _limits(context, universal, goal)
        cleared = denominator(parts, PROBE)
        weight = matching_weight(context, parts, goal) if weighted else cleared
        if not limits or weight is None:
            continue
        weight = tuple(factor for factor in weight if mentions(factor, PROBE))
        if weighted and set(weight) == set(cleared):
            continue
        step = _sum_of(context, universal, relation, weight, limits)
        if step and (relation.operator != "equal" or _says_more(context, step, goal)):
            yield step


def matching_weight(context: Context, parts: Sequence[Factors], goal: Term) -> Factors | None:
    """The scalar that turns one of the summands into a summand of a sum in the goal."""

    def atoms(factors: Sequence[Term]) -> set[object]:
        return {frozenset(context.ring.algebra.expand(x)) for x in factors}

    sums = [whole for whole in ends.binders(goal) if whole.operator == "series"]
    wanted = [x for whole in sums for x in summands(instantiate(whole.arguments[0], PROBE))]
    best: tuple[int, Factors] | None = None
    for own in parts:
        for other in wanted:
            shared = atoms([x for x in own if any(mentions(y.at, PROBE) for y in places(x))])
            shared &= atoms(other)
            rest = [tuple(x for x in each if not atoms([x]) <= shared) for each in (own, other)]
            if not shared or any(factor.shape for each in rest for factor in each):
                continue
            weight = times(tuple(map(reciprocal, rest[0])), rest[1])
            size = sum(len(subterms(x)) for x in weight if mentions(x, PROBE))
            if best is None or size < best[0]:
                best = size, weight
    return best[1] if best else None


def _limits(context: Context, universal: Step, goal: Term) -> tuple[Term, Term] | None:
    """From the start of the hypothesis's range, up to the last index that the goal speaks of."""
    formula, spoken, wholes = universal.formula, places(goal), ends.binders(goal)
    if formula.operator == "each":
        low, highs = formula.arguments[1], [formula.arguments[2]]
    elif wholes:
        low, highs = wholes[0].arguments[1], []
    else:
        return None
    matched = [
        index
        for index in matches(context, formula, spoken)
        if is_within(context, instantiate(formula.arguments[0], index), spoken, Reach.EARLIER)
    ]
    matched.sort(key=lambda index: -context.ring.of(index).constant)
    for high in (*matched, *(whole.arguments[2] for whole in wholes), *highs):
        if gap(context, high, low) is None and instance_at(context, universal, high):
            return low, high
    return None


def _sum_of(
    context: Context, universal: Step, relation: Term, weight: Factors, limits: tuple[Term, Term]
) -> Step | None:
    inner, index = ranges.opened(context, *limits)
    if not (instance := instance_at(inner, universal, index)):
        return None
    old = difference(relation)
    new = joined((times(weight, factors) for factors in summands(old)), old) if weight else old
    kind = "equal" if relation.operator == "equal" else "greater_equal"
    body = abstract(make(kind, new, zero_like(old)), PROBE)
    goal, known = instantiate(body, index), instantiate(abstract(relation, PROBE), index)
    step = within(inner, goal, Effort.LINEAR) if weight else combine(goal, restate(known, instance))
    if not step:
        return None
    formula = make("each", body, *limits)
    summed = axiom("sum_of_relation", formula, using=[ranges.closed(formula, index, step)])
    plain = make(kind, summed.formula.arguments[0], zero_like(old))
    nothing = make("equal", summed.formula.arguments[1], zero_like(old))
    return combine(plain, summed, context.structured.links.alike(nothing))


def _says_more(context: Context, equation: Step, goal: Term) -> bool:
    """Whether the sums that do not cancel are the goal's, or for an equation parts of those."""
    laws = rewriting(context, [equation.formula, goal], Form.SHIFTED)
    tidy = context.structured.links.tidy
    wanted = [tidy(laws.of(whole)) for whole in ends.binders(goal)]
    if goal.operator != "equal":
        wanted = [x for x in wanted if x.shape or all(not y.shape for y in ends.binders(x))]
    own = ends.binders(tidy(laws.of(equation.difference)))
    return set(filter(_has_sequence, own)) <= set(ends.binders(*wanted))


def _has_sequence(whole: Term) -> bool:
    return any(x.operator in ("apply", "mapping") for x in subterms(whole))
