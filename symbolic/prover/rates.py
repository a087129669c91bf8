"""A rate of convergence, by a potential: what to add to the claim so that induction carries it.

The potential is a combination of distances and values at the current iterates. Its coefficients
are polynomials in the count, and one program finds them for the start, the step and the end.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from functools import partial
from itertools import combinations_with_replacement
from typing import NamedTuple

from ..kernel.scopes import abstract, instantiate
from ..kernel.terms import (
    ONE,
    VARIABLES,
    ZERO,
    Term,
    at_least,
    conjuncts,
    make,
    number,
    replace,
    subterms,
    total,
)
from ..verdicts.applications import inputs
from .base.applications import applications
from .base.effort import Effort
from .base.steps import Idea, Step, difference, explained, is_scalar_relation, parts
from .context import Context
from .convexity import estimates
from .convexity.averages import with_averaged_values
from .convexity.forms import Unsuitable, inner, times
from .convexity.hypotheses import Knowledge, gather
from .convexity.members import Applications
from .convexity.multipliers import Estimate, solve
from .convexity.outcomes import Outcome
from .convexity.squares import readable
from .goals import prove_goal
from .indices.networks import mentioned
from .sequences import ends
from .sequences.counters import COUNT, Counter, counters, empty_starts, known_starts
from .sequences.induction import by_induction
from .sequences.instances import Reach, add_needed_instances, instance_at, ranged
from .sequences.limits import gap, plain
from .structured import ranges
from .structured.goals import tidily

MOST_STARTS = 2
_SAMPLES = 10


class Ansatz(NamedTuple):
    """A claim that is `fixed` plus any multiples of the `extras`, all in `COUNT`."""

    fixed: Term
    extras: list[Term]


def prove(context: Context, goal: Term) -> Step | None:
    """For an inequality about the iterates of a method, on a function that is in some class."""
    if not estimates.applies(context) or not ranged(context):
        return None
    context, links = context.copy(), context.structured.links
    context.settle()
    if goal.operator == "each" and goal.arguments[0].operator == "greater_equal":
        with context.ring.budget.share(0.3):
            inner, index = ranges.opened_bare(context, *goal.arguments[1:])
            step = _estimated(inner, instantiate(goal.arguments[0], index), [], Reach.BETWEEN)
            return step and ranges.closed(goal, index, step)
    if goal.operator != "greater_equal" or not any(counters(context, goal)):
        return None
    with contextlib.suppress(Unsuitable), context.ring.budget.share(0.8):
        step = estimates.on_squares(context, links.tidy(goal), _through_jensen)
        return step and links.alike(goal, step)
    return None


def _through_jensen(context: Context, goal: Term) -> Step | None:
    outcome = Outcome.of(context, goal)
    inner, own = (outcome.inner, outcome.without_means(goal)) if outcome else (context.copy(), goal)
    averaged = with_averaged_values(inner, own, gather(inner, [own]))
    if outcome and averaged:
        averaged = context.structured.links.tidy(at_least(outcome.mean(difference(averaged)), 0))
    step = _by_a_potential(context, averaged or goal)
    if not step or not averaged:
        return step
    context.remember(step)
    return _estimated(context, goal, [step.formula], Reach.BETWEEN)


def _by_a_potential(context: Context, goal: Term) -> Step | None:
    if not (counter := next(counters(context, goal), None)):
        return None
    starts = [*empty_starts(context, counter), *known_starts(context, counter, 1)[:1]]
    starts = [x for x in dict.fromkeys(starts) if ranges.shown(context, at_least(counter.end, x))]
    for is_rich in (False, True):
        for start in starts[:MOST_STARTS]:
            invariant = _invariant(context, counter, start, is_rich)
            if invariant and (step := _induct(context, goal, counter.end, invariant, start)):
                return step
    return None


def _states(context: Context, claim: Term, end: Term) -> list[Term]:
    """The members of the sequences that the recurrences have reached, at `COUNT`."""
    found, met = [], Applications(context, [claim])
    for formula in (step.formula for step in ranged(context)):
        is_bounded = formula.operator == "each" and mentioned(formula.arguments[2], [end])
        top = replace(formula.arguments[2], {end: COUNT}) if is_bounded else COUNT - 1
        for equation in _equations(context, instantiate(formula.arguments[0], top), met):
            members = {x: index for x in applications(equation) if (index := _index_of(x))}
            for member, index in members.items():
                lags = [gap(context, index, members[x]) for x in members if x.data == member.data]
                if any(lag and lag > 0 for lag in lags) or member is equation.arguments[0]:
                    found.append(replace(member, {index: plain(context, index)}))
    return list(dict.fromkeys(found))


def _equations(context: Context, formula: Term, met: Applications) -> list[Term]:
    """Those that hold on every path of a random method are taken on the path that is met."""
    found = [part for part in conjuncts(formula) if part.operator == "equal"]
    for part in (each for each in conjuncts(formula) if each.operator == "always"):
        variable = context.structured.links.variable_of(part)
        for path in (x for x in met.inputs() if x.shape == variable.shape and applications(x)):
            if not mentioned(path, [COUNT]):
                found += _equations(context, instantiate(part.arguments[0], path), met)
    return found


def _index_of(application: Term) -> Term | None:
    """Of a member of a sequence, if that moves with the count."""
    moving = [x for x in inputs(application) if mentioned(x, [COUNT])]
    is_plain = len(moving) == 1 and not moving[0].shape and not applications(moving[0])
    return moving[0] if is_plain and not application.loose else None


def _prepared(context: Context, terms: Sequence[Term], reach: Reach) -> Context:
    """A copy that knows the recurrences where the terms need them, and the ends of their sums."""
    context, tidied = context.copy(), context.structured.links.tidied
    laws: list[Step] = []
    for _ in range(2):
        laws += map(
            tidied, ends.shorter_ranges(context, [*terms, *(x.formula for x in laws)], False)
        )
    found = add_needed_instances(context.copy(), [*terms, *(x.formula for x in laws)], reach)
    for step in (part for each in (*laws, *found) for part in parts(tidied(each))):
        inside = subterms(step.formula)
        if step.formula.operator in ("each", "always"):
            context.add(step)
        elif any(x.shape or x.operator == "series" for x in inside) or not is_scalar_relation(
            step.formula
        ):
            context.remember(step)  # Only the program needs these, and they are costly to take in.
        else:
            context.remember(step)
            context.introduce(step.formula)
            context.system.add(step)
    return context


def _estimate(context: Context, goal: Term, extras: Sequence[Term], reach: Reach) -> Estimate:
    outcome = Outcome.of(context, goal, *extras)
    tidy = outcome.without_means if outcome else context.structured.links.tidy
    terms = [*map(tidy, (goal, *extras))]
    context = _prepared(outcome.inner if outcome else context, terms, reach)
    known = (outcome.knowledge if outcome else gather)(context, terms)
    estimates.with_bounds(context, known)
    return Estimate(context, known, terms[0], terms[1:])


def _pieces(known: Knowledge, claim: Term, states: list[Term], is_rich: bool) -> list[Term]:
    """Distances and values, both from a fixed point if there is one. If rich, all products."""
    points = [point for each in known.points.values() for point in each]
    anchor = next((x for x in points if x.operator in VARIABLES), None)
    spoken = [state for state in states if state in subterms(claim)] or states[:1]
    values, slopes = [], []
    for curvatures in known.curvatures:
        for state in (x for x in spoken if x.shape == curvatures.function.variable.shape):
            value, slope = curvatures.own(state)
            values.append(value - curvatures.own(anchor)[0] if anchor else value)
            slopes.append(slope)
    vectors = [state - anchor for state in states if anchor and state.shape == anchor.shape]
    if not is_rich:
        return [*values, *(inner(x, x) for x in vectors)]
    pairs = combinations_with_replacement([*vectors, *slopes], 2)
    return [*values, *(inner(x, y) for x, y in pairs if x.shape == y.shape)]


def _ansatz(context: Context, counter: Counter, index: Term, is_rich: bool) -> Ansatz:
    """The claim less its fractions in the count, and the pieces with factors of its dimension."""
    claim, outcome = difference(counter.claim), Outcome.of(context, counter.claim)
    if outcome:
        context, claim = outcome.inner, outcome.without_means(claim)
    states = [replace(x, {COUNT: index}) for x in _states(context, claim, counter.end)]
    if not states:
        raise Unsuitable
    goal = replace(claim, {COUNT: index})
    known = gather(context.copy(), [goal])
    pieces = _pieces(known, goal, states, is_rich)
    if not any(x.operator in VARIABLES for points in known.points.values() for x in points):
        pieces += _floors(context, goal, known)
    estimate = _estimate(context, goal, pieces, Reach.BETWEEN)
    forms, field = estimate.forms, estimate.forms.parameters
    written = forms.written(estimate.goal_term)
    below = field.denominator(written.values())
    terms = [readable(forms, dict(times(written, below)))] + [
        field.term(factor * below) * piece
        for place, piece in enumerate(pieces, len(estimate.facts))
        for factor in estimate.factors(place, 2)
    ]
    fixed, *extras = (replace(outcome.mean(x) if outcome else x, {index: COUNT}) for x in terms)
    return Ansatz(fixed, extras)


def _floors(context: Context, goal: Term, known: Knowledge) -> list[Term]:
    """The goal's numbers that a hypothesis compares the function with, such as its infimum."""
    ring = context.ring
    about = (
        x.formula for x in known.facts if {y.data[0] for y in applications(x.formula)} & known.names
    )
    alone = {m[0] for formula in about for m in ring.of(formula).terms if len(m) == 1}
    atoms = (ring.atoms[atom] for atom in ring.of(goal).degrees if atom in alone)
    return [atom for atom in atoms if atom.operator == "variable"]


