"""What is known at an arbitrary time between two others, and the mean value theorem there."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...kernel.inference import rising
from ...kernel.logic import negate
from ...kernel.scopes import guard
from ...kernel.terms import ZERO, Term, at_least, conjuncts, equal, number, replace
from ..base.effort import Effort
from ..base.steps import (
    Step,
    assume,
    axiom,
    by_substitution,
    cases,
    combine,
    monotone,
    parts,
    replacements,
    restate,
)
from ..context import Context
from ..goals import within
from ..matrix.equations import matrix_term
from .equations import TIME, Equation, at, velocities


class Flow(NamedTuple):
    """`facts` are the other hypotheses, as typed. `notice` adds what they say of a new term.

    `fields` has the formula that a lemma gives for the right side of an equation.
    """

    equations: Sequence[Equation]
    facts: tuple[Term, ...]
    effort: Effort
    fields: Mapping[Term, Step]
    notice: Callable[[Context, Term], None]

    @property
    def paths(self) -> list[Term]:
        return list(dict.fromkeys(path for each in self.equations for path in each.paths))


def instances(context: Context, flow: Flow, time: Term) -> Iterator[Step]:
    """What the equations say at this time, if they hold then."""
    for universal in (each.step for each in flow.equations):
        if inside := context.side_condition(guard(universal.formula, time)):
            instance = axiom("instance", universal.formula, time, using=[universal, inside])
            for part in parts(instance):
                yield from _by_entries(part)


def _by_entries(step: Step) -> list[Step]:
    """A system that is written as one column is an equation for each entry."""
    sides = step.formula.arguments
    if step.formula.operator != "equal" or all(side.operator != "matrix" for side in sides):
        return [step]
    return parts(axiom("entrywise", *sides, using=[step]))


class Interval:
    """The times from `start` to `end`, in either order. `laws` give each velocity its field."""

    def __init__(self, outer: Context, flow: Flow, start: Term, end: Term, order: Step) -> None:
        self.flow, self.start, self.end, self._order = flow, start, end, order
        self.direction = 1 if order.formula is at_least(end, start) else -1
        self._ends = low, high = (start, end)[:: self.direction]
        self.context = context = outer.copy()
        context.system.samples = outer.samples.between(TIME, low, high)
        context.add(assume(rising(ZERO, TIME, low, high, False)[0]))
        self.laws: dict[Term, Step] = {}
        self.bounds: dict[Term, Term] = {}  # What an inequality compares a velocity with.
        found = list(instances(context, flow, TIME))
        relations = [step for step in found if velocities(step.formula)]
        for step in (each for each in found if each not in relations):
            context.add(context.structured.links.tidied(step))
        for step in relations:
            velocity, field = step.formula.arguments
            if step.formula.operator == "equal" and (law := flow.fields.get(field)):
                step = combine(equal(velocity, law.formula.arguments[1]), step, law)
            self._take(context.structured.links.tidied(step))

    def _take(self, step: Step) -> None:
        solved = _solved(self.context, step.formula)
        if solved and step.formula.operator == "equal" and solved[0] not in self.laws:
            velocity, field, factor = solved
            self.laws[velocity] = combine(equal(velocity, field), (step, factor))
            return
        if solved:
            self.bounds[solved[0]] = solved[1]
        self.context.add(step)

    def along(self, term: Term) -> Term:
        """The term with the field for each velocity."""
        return replace(term, replacements(self.laws.values()))

    def prove(self, formula: Term) -> Step | None:
        goal, context = self.along(formula), self.context.copy()
        if context.samples.refute(goal):
            return None
        self.flow.notice(context, goal)
        step = within(context, goal, self.flow.effort)
        if not step or goal is formula:
            return step
        return by_substitution(formula, list(self.laws.values()), step)

    def rises(self, body: Term, slope: Step) -> Step | None:
        """body(end) ≥ body(start), from a step that gives `direction`·body′ ≥ 0."""
        curve, (low, high) = self.direction * body, self._ends
        _, whole = rising(curve, TIME, low, high, False)
        *needs, sign = conjuncts(whole)
        proofs = [combine(sign, slope)]
        for need in needs:
            if not (step := self.context.lookup(need) or self.prove(need)):
                return None
            proofs.append(step)
        rise = monotone(curve, TIME, low, high, self._order, restate(whole, *proofs))
        return combine(at_least(at(body, self.end), at(body, self.start)), rise)


def _solved(context: Context, relation: Term) -> tuple[Term, Term, Term] | None:
    """The highest derivative, what it is compared with, and the factor that isolates it."""
    if relation.operator not in ("equal", "greater", "greater_equal"):
        return None
    ring, (left, right) = context.ring, relation.arguments
    terms = ring.algebra.expand(left - right)
    for velocity in velocities(relation)[:1]:
        (own,) = ring.algebra.expand(velocity)
        if own in terms and velocity.shape == left.shape:
            rest = {x: -value / terms[own] for x, value in terms.items() if x != own}
            field = matrix_term(ring, rest, velocity.shape)
            if velocity not in velocities(field):
                return velocity, field, number(1 / terms[own])
    return None


def between(
    context: Context,
    flow: Flow,
    start: Term,
    end: Term,
    prove: Callable[[Context, Interval], Step | None],
) -> Step | None:
    """What `prove` gives on the interval, by cases if it is not known which end comes first."""
    later = at_least(end, start)
    for formula in (later, at_least(start, end)):
        if step := context.side_condition(formula, 1):
            return prove(context, Interval(context, flow, start, end, combine(formula, step)))
    branches = []
    for case, formula in ((negate(later), at_least(start, end)), (later, later)):
        branch = context.assuming(case)
        order = combine(formula, assume(case))
        if not (step := prove(branch, Interval(branch, flow, start, end, order))):
            return None
        branches.append(step)
    return cases(branches[0].formula, axiom("excluded_middle", later), branches[::-1])
