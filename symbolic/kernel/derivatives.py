"""Differentiation of core terms, and where its result can be believed."""

from collections.abc import Callable

from .errors import Rejected, TooLarge
from .logic import guarded
from .operators import primitive
from .terms import (
    ONE,
    TRUE,
    WRITTEN_OUT,
    Term,
    all_of,
    fold,
    make,
    product,
    total,
    unequal,
    zero_like,
)

MOST_LINKS = 200_000  # From the terms of one derivative to their arguments.
Slopes = list[Term | None]  # One for each argument. None if that does not move.


def differentiate(root: Term, variable: Term) -> Term:
    """The derivative, valid wherever `root` is defined and `smoothness` holds."""
    links = 0

    def visit(term: Term, slopes: list[Term | None]) -> Term | None:
        nonlocal links
        if term is variable:
            return ONE
        if term.sort == "f" or not any(slopes):
            return None
        if term.operator != "add":  # Each moving argument gets a copy of all the others.
            links += len(slopes) * sum(map(bool, slopes))
        if links > MOST_LINKS:
            raise TooLarge("a derivative is too large")
        return _chain_rule(term, slopes)

    return fold(root, visit) or zero_like(root)


def _chain_rule(term: Term, slopes: Slopes) -> Term:
    operator, arguments = term.operator, term.arguments
    moving = [(slot, slope) for slot, slope in enumerate(slopes) if slope]
    if operator == "add":
        return total(slope for _, slope in moving)
    if operator == "multiply":
        return total(
            product((*arguments[:slot], slope, *arguments[slot + 1 :])) for slot, slope in moving
        )
    if operator in ("apply", "unknown"):
        return total(_partial(term, slot) * slope for slot, slope in moving)
    if operator in ("if", "entry", "matrix"):
        return linear(term, slopes)
    if operator not in WRITTEN_OUT and (derivative := primitive(operator).derivative):
        return derivative(term, slopes)
    raise Rejected(f"a derivative cannot be taken through {operator}")


def linear(term: Term, slopes: Slopes) -> Term:
    """The derivative of an operator that is linear in all its arguments together."""
    moved = [
        argument if argument.sort == "f" else slope or zero_like(argument)
        for argument, slope in zip(term.arguments, slopes, strict=True)
    ]
    return make(term.operator, *moved, data=term.data)


def by_slope(slope: Callable[[Term], Term]) -> Callable[[Term, Slopes], Term]:
    """The derivative of a function of one number, from its slope."""
    return lambda term, slopes: slope(*term.arguments) * total(filter(None, slopes))


def _partial(term: Term, slot: int) -> Term:
    name, orders, sign = term.data
    raised = tuple(order + (index == slot) for index, order in enumerate(orders))
    return make(term.operator, *term.arguments, data=(name, raised, sign))


def smoothness(root: Term, variable: Term) -> Term:
    """A formula: no part of `root` that moves with `variable` is at a corner or a jump."""

    def visit(term: Term, below: list[Term | None]) -> Term | None:
        if term is variable:
            return TRUE
        if not any(below):
            return None
        parts = [part or TRUE for part in below]
        if term.operator == "if":
            return guarded(term.arguments[0], *parts)
        return all_of([*parts, away_from_corners(term)])

    return fold(root, visit) or TRUE


def away_from_corners(term: Term) -> Term:
    """What the top operator needs, beyond its domain, to be smooth near its arguments."""
    operator = term.operator
    if operator in ("equal", "unequal", "greater", "greater_equal"):
        return unequal(*term.arguments)
    if operator == "unknown":
        return make("smooth", term)
    if operator in ("add", "multiply", "apply", "matrix", "entry", "and", "or", "not"):
        return TRUE
    if operator not in WRITTEN_OUT and (smooth := primitive(operator).smooth):
        return smooth(*term.arguments)
    raise Rejected(f"a derivative cannot be taken through {operator}")