def _decay(claim: Term) -> Term:
    """By how much a geometric bound shrinks in one step."""
    powers = [x for x in subterms(claim) if ends.is_symbolic_power(x) and not x.shape]
    own = [x for x in powers if mentioned(x.arguments[1], [COUNT]) and not x.loose]
    return own[0].arguments[0] if len(own) == 1 else ONE


def _invariant(context: Context, counter: Counter, start: Term, is_rich: bool) -> Term | None:
    anywhere, index = ranges.opened_bare(context, plain(context, start + 1), counter.end)
    fixed, extras = _ansatz(anywhere, counter, index, is_rich)

    def at(count: Term) -> list[Term]:
        return [replace(term, {COUNT: plain(context, count)}) for term in (fixed, *extras)]

    stepping, before = ranges.opened_bare(context, start, counter.end - 1)
    decay = _decay(counter.claim)
    step = [new - decay * old for new, old in zip(at(before + 1), at(before), strict=True)]
    last, first = at(index), at(start)
    problems = [
        _estimate(stepping, step[0], step[1:], Reach.BETWEEN),
        _estimate(context, first[0], first[1:], Reach.EARLIER),
        _estimate(anywhere, ZERO, [-term for term in last[1:]], Reach.BETWEEN),
    ]
    for degree in (2, 3):
        if found := solve(problems, degree, _SAMPLES):
            added = (number(c) * term for c, term in zip(found.extras, extras, strict=True) if c)
            return at_least(total([fixed, *added]), 0)
    return None


