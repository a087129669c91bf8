"""Inverses, norms, powers and the other operations on matrices that SymPy lacks or gets wrong."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.core.symbol import Str
from sympy.printing.pretty.stringpict import prettyForm

from ..errors import StatementError
from .nodes import (
    MatrixNode,
    ScalarNode,
    column_argument,
    in_words,
    matrix_argument,
    shape_of,
    size_of,
    value_argument,
)

SQUARE_FIX = ". For a matrix X, X.T*X and X*X.T are square"


class _Inversion(MatrixNode):
    superscript: str
    doit = sympy.Basic.doit

    @property
    def shape(self) -> tuple[Any, Any]:
        rows, columns = size_of(self.args[0])
        return columns, rows

    def _latex(self, printer: Any) -> str:
        inner = printer._print(self.args[0])
        if not isinstance(self.args[0], sympy.MatrixSymbol | sympy.MatrixBase):
            inner = rf"\left({inner}\right)"
        return f"{{{inner}}}^{{{self.superscript}}}"

    def _pretty(self, printer: Any) -> Any:
        form = printer._print(self.args[0])
        if not isinstance(self.args[0], sympy.MatrixSymbol | sympy.MatrixBase):
            form = prettyForm(*form.parens())
        if printer._use_unicode and form.height() == 1:
            raised = self.superscript.translate(str.maketrans("+-1", "⁺⁻¹"))
            return prettyForm(*form.right(raised), binding=prettyForm.POW)
        return form ** prettyForm(self.superscript)


class inv(_Inversion):
    """An inverse that SymPy never cancels, so that the prover must show that it exists.

    >>> import covarify as cv, sympy
    >>> A = sympy.MatrixSymbol("A", 2, 2)
    >>> A * A.I, A * cv.inv(A)
    (I, A*inv(A))
    """

    superscript = "-1"

    def __new__(cls, matrix: Any) -> Any:
        return sympy.Basic.__new__(cls, matrix_argument(matrix, "cv.inv", square=True))


class pinv(_Inversion):
    """The Moore–Penrose inverse, which every matrix has.

    >>> import covarify as cv, sympy
    >>> cv.pinv(sympy.MatrixSymbol("A", 2, 3)).shape
    (3, 2)
    """

    superscript = "+"

    def __new__(cls, matrix: Any) -> Any:
        return sympy.Basic.__new__(cls, matrix_argument(matrix, "cv.pinv"))


def scalar(matrix: Any) -> Any:
    """A 1×1 matrix as a scalar.

    >>> import covarify as cv, sympy
    >>> v = sympy.MatrixSymbol("v", sympy.Symbol("n"), 1)
    >>> bool(cv.prove(cv.scalar(v.T * v) >= 0))
    True
    """
    matrix = matrix_argument(matrix, "cv.scalar")
    if shape_of(matrix) != (1, 1):
        raise StatementError(f"cv.scalar needs a 1×1 matrix, not {in_words(matrix)}")
    return matrix[0, 0] if isinstance(matrix, sympy.MatrixBase) else sympy.Trace(matrix)


class dot(ScalarNode):
    """The inner product tr(XᵀY) of two matrices of one shape.

    >>> import covarify as cv, sympy
    >>> X, Y = (sympy.MatrixSymbol(name, 2, 3) for name in "XY")
    >>> bool(cv.prove(cv.equal(cv.dot(X, Y), cv.dot(Y, X))))
    True
    """

    def __new__(cls, left: Any, right: Any) -> Any:
        sides = [matrix_argument(side, "cv.dot") for side in (left, right)]
        if shape_of(sides[0]) != shape_of(sides[1]):
            shapes = " and ".join(map(in_words, sides))
            raise StatementError(f"cv.dot needs one shape, not {shapes}. Is a transpose missing?")
        return sympy.Basic.__new__(cls, *sides)

    def _typeset(self, write: Callable[[Any], str]) -> str:
        return rf"\left\langle {', '.join(map(write, self.args))} \right\rangle"


class norm(ScalarNode):
    """As in NumPy: Euclidean or Frobenius; 2 is spectral, "nuc" nuclear, and 1 is for a column.

    >>> import covarify as cv, sympy
    >>> X = sympy.MatrixSymbol("X", 2, 3)
    >>> cv.norm(X, "nuc") >= 0
    norm(X, 'nuc') >= 0
    """

    def __new__(cls, matrix: Any, order: Any = None) -> Any:
        matrix = matrix_argument(matrix, "cv.norm", fix=". Use Abs for a scalar")
        name = str(order)
        if name not in ("None", "fro", "1", "2", "nuc"):
            raise StatementError(f'the order of cv.norm is None, 1, 2 or "nuc", not {order!r}')
        if name == "1":
            column_argument(matrix, "cv.norm of order 1")
        orders = [] if name in ("None", "fro") else [Str(name)]
        return sympy.Basic.__new__(cls, matrix, *orders)

    @property
    def order(self) -> str:
        return "".join(each.name for each in self.args[1:])

    def _written(self, write: Callable[[Any], str]) -> str:
        order = {"": "", "nuc": ", 'nuc'"}.get(self.order, f", {self.order}")
        return f"norm({write(self.args[0])}{order})"

    def _typeset(self, write: Callable[[Any], str]) -> str:
        order = {"": "", "nuc": "_{*}"}.get(self.order, f"_{{{self.order}}}")
        return rf"\left\|{write(self.args[0])}\right\|{order}"


class _OfTheSameShape(MatrixNode):
    @property
    def shape(self) -> tuple[Any, ...]:
        return size_of(self.args[0])


class power(_OfTheSameShape):
    """A whole power of a square matrix, or for a fraction, a power of its semidefinite root.

    SymPy merges the exponents of `**` first, and wrongly.

    >>> import covarify as cv, sympy
    >>> A, half = sympy.MatrixSymbol("A", 2, 2), sympy.Rational(1, 2)
    >>> (A**2) ** half, cv.power(A**2, half)
    (A, power(A**2, 1/2))
    """

    def __new__(cls, matrix: Any, exponent: Any) -> Any:
        matrix = matrix_argument(matrix, "cv.power", square=True, fix=SQUARE_FIX)
        exponent = value_argument(exponent, "cv.power")
        if shape_of(exponent):
            raise StatementError(f"an exponent must be a scalar, not {in_words(exponent)}")
        return sympy.Basic.__new__(cls, matrix, exponent)

    def _typeset(self, write: Callable[[Any], str]) -> str:
        return r"{{\left({}\right)^{{{}}}}}".format(*map(write, self.args))


class expm(_OfTheSameShape):
    """The exponential of a square matrix.

    >>> import covarify as cv, sympy
    >>> cv.expm(sympy.MatrixSymbol("A", 2, 2)).T
    expm(A).T
    """

    def __new__(cls, matrix: Any) -> Any:
        fix = ". For the exponential of each entry, write X.applyfunc(exp)"
        return sympy.Basic.__new__(cls, matrix_argument(matrix, "cv.expm", square=True, fix=fix))


class softmax(_OfTheSameShape):
    """The exponentials of a column's entries, over their sum.

    >>> import covarify as cv, sympy
    >>> cv.softmax(sympy.MatrixSymbol("v", 3, 1))[0, 0]
    softmax(v)[0, 0]
    """

    def __new__(cls, column: Any) -> Any:
        return sympy.Basic.__new__(cls, column_argument(column, "cv.softmax"))


class vec(MatrixNode):
    """The columns of a matrix, stacked into one.

    >>> import covarify as cv, sympy
    >>> cv.vec(sympy.MatrixSymbol("X", 2, 3)).shape
    (6, 1)
    """

    def __new__(cls, matrix: Any) -> Any:
        return sympy.Basic.__new__(cls, matrix_argument(matrix, "cv.vec"))

    @property
    def shape(self) -> tuple[Any, Any]:
        return sympy.Mul(*size_of(self.args[0])), sympy.S.One
