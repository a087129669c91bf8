"""Sums and products over a range, and "for all"."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from ..errors import StatementError
from ..limits import BY_RECURRENCE
from .nodes import (
    Binder,
    MatrixNode,
    ScalarNode,
    argument,
    in_words,
    shape_of,
    size_of,
    value_argument,
)


def _range(limits: Any, where: str) -> list[Any]:
    if isinstance(limits, tuple | list | sympy.Tuple) and len(limits) == 3:
        parts = [value_argument(part, where) for part in limits]
        if isinstance(parts[0], sympy.Symbol) and not any(map(shape_of, parts)):
            return parts
    raise StatementError(
        f"{where} needs a range such as (i, 0, n - 1), with a Symbol and its two ends, not {limits}"
    )


def _typeset_over_range(sign: str, node: Any, write: Callable[[Any], str]) -> str:
    body, index, low, high = map(write, node.args)
    body = rf"\left({body}\right)" if node.args[0].is_Add else body
    return rf"\left({sign}_{{{index}={low}}}^{{{high}}} {body}\right)"


class Summation(Binder):
    """Its arguments are the summand, the index and the two ends."""

    def _written(self, write: Callable[[Any], str]) -> str:
        return "sum({}, ({}, {}, {}))".format(*map(write, self.args))

    def _typeset(self, write: Callable[[Any], str]) -> str:
        return _typeset_over_range(r"\sum", self, write)


class ScalarSum(Summation, ScalarNode):
    pass


class MatrixSum(Summation, MatrixNode):
    @property
    def shape(self) -> tuple[Any, ...]:
        return size_of(self.args[0])


def sum(expression: Any, limits: Any) -> Any:
    """The sum of scalars or matrices over `(i, a, b)`, with both ends. It is 0 if b < a.

    >>> import covarify as cv, sympy
    >>> i, n = sympy.symbols("i n", integer=True)
    >>> cv.sum(i**2, (i, 1, n)).subs(n, 3)
    sum(i**2, (i, 1, 3))
    """
    body = value_argument(expression, "cv.sum")
    return (MatrixSum if shape_of(body) else ScalarSum)(body, *_range(limits, "cv.sum"))


class RangeProduct(Binder, ScalarNode):
    """Its arguments are the factor, the index and the two ends."""

    def _written(self, write: Callable[[Any], str]) -> str:
        return "product({}, ({}, {}, {}))".format(*map(write, self.args))

    def _typeset(self, write: Callable[[Any], str]) -> str:
        return _typeset_over_range(r"\prod", self, write)


def product(expression: Any, limits: Any) -> Any:
    """The product of scalars over `(i, a, b)`, with both ends. It is 1 if b < a.

    >>> import covarify as cv, sympy
    >>> i, n = sympy.symbols("i n", integer=True)
    >>> cv.product(1 + 1 / i, (i, 1, n))
    product(1 + 1/i, (i, 1, n))
    """
    body = value_argument(expression, "cv.product")
    if shape_of(body):
        raise StatementError(f"cv.product takes scalars, not {in_words(body)}. {BY_RECURRENCE}")
    return RangeProduct(body, *_range(limits, "cv.product"))


class ForAll(Binder, Boolean):
    """Its arguments are the formula, the variable and, for a range, the two ends."""

    def _written(self, write: Callable[[Any], str]) -> str:
        formula, *over = map(write, self.args)
        return f"forall({'({}, {}, {})'.format(*over) if over[1:] else over[0]}, {formula})"

    def _typeset(self, write: Callable[[Any], str]) -> str:
        formula, variable, *ends = map(write, self.args)
        span = r" = {}, \ldots, {}".format(*ends) if ends else ""
        return rf"\left(\forall {variable}{span}:\ {formula}\right)"


def forall(over: Any, formula: Any) -> Any:
    """The formula holds for each value of a symbol, within its assumptions, or of `(i, a, b)`.

    A list of either kind nests them, with the first outermost.

    >>> import covarify as cv, sympy
    >>> f, y, i = cv.function("f"), sympy.Symbol("y"), sympy.Symbol("i")
    >>> cv.forall([y, (i, 0, 3)], f(i) <= f(y))
    forall(y, forall((i, 0, 3), f(i) <= f(y)))
    """
    if isinstance(formula, bool) or formula is sympy.false:
        raise StatementError(
            f"the formula of cv.forall is already {formula}. Use cv.equal in place of == and Eq, "
            "or pass evaluate=False"
        )
    body = argument(formula, "cv.forall")
    if not isinstance(body, Boolean) or isinstance(body, sympy.Symbol):
        raise StatementError(f"cv.forall needs a claim such as f(y) >= 0, not {body}")
    for each in reversed(over if isinstance(over, list) else [over]):
        is_symbol = isinstance(each, sympy.Symbol | sympy.MatrixSymbol)
        parts = [each] if is_symbol else _range(each, "cv.forall, unless it is over a symbol,")
        body = body if body is sympy.true else ForAll(body, *parts)
    return body