def _estimated(context: Context, goal: Term, about: Sequence[Term], reach: Reach) -> Step | None:
    links = context.structured.links
    prepared = _prepared(context, [*map(links.tidy, (goal, *about))], reach)
    prepare = partial(_prepared, reach=reach)
    step = estimates.in_the_mean(prepared, links.tidy(goal), prove_goal, prepare)
    step = step or estimates.prove(prepared, links.tidy(goal), prove_goal)
    if step:
        return links.alike(goal, step)
    return None if about else tidily(context.copy(), goal, Effort.ALGEBRA, prove_goal)


def _induct(context: Context, goal: Term, end: Term, invariant: Term, start: Term) -> Step | None:
    """The multipliers are sought anew: those of `_invariant` are for other indices and facts."""
    throughout = by_induction(
        context,
        make("each", abstract(invariant, COUNT), start, end),
        lambda inner, first: _estimated(inner, first, [], Reach.EARLIER),
        lambda inner, _, before, after: _estimated(inner, after, [before], Reach.BETWEEN),
    )
    if not throughout:
        return None
    idea = Idea("The potential, which induction carries: {}", (throughout.formula,))
    if not (last := instance_at(context, explained(throughout, [idea]), end)):
        return None
    context = context.copy()
    context.remember(context.structured.links.tidied(last))
    return _estimated(context, goal, [last.formula], Reach.BETWEEN)
