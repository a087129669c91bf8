"""Which hypotheses are differential equations, and the times at which their paths are taken."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...kernel.errors import Rejected
from ...kernel.scopes import instantiate
from ...kernel.terms import FUNCTIONS, Term, conjuncts, make, replace, subterms, variable
from ...verdicts.applications import inputs
from ..base.applications import underived
from ..base.steps import Step, parts
from ..base.values import cached_subterms

TIME = variable("#time")


class Equation(NamedTuple):
    """A "for all" over time. `paths` are the functions that it differentiates, at `TIME`."""

    step: Step
    paths: tuple[Term, ...]
    has_feedback: bool  # Whether it has a path beside that path's derivative.


def moves(term: Term) -> bool:
    return TIME in cached_subterms(term)


def _order_in_time(term: Term) -> int:
    """How often a function of `TIME` has been differentiated, or 0 for any other term."""
    if term.operator not in FUNCTIONS or term.loose or TIME not in inputs(term):
        return 0
    slot, moved = inputs(term).index(TIME), term.data[1]
    if term.operator == "apply":
        return int(moved[slot]) if sum(moved) == moved[slot] else 0
    return len(moved) if set(moved) == {slot} else 0


def velocities(term: Term) -> list[Term]:
    """The derivatives of paths in a term, the highest first."""
    return sorted(filter(_order_in_time, cached_subterms(term)), key=_order_in_time, reverse=True)


def equations_in(facts: Iterable[Step]) -> list[Equation]:
    """An inequality counts too, if it bounds a first derivative by the path, as Grönwall's does."""
    found = []
    for step in (part for fact in facts for part in parts(fact)):
        paths, has_feedback = [], False
        for relation in relations_in(step.formula):
            slopes = velocities(relation)
            own = [underived(slope) for slope in slopes]
            feeds = any(path in cached_subterms(relation) for path in own)
            if relation.operator == "equal" or (feeds and _order_in_time(slopes[0]) == 1):
                paths += own
                has_feedback |= feeds
        if paths:
            found.append(Equation(step, tuple(dict.fromkeys(paths)), has_feedback))
    return found


def relations_in(formula: Term) -> list[Term]:
    """Those of a "for all" over a scalar, at `TIME`."""
    if formula.operator != "always":
        return []
    try:
        body = instantiate(formula.arguments[0], TIME)
    except Rejected:  # It is over matrices.
        return []
    return [x for x in conjuncts(body) if x.operator in ("equal", "greater", "greater_equal")]


def at(term: Term, time: Term) -> Term:
    return replace(term, {TIME: time})


def occurrences(paths: Sequence[Term], *formulas: Term) -> dict[Term, Term]:
    """Each value of a path or of its derivatives in the formulas, with its time."""
    found = {}
    for term in subterms(*formulas):
        if term.operator in FUNCTIONS and not term.loose:
            for path in (x for x in paths if x.data[0] == term.data[0]):
                time = inputs(term)[inputs(path).index(TIME)]
                if at(path, time) is underived(term):
                    found[term] = time
    return found


def times_in(paths: Sequence[Term], *formulas: Term) -> list[Term]:
    """The numbers come first, since they are the likeliest starts."""
    times = dict.fromkeys(occurrences(paths, *formulas).values())
    return sorted(times, key=lambda time: time.operator != "number")


def set_moving(term: Term, paths: Sequence[Term], time: Term) -> Term:
    """The term with `TIME` for this time. A number is a time only inside a path."""
    if time.operator != "number":
        return replace(term, {time: TIME})
    changes = {}
    for value in (x for x, own in occurrences(paths, term).items() if own is time):
        path = next(x for x in paths if at(x, time) is underived(value))
        arguments = [*path.arguments, *value.arguments[len(path.arguments) :]]
        changes[value] = make(value.operator, *arguments, data=value.data)
    return replace(term, changes)
