"""Differentiation of core terms, and where its result can be believed."""

from collections.abc import Callable

from .errors import Rejected, TooLarge
from .logic import guarded
from .operators import primitive
from .scopes import abstract, instantiate, last, over_range, series, table, throughout, unit
from .terms import (
    ONE,
    TRUE,
    WRITTEN_OUT,
    ZERO,
    Term,
    all_of,
    equal,
    fold,
    inputs_of,
    make,
    product,
    rebuild,
    total,
    unequal,
    zero_like,
)

MOST_LINKS = 200_000  # From the terms of one derivative to their arguments.
_WHOLE = "a derivative cannot be taken in an index, a size, a limit or the power of a matrix"
Slopes = list[Term | None]  # One for each argument. None if that does not move.


# For a function g of a square matrix, g′(A), by which d tr g(A) = tr(g′(A)·dA).
UNDER_A_TRACE: dict[str, Callable[[Term], Term]] = {}


def differentiate(root: Term, variable: Term, direction: Term = ONE) -> Term:
    """The derivative along a closed direction, where `root` is defined and `smoothness` holds."""
    links = 0
    known: dict[Term, Term | None] = {}

    def visit(term: Term, slopes: list[Term | None]) -> Term | None:
        nonlocal links
        if term is variable:
            return direction
        if term.sort == "f" or not any(slopes):
            return None
        if term.operator != "add":  # Each moving argument gets a copy of all the others.
            links += len(slopes) * sum(map(bool, slopes))
        if links > MOST_LINKS:
            raise TooLarge("a derivative is too large")
        inner = term.arguments[0]
        if term.operator == "trace" and inner.operator in UNDER_A_TRACE:
            slope = known[inner.arguments[0]] or zero_like(inner)
            return make("trace", UNDER_A_TRACE[inner.operator](inner) * slope)
        return _chain_rule(term, slopes)

    return fold(root, visit, known) or zero_like(root)


def gradient(root: Term, variable: Term) -> Term:
    """Each entry is the derivative of a scalar as that entry of the variable moves."""
    shape = variable.rows, variable.columns
    return table(lambda i, j: differentiate(root, variable, unit(*shape, i, j)), *shape)


def jacobian(root: Term, variable: Term) -> Term:
    def entry(i: Term, j: Term) -> Term:
        slope = differentiate(root, variable, unit(variable.rows, ONE, j, ZERO))
        return make("element", slope, i, ZERO)

    return table(entry, root.rows, variable.rows)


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
    if operator in ("series", "table"):
        return linear_in_the_first(term, slopes)
    if operator == "range_product":
        return _product_rule(term, only_the_first(slopes))
    if operator == "mapping":
        return total(_along(term, slot - 2, slope) for slot, slope in moving)
    if operator not in WRITTEN_OUT and (derivative := primitive(operator).derivative):
        return derivative(term, slopes)
    raise Rejected(f"a derivative cannot be taken through {operator.replace('_', ' ')}")


def _product_rule(whole: Term, slope: Term) -> Term:
    body, *ends = whole.arguments

    def moving(k: Term) -> Term:
        def factor(i: Term) -> Term:
            return make("if", equal(i, k), ONE, instantiate(body, i))

        return instantiate(slope, k) * over_range("range_product", factor, *ends)

    return series(moving, *ends)


def linear(term: Term, slopes: Slopes) -> Term:
    """The derivative of an operator that is linear in all its arguments together."""
    moved = [
        argument if argument.sort == "f" else slope or zero_like(argument)
        for argument, slope in zip(term.arguments, slopes, strict=True)
    ]
    return make(term.operator, *moved, data=term.data)


def only_the_first(slopes: Slopes) -> Term:
    if any(slopes[1:]) or not slopes[0]:
        raise Rejected(_WHOLE)
    return slopes[0]


def linear_in_the_first(term: Term, slopes: Slopes) -> Term:
    return rebuild(term, [only_the_first(slopes), *term.arguments[1:]])


def _along(mapping: Term, slot: int, slope: Term) -> Term:
    """The sum of the partial derivatives in one input's entries, each times that entry's slope."""
    if not 0 <= slot < len(inputs_of(mapping)):
        raise Rejected(_WHOLE)
    name, slots = mapping.data

    def partial(i: Term, j: Term) -> Term:
        return make("mapping", *mapping.arguments, i, j, data=(name, (*slots, slot)))

    if not slope.shape:
        return slope * partial(ZERO, ZERO)

    def row(i: Term) -> Term:
        ends = ZERO, last(slope.columns)
        return series(lambda j: make("element", slope, i, j) * partial(i, j), *ends)

    return series(row, ZERO, last(slope.rows))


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
        if any(below[len(below) - _count_of_whole_arguments(term) :]):
            raise Rejected(_WHOLE)
        parts = [part or TRUE for part in below]
        if term.operator == "if":
            return guarded(term.arguments[0], *parts)
        if term.operator in ("series", "range_product", "table"):
            return throughout(term, parts[0])
        needs = away_from_corners(term)
        # No open set of matrices is symmetric, so one point says nothing of those near it.
        closed = [need for need in needs.arguments if need.operator == "symmetric"]
        return all_of([*parts, needs, *(for_all_values(need, variable) for need in closed)])

    return fold(root, visit) or TRUE


def _count_of_whole_arguments(term: Term) -> int:
    """How many of the last arguments exist at whole numbers only, and so cannot move."""
    if term.operator == "mapping":
        return 2 * len(term.data[1])
    if term.operator in ("element", "series", "range_product", "table"):
        return 2
    return int(term.operator == "whole_power")


def for_all_values(formula: Term, variable: Term) -> Term:
    return make("always", abstract(formula, variable), TRUE)


def away_from_corners(term: Term) -> Term:
    """What the top operator needs, beyond its domain, to be smooth near its arguments."""
    operator = term.operator
    if operator in ("equal", "unequal", "greater", "greater_equal"):
        return unequal(*term.arguments)
    if operator == "unknown":
        return make("smooth", term)
    if operator in ("add", "multiply", "apply", "mapping", "matrix", "entry", "and", "or", "not"):
        return TRUE
    if operator not in WRITTEN_OUT and (smooth := primitive(operator).smooth):
        return smooth(*term.arguments)
    raise Rejected(f"a derivative cannot be taken through {operator.replace('_', ' ')}")
