"""Derivatives along a direction, by rules that are independent of the kernel's."""

from collections.abc import Callable, Mapping
from functools import cache

from ..symbolic.kernel.meaning import slot
from ..symbolic.kernel.terms import (
    ONE,
    Term,
    fold,
    make,
    product,
    rebuild,
    replace,
    total,
    zero_like,
)
from .operators import ROWS, Slopes, Unsupported, linear
from .special_functions import SLOPES


def differentiate(root: Term, variable: Term, direction: Term = ONE) -> Term:
    """`root` has no derivative or substitution left in it, and its binders are named apart."""
    return push_forward(root, {variable: direction})


def push_forward(root: Term, known: Mapping[Term, Term | None]) -> Term:
    """The slope of a term, from those of some of its parts."""

    def visit(term: Term, slopes: Slopes) -> Term | None:
        return chain_rule(term, slopes) if term.sort != "f" and any(slopes) else None

    return fold(root, visit, dict(known)) or zero_like(root)


def chain_rule(term: Term, slopes: Slopes) -> Term:
    """The derivative of a term, from those of its arguments. None stands for 0."""
    operator, arguments = term.operator, term.arguments
    moving = {index: slope for index, slope in enumerate(slopes) if slope}
    if operator == "add":
        return total(moving.values())
    if operator == "multiply":
        return total(
            product([*arguments[:index], slope, *arguments[index + 1 :]])
            for index, slope in moving.items()
        )
    if operator in ("if", "entry", "matrix"):
        return linear(term, slopes)
    if operator in ("apply", "unknown"):
        return total(_partial(term, index) * slope for index, slope in moving.items())
    if operator == "map":
        return _map_slope(term, slopes)
    if operator not in ROWS or (derivative := ROWS[operator].derivative) is None:
        raise Unsupported(f"a derivative cannot be taken through {operator}")
    return derivative(term, slopes)


def _map_slope(term: Term, slopes: Slopes) -> Term:
    body, entry, matrix = term.arguments
    parts = [make("map", slopes[0], entry, matrix)] if slopes[0] else []
    if slopes[2]:
        slope = make("map", differentiate(body, entry), entry, matrix)
        parts.append(make("hadamard", slope, slopes[2]))
    return total(parts)


def _partial(term: Term, index: int) -> Term:
    name, orders, sign = term.data
    if term.operator == "unknown" and (name, index) in SLOPES and not any(orders):
        return SLOPES[name, index](term, *term.arguments)
    raised = (*orders[:index], orders[index] + 1, *orders[index + 1 :])
    return make(term.operator, *term.arguments, data=(name, raised, sign))


def with_bodies(root: Term, body_of: Callable[[Term], Term | None]) -> Term:
    """Put in the body of each application that has one: a term in `slot(0)`, `slot(1)`..."""
    partial_of = cache(differentiate)

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator != "apply" or (body := body_of(term)) is None:
            return rebuild(term, parts)
        for index, order in enumerate(term.data[1]):
            for _ in range(order):
                body = partial_of(body, slot(index))
        return replace(body, {slot(index): part for index, part in enumerate(parts)})

    return fold(root, visit)
