"""Means and integrals. A variable's name stands for its measure, so it is never renamed."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy

from ..errors import StatementError
from .nodes import Binder, MatrixNode, ScalarNode, argument, shape_of, size_of, value_argument


class Average(Binder):
    """Its arguments are the integrand, and the variables of one measure."""

    operator: str

    @property
    def free_symbols(self) -> set[Any]:
        return set(self.args[0].free_symbols) - set(self.args[1:])

    def _replaced(self, rule: Mapping[Any, Any], apply: Callable[[Any, Any], Any]) -> Any:
        variables = self.args[1:]
        inside = {old: new for old, new in rule.items() if old not in variables and self.has(old)}
        for old, new in inside.items():
            arriving = sympy.sympify(new).free_symbols - sympy.sympify(old).free_symbols
            if caught := sorted(map(str, arriving & set(variables))):
                raise StatementError(
                    f"{new} cannot replace {old} in {self}, which binds {caught[0]}. "
                    "Use another symbol for one of the two"
                )
        return self.func(*(argument(apply(part, inside), "a substitution") for part in self.args))

    def _written(self, write: Callable[[Any], str]) -> str:
        body, *variables = map(write, self.args)
        over = f"({', '.join(variables)})" if variables[1:] else variables[0]
        return f"{self.operator}({body}, {over})"

    def _typeset(self, write: Callable[[Any], str]) -> str:
        body, *variables = map(write, self.args)
        over = ", ".join(variables)
        if self.operator == "mean":
            return rf"\mathbb{{E}}_{{{over}}}\left[{body}\right]"
        return rf"\int \left({body}\right) \mathrm{{d}}\mu\left({over}\right)"


class _MatrixAverage(Average, MatrixNode):
    @property
    def shape(self) -> tuple[Any, ...]:
        return size_of(self.args[0])


class ScalarMean(Average, ScalarNode):
    operator = "mean"


class MatrixMean(_MatrixAverage):
    operator = "mean"


class ScalarIntegral(Average, ScalarNode):
    operator = "integral"


class MatrixIntegral(_MatrixAverage):
    operator = "integral"


def _average(scalar: Any, matrix: Any, expression: Any, over: Any) -> Any:
    where = f"cv.{scalar.operator}"
    body = value_argument(expression, where)
    variables = list(over) if isinstance(over, tuple | list | sympy.Tuple) else [over]
    are_symbols = all(isinstance(each, sympy.Symbol | sympy.MatrixSymbol) for each in variables)
    if not variables or not are_symbols or len(set(variables)) < len(variables):
        raise StatementError(
            f"{where} is over a Symbol, a MatrixSymbol or a tuple of different ones, not {over}. "
            "It takes no limits: describe the measure in `given`, or use cv.sum"
        )
    return (matrix if shape_of(body) else scalar)(body, *variables)


def mean(expression: Any, over: Any) -> Any:
    """The mean over any distribution of a symbol, or any joint one of a tuple of symbols.

    >>> import covarify as cv, sympy
    >>> z = sympy.Symbol("z")
    >>> cv.mean(z, z) ** 2 <= cv.mean(z**2, z)
    mean(z, z)**2 <= mean(z**2, z)
    """
    return _average(ScalarMean, MatrixMean, expression, over)


def integral(expression: Any, over: Any) -> Any:
    """The integral over any signed measure of a symbol, or of a tuple of symbols.

    >>> import covarify as cv, sympy
    >>> x, y = sympy.symbols("x y")
    >>> cv.integral(x * y, (x, y))
    integral(x*y, (x, y))
    """
    return _average(ScalarIntegral, MatrixIntegral, expression, over)
