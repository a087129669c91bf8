"""The hypotheses on one unknown function that a family meets by design.

They are its classes, a bound below it, and a bound on its gradient. Each becomes a condition on
the constants of the family's member, which is enough for it to hold at every point.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...symbolic.kernel.terms import (
    CLASSES,
    FUNCTIONS,
    ONE,
    VARIABLES,
    ZERO,
    Term,
    all_of,
    at_least,
    inputs_of,
    make,
    rebuild,
    subterms,
)
from ...symbolic.kernel.variables import functions
from .interpreter import ORDERS, high_and_low


class Bounds(NamedTuple):
    """What is true of a function at every point. The first three are about one of its inputs."""

    least: Term  # The Hessian's eigenvalues are from `least` to `most`.
    most: Term
    slope: Term  # The gradient is no longer than this.
    floor: Term  # No value is less than this.
    is_attained: bool = True  # Otherwise each value is above the floor.


class Demand(NamedTuple):
    function: Term  # One application of it.
    slot: int | None  # The input that the demand is about. A floor may be about all.
    field: str  # Of `Bounds`.
    constant: Term
    condition: Callable[[Bounds], Term]


def inputs(function: Term) -> tuple[Term, ...]:
    return inputs_of(function) if function.operator == "mapping" else function.arguments


def with_demands_met(
    formula: Term, meet: Callable[[list[Demand]], Term | None], bound: tuple[Term, ...] = ()
) -> Term:
    """The hypothesis, with what `meet` gives, if anything, for each part that makes demands."""
    operator, parts = formula.operator, formula.arguments
    if operator == "and":
        return all_of(with_demands_met(part, meet, bound) for part in parts)
    if operator in ("forall", "for_range"):
        inner = (*bound, parts[1]) if operator == "forall" else bound
        return rebuild(formula, [with_demands_met(parts[0], meet, inner), *parts[1:]])
    demands = list(_of_class(formula) if operator in CLASSES else _of_order(formula, bound))
    return (meet(demands) if demands else None) or formula


def _plain(term: Term) -> Term | None:
    """The application, if the term is a scalar function at symbols or numbers."""
    inner = term.arguments[0] if term.operator == "trace" else term
    if term.shape or inner.operator not in FUNCTIONS or inner.shape not in (None, (ONE, ONE)):
        return None
    is_derivative = inner.data[1] if inner.operator == "mapping" else any(inner.data[1])
    is_plain = all(each.operator in (*VARIABLES, "number") for each in inputs(inner))
    return inner if is_plain and not is_derivative else None


def _in_one_input(body: Term, variable: Term) -> tuple[Term, int] | None:
    function = _plain(body)
    if function is None or inputs(function).count(variable) != 1:
        return None
    return function, inputs(function).index(variable)


def _of_class(formula: Term) -> Iterator[Demand]:
    body, variable, _, *constants = formula.arguments
    (constant,) = constants or [ZERO]
    if not (subject := _in_one_input(body, variable)):
        return
    if formula.operator == "lipschitz":
        yield Demand(*subject, "slope", constant, lambda f: at_least(constant, f.slope))
        return
    is_upper = formula.operator == "lipschitz_gradient"
    low = -constant if is_upper else constant
    yield Demand(*subject, "least", low, lambda f: at_least(f.least, low))
    if is_upper:
        yield Demand(*subject, "most", constant, lambda f: at_least(constant, f.most))


def _of_order(formula: Term, bound: tuple[Term, ...]) -> Iterator[Demand]:
    if formula.operator not in ORDERS or not bound:
        return
    high, low = high_and_low(formula)
    order = "greater_equal" if formula.operator.endswith("equal") else "greater"

    def moves(term: Term) -> bool:
        return not {*bound}.isdisjoint(subterms(term))

    def above(f: Bounds) -> Term:
        return make(order if f.is_attained else "greater_equal", f.floor, low)

    if (function := _plain(high)) and moves(high) and not moves(low):
        # A floor that is one of the function's own values must be attained.
        is_own = function.data[0] in functions(low)
        if not is_own or len(inputs(function)) == 1:
            yield Demand(function, 0 if is_own else None, "floor", low, above)
    elif moves(low) and not moves(high) and (found := _growing_with_a_gradient(low)):
        subject, at = found
        yield Demand(*subject, "slope", high, lambda f: make(order, high, at(f.slope)))


def _growing_with_a_gradient(term: Term) -> tuple[tuple[Term, int], Callable[[Term], Term]] | None:
    """For a power or a mean of a gradient's length: whose it is, and the term at a given length."""
    operator, parts = term.operator, term.arguments
    if operator in ("norm", "abs") and (subject := _gradient_of(parts[0])):
        return subject, lambda length: length
    is_square = parts[1] is (parts[0] if operator == "dot" else None) if parts[1:] else False
    if operator == "power" and parts[1].operator == "number" and parts[1].data > 0:
        is_square = parts[1].data == 2
        if inner := _growing_with_a_gradient(parts[0]):
            return inner[0], lambda length: inner[1](length) ** parts[1]
    if is_square and (subject := _gradient_of(parts[0])):
        return subject, lambda length: length**2
    return _growing_with_a_gradient(parts[0]) if operator == "mean" else None


def _gradient_of(term: Term) -> tuple[Term, int] | None:
    if term.operator == "substitute" and all(x.operator in VARIABLES for x in term.arguments[1:]):
        term = term.arguments[0]
    return _in_one_input(*term.arguments) if term.operator in ("gradient", "derivative") else None
