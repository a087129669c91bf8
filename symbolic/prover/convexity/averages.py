"""The facts at a point that moves with an index, summed: Jensen's inequality and its kin."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ...kernel.scopes import abstract, instantiate
from ...kernel.terms import ZERO, Term, at_least, make, product, rebuild, replace
from ..base.applications import applications
from ..base.steps import Step, difference, multiplied, weakened
from ..context import Context
from ..indices.networks import mentioned
from ..structured import ranges, sums, weights
from .hypotheses import IN_THE_MEAN, INTERPOLATION, Fact, Knowledge, gather

MOST_RANGES, MOST_WEIGHTS = 2, 2


def _speaks_of(term: Term, names: set[str]) -> bool:
    return any(each.data[0] in names for each in applications(term))


def summed_facts(context: Context, goal: Term, known: Knowledge) -> Iterator[Fact]:
    """Each is weighted as the function's values are in a sum of the goal or of a hypothesis."""
    stated = [fact.formula for fact in known.facts if fact.reason in ("", IN_THE_MEAN)]
    wholes = [x for x in weights.closed_sums(goal, *stated) if not x.shape]
    wholes = [x for x in wholes if _speaks_of(x, known.names)]
    tidy = context.structured.links.tidy
    for ends in list(dict.fromkeys(whole.arguments[1:] for whole in wholes))[:MOST_RANGES]:
        inner, index = ranges.opened(context, *ends)
        own = [whole.arguments[0] for whole in wholes if whole.arguments[1:] == ends]
        bodies = [tidy(instantiate(body, index)) for body in own]
        inner.settle()
        facts = [
            fact
            for fact in gather(inner, [goal, *bodies]).facts
            if fact.is_inequality and fact.reason != INTERPOLATION
            if _speaks_of(fact.formula, known.names) and mentioned(fact.formula, [index])
        ]
        for sign in _weights(inner, bodies, known.names)[:MOST_WEIGHTS]:
            for fact in facts:
                term = abstract(sign.difference * difference(fact.formula), index)
                formula = tidy(at_least(make("series", term, *ends), 0))
                proof = partial(_summed, context, formula, index, ends, sign, fact)
                yield Fact(formula, f"{fact.reason or 'a hypothesis'}, summed", proof)


def _weights(context: Context, bodies: Sequence[Term], names: set[str]) -> list[Step]:
    found = (
        tuple(x for x in weights.factors_of(body) if not _speaks_of(x, names)) for body in bodies
    )
    return [sign for each in dict.fromkeys(found) if (sign := weights.sign_of(context, each))]


def _summed(
    context: Context, formula: Term, index: Term, ends: tuple[Term, ...], sign: Step, fact: Fact
) -> Step | None:
    term = fact.proof()
    whole = term and sums.summed(context, index, ends, multiplied([weakened(sign), weakened(term)]))
    return whole and context.structured.links.alike(formula, whole)


def with_averaged_values(context: Context, goal: Term, known: Knowledge) -> Term | None:
    """The goal with the average of f for each f of an average, which Jensen may lead back from."""
    values = {}
    for function, points in known.points.items():
        for point in points:
            *scalars, whole = weights.factors_of(point)
            if whole.operator != "series" or any(each.shape for each in scalars):
                continue
            index = context.structured.links.arbitrary(ZERO)
            *weight, member = weights.factors_of(instantiate(whole.arguments[0], index))
            if not any(each.shape for each in weight):
                body = abstract(product([*weight, function.value(member)]), index)
                average = product([*scalars, rebuild(whole, [body, *whole.arguments[1:]])])
                values[context.structured.links.tidy(function.value(point))] = average
    changed = replace(goal, values)
    return None if changed is goal else context.structured.links.tidy(changed)
