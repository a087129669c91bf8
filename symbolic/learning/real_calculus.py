"""Derivatives, substitution and rank over the reals. To SymPy a plain Symbol is complex."""

import random
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import sympy

_HIGHEST_POWER = 64


class _RealSign(sympy.Function):  # type: ignore[misc]
    def fdiff(self, argindex: int = 1) -> Any:
        return 2 * sympy.DiracDelta(self.args[0])


class _RealAbs(sympy.Function):  # type: ignore[misc]
    def fdiff(self, argindex: int = 1) -> Any:
        return _RealSign(self.args[0])


_ON_REALS = {
    sympy.Abs: _RealAbs,
    sympy.sign: _RealSign,
    sympy.re: lambda value: value,
    sympy.conjugate: lambda value: value,
    sympy.im: lambda value: sympy.S.Zero,
}
_RESTORED = {
    _RealAbs: lambda value: sympy.Abs(value, evaluate=False),
    _RealSign: sympy.sign,
}


def _swap(expression: Any, functions: Mapping[Any, Any]) -> Any:
    return expression.replace(
        lambda node: type(node) in functions, lambda node: functions[type(node)](*node.args)
    )


def jacobian(outputs: Sequence[Any], variables: Sequence[Any]) -> Any:
    """A row for each output and a column for each variable."""
    rows = []
    for output in outputs:
        real = _swap(output, _ON_REALS)
        slopes = [real.diff(variable) for variable in variables]
        rows.append(slopes if real == output else [_swap(slope, _RESTORED) for slope in slopes])
    return sympy.ImmutableMatrix(rows)


def substitute(expression: Any, values: Mapping[Any, Any]) -> Any:
    """Replace symbols all at once, so that a value may use a symbol that is itself replaced."""
    # `xreplace` would break a Derivative in the symbol, and `subs` replaces one after another.
    slots = {symbol: sympy.Dummy(symbol.name) for symbol in values if values[symbol] != symbol}
    return expression.xreplace(slots).subs([(slots[symbol], values[symbol]) for symbol in slots])


def generic_rank(matrix: Any) -> int:
    """The rank at a seeded random point, with each non-rational part as a variable of its own.

    It finds a matrix that loses rank everywhere. It guards input, and no verdict rests on it.
    """
    generator = random.Random(0)

    @cache
    def value(node: Any) -> Any:
        if node.is_Rational:
            return node
        if node.is_Add or node.is_Mul:
            return node.func(*map(value, node.args))
        if node.is_Pow and node.exp.is_Integer and abs(node.exp) <= _HIGHEST_POWER:
            return value(node.base) ** node.exp
        return sympy.Integer(generator.getrandbits(64))

    return int(matrix.applyfunc(value).to_DM().rank())
