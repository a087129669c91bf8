"""The top of the search along a flow: connectives, then a relation from its value at a start."""

from __future__ import annotations

from functools import partial

from ...kernel.errors import Rejected
from ...kernel.scopes import guard, instantiate
from ...kernel.terms import ZERO, Term, make, subterms, zero_like
from ..base.applications import underived
from ..base.steps import Step, assume, combine, difference
from ..context import Context
from ..goals import within
from ..sequences.neighbours import add_tangents_of_exp
from ..structured.goals import by_last_case, part_by_part
from ..structured.ranges import closed
from .equations import at, occurrences, set_moving, times_in
from .growth import carried, factor, keeps_its_sign
from .intervals import Flow, Interval, between, instances
from .rates import rates
from .solutions import add_solutions

MOST_TIMES = 3


def prove(context: Context, goal: Term, flow: Flow) -> Step | None:
    if step := context.lookup(goal):
        return step
    if context.samples.refute(goal):
        return None
    if goal.operator == "always":
        return _for_all(context, goal, flow)
    if goal.operator == "and":
        return part_by_part(context, goal, lambda inner, part: prove(inner, part, flow))
    methods = [_directly]
    if own := [path for path in flow.paths if occurrences([path], goal)]:
        if goal.operator == "or":
            methods.append(_implication)
        elif goal.operator in ("equal", "greater", "greater_equal"):
            # Without a solution, a relation about a path seldom follows from the other facts.
            is_solved = all(("solved", path) in context.used for path in own)
            methods.insert(int(is_solved), _from_a_start)
    for method in methods:
        with context.ring.budget.share(1 if method is methods[-1] else 0.7):
            if step := method(context, goal, flow):
                return step
    return None


def _directly(context: Context, goal: Term, flow: Flow) -> Step | None:
    """With the equations at each time at which the goal has a velocity."""
    context, values = context.copy(), occurrences(flow.paths, goal)
    for time in dict.fromkeys(values[x] for x in values if x is not underived(x)):
        for instance in instances(context, flow, time):
            context.add(context.structured.links.tidied(instance))
    if goal.operator in ("greater", "greater_equal"):
        for term in subterms(*(step.formula for step in context.known.values())):
            if term.operator == "exp" and not term.loose:
                add_tangents_of_exp(context, term)
    return within(context, goal, flow.effort)


def _for_all(context: Context, goal: Term, flow: Flow) -> Step | None:
    free, inner = context.structured.links.variable_of(goal), context.copy()
    body = instantiate(goal.arguments[0], free)
    inner.add(assume(guard(goal, free)))
    if free in times_in(flow.paths, body):
        add_solutions(inner, flow, flow.paths, body)
    step = prove(inner, body, flow)
    return step and closed(goal, free, step)


def _implication(context: Context, goal: Term, flow: Flow) -> Step | None:
    def conclusion(inner: Context, last: Term, denied: list[Term]) -> Step | None:
        return prove(inner, last, flow._replace(facts=(*flow.facts, *denied)))

    return by_last_case(context, goal, conclusion)


def _from_a_start(context: Context, goal: Term, flow: Flow) -> Step | None:
    """One of the goal's times moves back to another, at which the goal is plain."""
    own = times_in(flow.paths, goal)
    starts = dict.fromkeys([*own, *times_in(flow.paths, *flow.facts), ZERO])
    for end in own[::-1][:MOST_TIMES]:
        quantity = set_moving(difference(goal), flow.paths, end)
        for start in [x for x in starts if x is not end][:MOST_TIMES]:
            claim, first = make(goal.operator, at(quantity, start), zero_like(quantity)), None
            with context.ring.budget.share(0.3):
                first = within(context, claim, flow.effort)
            if not first:
                continue
            try:
                step = between(context, flow, start, end, partial(_follow, goal, quantity, first))
            except Rejected:  # The time is an index too, or the like.
                break
            if step:
                return step
    return None


def _follow(goal: Term, quantity: Term, first: Step, _: Context, interval: Interval) -> Step | None:
    guesses = rates(interval, quantity)
    for place, rate in enumerate(guesses):
        with interval.context.ring.budget.share(0.8 if place + 1 == len(guesses) else 0.4):
            if goal.operator != "equal":
                if step := keeps_its_sign(interval, quantity, rate, first):
                    return combine(goal, step)
            elif step := carried(interval, quantity, rate):
                return combine(goal, step, (first, factor(rate, interval.start, interval.end)))
    return None
