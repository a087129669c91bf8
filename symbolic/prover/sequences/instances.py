"""The instances of hypotheses over integers: at a given index, or at those that terms call for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.scopes import guard, instantiate
from ...kernel.terms import FUNCTIONS, OVER_A_RANGE, Term, conjuncts, subterms, variable
from ...verdicts.applications import inputs
from ..base.polynomials import Polynomial
from ..base.quantifiers import is_over_integers
from ..base.steps import Step, axiom
from ..structured.ranges import shown
from .limits import gap, is_of_a_measure, plain

if TYPE_CHECKING:
    from ..context import Context

MOST_ROUNDS, MOST_INSTANCES = 6, 32
PROBE = variable("#index")
Name = tuple[object, int]  # A function, a matrix or None for a sum; and which of its inputs.


class Reach(IntEnum):
    """Which members of a sequence an instance may bring in, beside those that are spoken of."""

    BETWEEN = 0
    EARLIER = 1
    NEXT = 2  # Earlier ones, and the next.


class Place(NamedTuple):
    """An index at which a sequence is taken. A sum is a sequence in each of its limits."""

    sequence: Name
    at: Term


def ranged(context: Context) -> list[Step]:
    """The known "for all"s over integers."""
    return [step for step in context.structured.universals if is_over_integers(step.formula)]


def instance_at(context: Context, universal: Step, index: Term) -> Step | None:
    """None unless the index can be shown to lie in the range."""
    inside = shown(context, guard(universal.formula, index))
    if inside is None:
        return None
    return axiom("instance", universal.formula, index, using=[universal, *inside])


def places(*terms: Term) -> list[Place]:
    found = []
    for term in subterms(*terms):
        if term.operator in FUNCTIONS:
            name, indices = term.data[0], inputs(term)
        elif term.operator == "element":
            name, indices = term.arguments[0], term.arguments[1:]
        elif term.operator in OVER_A_RANGE and term.sort != "f":
            if is_of_a_measure(term.arguments[2]):
                continue
            name, indices = None, term.arguments[1:]
        else:
            continue
        found += [
            Place((name, slot), at) for slot, at in enumerate(indices) if not (at.loose or at.shape)
        ]
    return list(dict.fromkeys(found))


def patterns(context: Context, found: Sequence[Place]) -> Iterator[tuple[Name, int, Term]]:
    """Each sequence that is taken at ±`PROBE` + offset, with that sign and offset."""
    ring = context.ring
    for sequence, at in found:
        for sign in (1, -1) if PROBE in subterms(at) and not at.loose else ():
            offset = ring.term(ring.of(at) - Polynomial.of(ring.atom(PROBE), times=sign))
            if PROBE not in subterms(offset):
                yield sequence, sign, offset


def recurrences(context: Context) -> Iterator[tuple[Step, Term]]:
    """Each ranged relation, at `PROBE`, that takes one sequence at two indices."""
    for universal in ranged(context):
        for part in conjuncts(instantiate(universal.formula.arguments[0], PROBE)):
            if part.operator in ("equal", "greater", "greater_equal") and span(context, part):
                yield universal, part


def span(context: Context, term: Term) -> int:
    """How far apart the indices are at which a term in `PROBE` takes one sequence."""
    found = list(patterns(context, places(term)))
    gaps = (gap(context, a, b) for one, _, a in found for other, _, b in found if one == other)
    return max((each or 0 for each in gaps), default=0)


def add_needed_instances(context: Context, terms: Sequence[Term], reach: Reach) -> list[Step]:
    """Add the instances that speak of what the terms do, then of what those do, and so on."""
    spoken = places(*terms)
    waiting, added = spoken, list[Step]()
    tried: set[tuple[Term, Term]] = set()
    seen: list[Step] = []
    for _ in range(MOST_ROUNDS):
        before = len(added)
        for universal in ranged(context):
            formula = universal.formula
            for index in matches(context, formula, waiting if universal in seen else spoken):
                if (formula, index) in tried or len(added) >= MOST_INSTANCES:
                    continue
                tried.add((formula, index))
                context.ring.budget.spend(20)
                fits = is_within(context, instantiate(formula.arguments[0], index), spoken, reach)
                if fits and (step := instance_at(context, universal, index)):
                    context.add(context.structured.links.tidied(step))
                    added.append(step)
            seen.append(universal)
        if len(added) == before:
            break
        waiting = [x for x in places(*(step.formula for step in added[before:])) if x not in spoken]
        spoken, reach = [*spoken, *waiting], min(reach, Reach.EARLIER)
    return added


def matches(context: Context, formula: Term, wanted: Sequence[Place]) -> Iterator[Term]:
    """The indices at which a "for all" speaks of one of these."""
    own = places(instantiate(formula.arguments[0], PROBE))
    for sequence, sign, offset in patterns(context, own):
        for place in wanted:
            if place.sequence == sequence:
                yield plain(context, sign * (place.at - offset))


def is_within(context: Context, instance: Term, spoken: Sequence[Place], reach: Reach) -> bool:
    for sequence, at in places(instance) if reach < Reach.NEXT else ():
        gaps = [gap(context, at, other.at) for other in spoken if other.sequence == sequence]
        near = [each for each in gaps if each is not None]
        if near and (min(near) > 0 or (reach is Reach.BETWEEN and max(near) < 0)):
            return False
    return True
