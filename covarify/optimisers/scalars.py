"""Scalar terms for traced code, with numbers worked out. A truth value is 1 or 0.

Nothing that may be undefined is dropped, except in the branch that a choice does not take.
"""

import operator
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from ..symbolic.kernel.logic import negate
from ..symbolic.kernel.terms import (
    FALSE,
    HALF,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    fold,
    make,
    number,
    unequal,
    whole_number,
)

MINUS_ONE, TWO = number(-1), number(2)
# By the names that Python's operators and JAX's primitives share.
RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_MOST_EXPONENT = 64
_TESTS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    **{">": ("greater", operator.gt), ">=": ("greater_equal", operator.ge)},
    **{"==": ("equal", operator.eq), "!=": ("unequal", operator.ne)},
}
_OF_NUMBERS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "max": max,
    "min": min,
    "sign": lambda x: (x > 0) - (x < 0),
    "floor": lambda x: x.floor(),
    "ceiling": lambda x: x.ceil(),
}
_WITH_A_DOMAIN = ("log", "tan", "asin", "acos", "acosh", "atanh", "inverse", "undefined", "unknown")
_partial: WeakKeyDictionary[Term, bool] = WeakKeyDictionary()


def is_partial(root: Term) -> bool:
    """Whether the term may be undefined somewhere."""

    def visit(term: Term, below: list[bool]) -> bool:
        if term.operator == "power":
            base, exponent = term.arguments
            is_whole = exponent is ZERO or (whole_number(exponent) or 0) > 0
            return any(below) or not (is_whole or (are_numbers(base) and base.data > 0))
        return any(below) or term.operator in _WITH_A_DOMAIN

    return fold(root, visit, _partial)  # type: ignore[arg-type]


def are_numbers(*terms: Term) -> bool:
    return all(term.operator == "number" for term in terms)


def add(left: Term, right: Term) -> Term:
    if are_numbers(left, right):
        return number(left.data + right.data)
    if ZERO in (left, right):
        return right if left is ZERO else left
    if are_numbers(right) and left.operator == "add" and are_numbers(left.arguments[-1]):
        *rest, constant = left.arguments
        return add(make("add", *rest) if rest[1:] else rest[0], add(constant, right))
    return left + right


def multiply(left: Term, right: Term) -> Term:
    """One flat product, with its number first."""
    factors = [
        factor
        for side in (left, right)
        for factor in (side.arguments if side.operator == "multiply" else (side,))
    ]
    count, rest = ONE, [factor for factor in factors if not are_numbers(factor)]
    for factor in filter(are_numbers, factors):
        count = number(count.data * factor.data)
    if not rest or (count is ZERO and not any(map(is_partial, rest))):
        return count
    if len(rest) > _MOST_EXPONENT:  # Or repeated squaring would double the length each time.
        return left * right
    rest = rest if count is ONE else [count, *rest]
    return make("multiply", *rest) if rest[1:] else rest[0]


def power(base: Term, exponent: Term) -> Term:
    count = whole_number(exponent)
    if exponent is ONE or (base is ONE and not is_partial(exponent)):
        return base
    if exponent is ZERO and not is_partial(base):
        return ONE
    if are_numbers(base, exponent):
        if base is ZERO:
            return ZERO if exponent.data > 0 else base**exponent
        if count is not None and abs(count) <= _MOST_EXPONENT:
            return number(base.data**count)
    if base.operator == "abs" and count is not None and count % 2 == 0:
        return power(base.arguments[0], exponent)
    if exponent is HALF and base.operator == "dot" and base.arguments[0] is base.arguments[1]:
        return make("norm", base.arguments[0])
    return base**exponent


def function(name: str, *arguments: Term) -> Term:
    """One of the kernel's functions of scalars, such as "exp", "sign" or "max"."""
    if name in _OF_NUMBERS and are_numbers(*arguments):
        return number(_OF_NUMBERS[name](*(each.data for each in arguments)))
    if name in ("max", "min") and len(set(arguments)) == 1:
        return arguments[0]
    if name == "max" and {each.operator for each in arguments if each is not ZERO} == {"norm"}:
        norms = [each for each in arguments if each is not ZERO]
        return make(name, *norms) if norms[1:] else norms[0]
    return make(name, *arguments)


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition in (TRUE, FALSE):
        return then if condition is TRUE else otherwise
    if then is otherwise and not is_partial(condition):
        return then
    return make("if", condition, then, otherwise)


def indicator(formula: Term) -> Term:
    return choice(formula, ONE, ZERO)


def is_indicator(value: Term) -> bool:
    return value.operator == "if" and value.arguments[1:] == (ONE, ZERO)


def holds(value: Term) -> Term:
    """The formula that says that a truth value is true."""
    if are_numbers(value):
        return FALSE if value is ZERO else TRUE
    return value.arguments[0] if is_indicator(value) else unequal(value, 0)


def compare(relation: str, left: Term, right: Term) -> Term:
    """The relation is written as in Python."""
    if relation in ("<", "<="):
        relation, left, right = relation.replace("<", ">"), right, left
    name, test = _TESTS[relation]
    if are_numbers(left, right):
        return number(int(test(left.data, right.data)))
    if left is right and not is_partial(left):
        return number(int(test(0, 0)))
    if relation in ("==", "!=") and is_indicator(left) and right in (ZERO, ONE):
        return left if (relation == "==") == (right is ONE) else opposite(left)
    return indicator(make(name, left, right))


def both(left: Term, right: Term) -> Term:
    formulas = [holds(left), holds(right)]
    return ZERO if FALSE in formulas else indicator(all_of(formulas))


def either(left: Term, right: Term) -> Term:
    return indicator(any_of([holds(left), holds(right)]))


def opposite(value: Term) -> Term:
    return indicator(negate(holds(value)))
