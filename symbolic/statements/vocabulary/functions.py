"""Unknown smooth functions of scalars and matrices."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.core.symbol import Str

from ..errors import StatementError
from . import derivatives
from .nodes import (
    MatrixDummy,
    MatrixNode,
    Node,
    ScalarNode,
    matrix_argument,
    shape_of,
    size_of,
    value_argument,
)


class function(Node):
    """Any smooth function of scalars and matrices. Its value is a scalar, m×1 or m×n.

    >>> import covarify as cv, sympy
    >>> f, psi, x = cv.function("f"), cv.function("psi", 2), sympy.MatrixSymbol("x", 3, 1)
    >>> psi.jacobian(x).T * f.grad(psi(x))
    psi.jacobian(x).T*f.grad(psi(x))
    """

    def __new__(cls, name: Any, rows: Any = None, columns: Any = None) -> Any:
        if not isinstance(name, str | Str) or not str(name):
            raise StatementError(f'cv.function needs a name, as in cv.function("f"), not {name!r}')
        given = [] if rows is columns is None else [rows, 1 if columns is None else columns]
        sizes = [value_argument(size, "cv.function") for size in given]
        for size in sizes:
            if shape_of(size) or False in (size.is_integer, size.is_positive) or size.is_Float:
                raise StatementError(f"a size of {name} must be a positive integer, not {size}")
        return sympy.Basic.__new__(cls, Str(str(name)), *sizes)

    @property
    def name(self) -> str:
        return str(self.args[0])

    @property
    def sizes(self) -> tuple[Any, ...]:
        """The shape of its value, which is empty for a scalar."""
        return tuple(self.args[1:])

    def __call__(self, *arguments: Any) -> Any:
        return (MatrixValue if self.sizes else ScalarValue)(self, *arguments)

    def grad(self, point: Any) -> Any:
        """The gradient of a scalar function of one matrix, at any point."""
        return self._derivative(derivatives.grad, point)

    def hessian(self, point: Any) -> Any:
        """The Hessian of a scalar function of one column, at any point."""
        return self._derivative(derivatives.hessian, point)

    def jacobian(self, point: Any) -> Any:
        """The Jacobian of a column function of one column, at any point."""
        return self._derivative(derivatives.jacobian, point)

    def _derivative(self, kind: Any, point: Any) -> Any:
        fix = f". In a scalar, write cv.diff({self}(t), t, at=...)"
        point = matrix_argument(point, f"{self}.{kind.called}", fix=fix)
        slot = MatrixDummy(derivatives.SLOT, *size_of(point))
        return kind(self(slot), slot, point)

    def _written(self, write: Callable[[Any], str]) -> str:
        return write(sympy.Symbol(self.name))

    _typeset = _written


class Value(Node):
    """Its arguments are a function, and that function's arguments."""

    def __new__(cls, function: Any, *arguments: Any) -> Any:
        if not arguments:
            raise StatementError(f"{function} needs an argument. For a constant, use a symbol")
        inputs = (value_argument(each, str(function)) for each in arguments)
        return sympy.Basic.__new__(cls, function, *inputs)

    @property
    def function(self) -> Any:
        return self.args[0]

    def _written(self, write: Callable[[Any], str]) -> str:
        return f"{write(self.function)}({', '.join(map(write, self.args[1:]))})"

    def _typeset(self, write: Callable[[Any], str]) -> str:
        return rf"{write(self.function)}{{\left({', '.join(map(write, self.args[1:]))}\right)}}"


class ScalarValue(Value, ScalarNode):
    pass


class MatrixValue(Value, MatrixNode):
    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(self.function.sizes)
