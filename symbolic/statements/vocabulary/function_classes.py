"""The classes of function. Each class's name is the kernel's operator."""

from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from ..errors import StatementError
from .nodes import Binder, in_words, shape_of, value_argument


class FunctionClass(Binder, Boolean):
    """Its arguments are an expression, its variable and, but for `convex`, a constant."""

    @classmethod
    def _checked(cls, expression: Any, variable: Any, *constants: Any) -> Any:
        where = f"cv.{cls.__name__}"
        body = value_argument(expression, where)
        if not isinstance(variable, sympy.Symbol | sympy.MatrixSymbol):
            raise StatementError(
                f"{where} needs the expression's variable, a Symbol or a MatrixSymbol, "
                f"not {variable}"
            )
        if shape_of(body) and cls is not lipschitz:
            fix = ". Use cv.scalar on it" if shape_of(body) == (1, 1) else ""
            raise StatementError(f"{where} needs a scalar, not {in_words(body)}{fix}")
        numbers = [value_argument(each, where) for each in constants]
        if any(map(shape_of, numbers)):
            raise StatementError(f"the constant of {where} is a scalar, not {in_words(numbers[0])}")
        return sympy.Basic.__new__(cls, body, variable, *numbers)


class convex(FunctionClass):
    """The expression lies below its chords, as the variable moves within its assumptions.

    >>> import covarify as cv, sympy
    >>> y = sympy.Symbol("y")
    >>> bool(cv.prove(cv.convex(y**2, y)))
    True
    """

    def __new__(cls, expression: Any, variable: Any) -> Any:
        return cls._checked(expression, variable)


class strongly_convex(FunctionClass):
    """The expression, less (mu/2)·‖variable‖², is convex.

    >>> import covarify as cv, sympy
    >>> y = sympy.Symbol("y")
    >>> bool(cv.prove(cv.strongly_convex(y**2, y, 2)))
    True
    """

    def __new__(cls, expression: Any, variable: Any, mu: Any) -> Any:
        return cls._checked(expression, variable, mu)


class lipschitz(FunctionClass):
    """‖f(a) − f(b)‖ ≤ L·‖a − b‖ in the Euclidean norm. The expression may be a column.

    >>> import covarify as cv, sympy
    >>> y = sympy.Symbol("y")
    >>> bool(cv.prove(cv.lipschitz(3 * y + 1, y, 3)))
    True
    """

    def __new__(cls, expression: Any, variable: Any, L: Any) -> Any:
        return cls._checked(expression, variable, L)


class lipschitz_gradient(FunctionClass):
    """The gradient is L-Lipschitz: what papers call L-smooth.

    >>> import covarify as cv, sympy
    >>> y = sympy.Symbol("y")
    >>> bool(cv.prove(cv.lipschitz_gradient(y**2, y, 2)))
    True
    """

    def __new__(cls, expression: Any, variable: Any, L: Any) -> Any:
        return cls._checked(expression, variable, L)


CLASSES = (convex, strongly_convex, lipschitz, lipschitz_gradient)
