"""Differentiation of core terms, and where its result can be believed."""

from .errors import Rejected, TooLarge
from .logic import guarded
from .operators import DERIVATIVES, away_from_corners
from .terms import ONE, TRUE, Term, all_of, fold, make, number, product, total, zero_like
from .theories.elementary import log

MOST_LINKS = 200_000  # From the terms of one derivative to their arguments.
_DIFFERENTIABLE_FORMULAS = ("and", "or", "not", "equal", "unequal", "greater", "greater_equal")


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


def _chain_rule(term: Term, slopes: list[Term | None]) -> Term:
    operator, arguments = term.operator, term.arguments
    moving = [(slot, slope) for slot, slope in enumerate(slopes) if slope]
    first, first_slope = arguments[0], moving[0][1]
    if operator in DERIVATIVES:
        return DERIVATIVES[operator](first) * first_slope
    if operator == "add":
        return total(slope for _, slope in moving)
    if operator == "multiply":
        return total(
            product((*arguments[:slot], slope, *arguments[slot + 1 :])) for slot, slope in moving
        )
    if operator == "power" and term.sort == "s":
        exponent = arguments[1]
        if exponent.operator == "number" and exponent.data == 0:
            return zero_like(term)
        lowered = number(exponent.data - 1) if exponent.operator == "number" else exponent - 1
        partials = exponent * first**lowered, term * log(first)
        return total(partials[slot] * slope for slot, slope in moving)
    if operator in ("apply", "unknown"):
        return total(_partial(term, slot) * slope for slot, slope in moving)
    if operator == "inverse":
        return -(term * first_slope * term)
    if operator in ("if", "transpose", "trace", "entry", "matrix"):
        moved = [
            argument if argument.sort == "f" else slope or zero_like(argument)
            for argument, slope in zip(arguments, slopes, strict=True)
        ]
        return make(operator, *moved, data=term.data)
    raise Rejected(f"a derivative cannot be taken through {operator}")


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
        if term.sort == "f" and term.operator not in (*_DIFFERENTIABLE_FORMULAS, "integer"):
            raise Rejected(f"a derivative cannot be taken through {term.operator}")
        if term.operator in ("pseudoinverse", "matrix_variable", "identity", "zero"):
            raise Rejected(f"a derivative cannot be taken through {term.operator}")
        return all_of([*parts, away_from_corners(term)])

    return fold(root, visit) or TRUE
