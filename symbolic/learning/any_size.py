"""Arguments and derivatives for parameters that are one column `MatrixSymbol`.

SymPy cannot differentiate in such a column, so each derivative stays a node for the kernel to take.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

import sympy

from ..statements import arguments
from ..statements.vocabulary import derivatives
from ..statements.vocabulary.matrices import dot, scalar
from ..statements.vocabulary.nodes import in_words, shape_in_words, shape_of, size_of


class ListedOrColumn:
    """An object whose variables are a tuple of Symbols, or one column `MatrixSymbol`."""

    _variables_field: ClassVar[str] = "parameters"

    @property
    def _has_any_size(self) -> bool:
        return isinstance(getattr(self, self._variables_field), sympy.MatrixSymbol)

    @property
    def _symbols(self) -> tuple[Any, ...]:
        variables = getattr(self, self._variables_field)
        return (variables,) if self._has_any_size else tuple(variables)


def column(values: Any, role: str) -> Any:
    """The one column `MatrixSymbol` that was given, in a list or not. None if there is none."""
    listed = list(values) if isinstance(values, list | tuple) else [values]
    matrices = [each for each in listed if isinstance(each, sympy.MatrixSymbol)]
    if not matrices:
        return None
    if len(listed) > 1 or matrices[0].cols != 1:
        found = f"{len(listed)} symbols" if len(listed) > 1 else in_words(matrices[0])
        raise ValueError(f"{role} must be Symbols, or one column MatrixSymbol, not {found}")
    return matrices[0]


def shaped(value: Any, like: Any, role: str) -> Any:
    """A value with the shape of `like`. A plain 0 is the zero matrix."""
    converted, shape = arguments.symbolic(value, role), shape_of(like)
    if converted is sympy.S.Zero and shape:
        return sympy.ZeroMatrix(*shape)
    if shape_of(converted) != shape:
        raise ValueError(f"{role} must be {shape_in_words(shape)}, not {in_words(converted)}")
    return converted


def as_scalar(value: Any) -> Any:
    return scalar(value) if shape_of(value) == (1, 1) else value


def substitute(expression: Any, values: Mapping[Any, Any]) -> Any:
    """Replace symbols all at once. A derivative in one of them is taken first."""
    for symbol, value in values.items():
        if shape_of(value) != shape_of(symbol):
            raise ValueError(f"{symbol} is {in_words(symbol)}, but {value} is {in_words(value)}")
    return expression.xreplace(dict(values))


def jacobian(expression: Any, parameters: Any) -> Any:
    """A row for each output."""
    if shape_of(expression):
        return derivatives.jacobian(expression, parameters)
    return derivatives.grad(expression, parameters).T


def taylor(expression: Any, parameters: Any, order: int, step: Any) -> Any:
    """The usual first two terms of a scalar, and otherwise derivatives along the step."""
    distance = sympy.Dummy("s", real=True)
    total, slope = expression, substitute(expression, {parameters: parameters + distance * step})
    for degree in range(1, order + 1):
        term = derivatives.diff(slope, distance, at=0)
        if degree == 1 and size_of(expression):
            term = derivatives.jacobian(expression, parameters) * step
        elif degree == 1:
            term = dot(derivatives.grad(expression, parameters), step)
        elif degree == 2 and not size_of(expression):
            term = dot(step, derivatives.hessian(expression, parameters) * step)
        total, slope = total + term / sympy.factorial(degree), derivatives.diff(slope, distance)
    return total
