"""What to do induction on: an integer of the goal, and where it starts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.errors import Rejected
from ...kernel.terms import (
    OVER_A_RANGE,
    Term,
    fold,
    make,
    rebuild,
    subterms,
    variable,
    whole_number,
)
from ..base.polynomials import Polynomial
from ..structured.ranges import MOST_WRITTEN_OUT, shown
from .ends import MOST_PEELED, is_symbolic_power
from .instances import places, ranged
from .limits import is_of_a_measure, plain
from .summands import mentions

if TYPE_CHECKING:
    from ..context import Context

COUNT = variable("#count")
MOST_COUNTERS = 2


class Counter(NamedTuple):
    """`claim` is a formula in `COUNT`. At `end` it is the goal."""

    claim: Term
    end: Term


def indices_of(*terms: Term) -> list[Term]:
    """The limits, the indices of sequences, and the symbolic exponents."""
    parts = subterms(*terms)
    found = [x.arguments[2] for x in parts if x.operator in OVER_A_RANGE]
    found += [place.at for place in places(*terms)]
    found += [x.arguments[1] for x in parts if is_symbolic_power(x)]
    return [index for index in dict.fromkeys(found) if not is_of_a_measure(index)]


def counters(context: Context, goal: Term) -> Iterator[Counter]:
    indices = indices_of(goal)
    ends = indices_of(*(step.formula for step in ranged(context)))
    names = [x for x in subterms(*indices, *ends) if x.operator == "variable" and mentions(goal, x)]
    names.sort(key=lambda name: not name.data.startswith("#"))  # An opened index comes first.
    whole = [name for name in names if context.lookup(make("integer", name))]
    bodies = [step.formula.arguments[0] for step in ranged(context) if step.rule != "generalise"]
    for name in whole[:MOST_COUNTERS]:
        # A step size such as 1/√T stays as it is.
        is_constant = any(mentions(body, name) for body in bodies)
        options = [_counted(goal, {name: COUNT}, only) for only in (is_constant, False)]
        yield from (Counter(claim, name) for claim in dict.fromkeys(options) if claim)
    top = max((whole_number(index) or 0 for index in indices), default=0)
    if top > MOST_WRITTEN_OUT:
        near = {x: (whole_number(x) or 0) - top for x in subterms(goal)}
        values = {x: COUNT + by for x, by in near.items() if abs(by) <= MOST_PEELED}
        end = next(index for index in indices if whole_number(index) == top)
        options = [_counted(goal, values, only) for only in (False, True)]
        yield from (Counter(claim, end) for claim in dict.fromkeys(options) if claim)


def _counted(goal: Term, values: dict[Term, Term], only_indices: bool) -> Term | None:
    """The goal with these values put in, except in the sizes of its matrices."""

    def visit(term: Term, parts: list[tuple[Term, Term]]) -> tuple[Term, Term]:
        if term in values or term.operator in ("matrix_variable", "identity", "zero"):
            return term, values.get(term, term)
        some, every = ([part[side] for part in parts] for side in (0, 1))
        if term.operator == "mapping":
            some = every = [*term.arguments[:2], *every[2:]]
        elif term.operator == "table":
            some, every = ([parts[0][side], *term.arguments[1:]] for side in (0, 1))
        elif term.operator == "apply":
            some = every
        elif term.operator in OVER_A_RANGE or is_symbolic_power(term):
            some = [some[0], *every[1:]]
        return rebuild(term, some), rebuild(term, every)

    try:
        claim = fold(goal, visit)[not only_indices]
    except Rejected:
        return None
    return claim if mentions(claim, COUNT) else None


def known_starts(context: Context, counter: Counter, direction: int) -> list[Term]:
    """The bounds that are known for the counter: from below, or with −1 from above."""
    ring, end = context.ring, counter.end
    if end.operator != "variable":
        return []
    own = Polynomial.of(ring.atom(end), times=direction)
    found = [
        ring.term((own - polynomial).scaled(direction))
        for polynomial, step in context.system.inequalities.items()
        if step.formula.operator == "greater_equal" and polynomial.degree == 1
    ]
    found = [x for x in found if not mentions(x, end) and shown(context, make("integer", x))]

    def rank(start: Term) -> tuple[bool, bool, object]:
        names = [x for x in subterms(start) if x.operator == "variable"]
        is_foreign = not all(mentions(counter.claim, name) for name in names)
        return is_foreign, not names, -direction * ring.of(start).constant

    return sorted(found, key=rank)


def empty_starts(context: Context, counter: Counter) -> list[Term]:
    """The values of the counter at which a range of the claim or of a hypothesis is just empty."""
    universals = [step.formula for step in ranged(context)]
    found = []
    for root, name in ((counter.claim, COUNT), *((x, counter.end) for x in universals)):
        for whole in subterms(root):
            if whole.operator in OVER_A_RANGE and not whole.loose:
                _, low, high = whole.arguments
                start = plain(context, name - (high - low + 1))
                if not mentions(start, name) and not any(map(is_of_a_measure, subterms(start))):
                    found.append(start)
    return list(dict.fromkeys(found))
