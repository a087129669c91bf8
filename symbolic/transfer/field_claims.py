"""Pieces of claims about maps and vector fields, left unevaluated for the kernel."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean, BooleanFunction

from ..learning import real_calculus
from ..statements import arguments
from ..statements.symbols import declared_sign
from ..statements.vocabulary import Substitution, equal


def sign_conditions(values: Mapping[Any, Any]) -> list[Any]:
    """That each value has the sign that its symbol is declared to have."""
    signs = ((declared_sign(symbol), value) for symbol, value in values.items())
    return [sign(value, 0, evaluate=False) for sign, value in signs if sign]


def continuous(values: Any, role: str) -> tuple[Any, ...]:
    """Distinct symbols that can vary along a curve."""
    found = arguments.symbols(values, role)
    if discrete := [each for each in found if each.is_rational or each.is_irrational]:
        raise ValueError(
            f"{role} must vary continuously, so declare {arguments.names(discrete)} with real=True"
        )
    return found


def at(expression: Any, values: Mapping[Any, Any]) -> Any:
    """A scalar with its symbols replaced all at once, by the kernel: SymPy would cancel a/a."""
    free = expression.free_symbols
    moved = {
        symbol: value for symbol, value in values.items() if symbol != value and symbol in free
    }
    if not moved:
        return expression
    return Substitution(expression, sympy.Tuple(*moved), sympy.Tuple(*moved.values()))


def holds_at(condition: Any, values: Mapping[Any, Any]) -> Any:
    """A condition at another point. It is left to the kernel if SymPy could lose its domain."""
    parts = sympy.Tuple(condition, *values.values())
    total = (sympy.Symbol, sympy.Rational, sympy.Add, sympy.Mul, Boolean, sympy.Tuple)
    if all(
        isinstance(node, total) or (node.is_Pow and node.exp.is_Integer and node.exp > 0)
        for node in sympy.preorder_traversal(parts)
    ):
        return condition.xreplace(values)
    if isinstance(condition, sympy.Rel):
        return condition.func(*(at(side, values) for side in condition.args), evaluate=False)
    if isinstance(condition, BooleanFunction):
        return condition.func(*(holds_at(part, values) for part in condition.args))
    return real_calculus.substitute(condition, values)


def along(field: Sequence[Any], quantity: Any, coordinates: Sequence[Any]) -> Any:
    """The derivative of `quantity` in the direction of `field`."""
    rates = [
        sympy.Mul(speed, sympy.Derivative(quantity, name), evaluate=False)
        for speed, name in zip(field, coordinates, strict=True)
        if speed != 0
    ]
    return sympy.Add(*rates, evaluate=False)


def all_equal(left: Iterable[Any], right: Iterable[Any]) -> Any:
    return sympy.And(*(equal(*sides) for sides in zip(left, right, strict=True)))
