"""Equations, and the properties of a matrix."""

from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from ..errors import StatementError
from .nodes import argument, in_words, matrix_argument, shape_of


def equal(left: Any, right: Any) -> Any:
    """An equation that SymPy does not evaluate. It checks shapes, and reads 0 as a zero matrix.

    >>> import covarify as cv, sympy
    >>> A = sympy.MatrixSymbol("A", 2, 2)
    >>> sympy.Eq(A - A, 0), cv.equal(A - A, 0)
    (False, Eq(0, 0))
    """
    sides = [argument(side, "cv.equal") for side in (left, right)]
    for index, other in enumerate(reversed(sides)):
        if sides[index] is sympy.S.Zero and (shape := shape_of(other)):
            sides[index] = sympy.ZeroMatrix(*shape)
    shapes = [shape_of(side) for side in sides]
    if shapes[0] != shapes[1]:
        fix = "Use cv.scalar on a 1×1 matrix" if (1, 1) in shapes else "Is a transpose missing?"
        if None in shapes and (1, 1) not in shapes:
            fix = "Multiply the scalar by Identity(n) if that is meant"
        raise StatementError("cv.equal compares {} with {}. {}".format(*map(in_words, sides), fix))
    return sympy.Eq(*sides, evaluate=False)


class MatrixProperty(Boolean):
    """A property of one matrix. The class's name is the kernel's operator."""

    needs_square = True

    def __new__(cls, matrix: Any) -> Any:
        checked = matrix_argument(matrix, f"cv.{cls.__name__}", cls.needs_square)
        return sympy.Basic.__new__(cls, checked)

    def _latex(self, printer: Any) -> str:
        words = type(self).__name__.replace("_", " ")
        return rf"\text{{{words}}}\left({printer._print(self.args[0])}\right)"


class full_row_rank(MatrixProperty):
    """The rows are linearly independent.

    >>> import covarify as cv, sympy
    >>> bool(cv.prove(cv.full_row_rank(sympy.Matrix([[1, 2]]))))
    True
    """

    needs_square = False


class full_column_rank(MatrixProperty):
    """The columns are linearly independent.

    >>> import covarify as cv, sympy
    >>> bool(cv.prove(cv.full_column_rank(sympy.Matrix([[1, 2]]))))
    False
    """

    needs_square = False


class invertible(MatrixProperty):
    """The square matrix has an inverse.

    >>> import covarify as cv, sympy
    >>> bool(cv.prove(cv.invertible(sympy.Matrix([[1, 2], [3, 4]]))))
    True
    """


class symmetric(MatrixProperty):
    """X = Xᵀ.

    >>> import covarify as cv, sympy
    >>> A = sympy.MatrixSymbol("A", 2, 3)
    >>> bool(cv.prove(cv.symmetric(cv.pinv(A) * A)))
    True
    """


class orthogonal(MatrixProperty):
    """X is square, and XᵀX = I.

    >>> import covarify as cv, sympy
    >>> bool(cv.prove(cv.orthogonal(sympy.Matrix([[0, -1], [1, 0]]))))
    True
    """


class positive_definite(MatrixProperty):
    """X is symmetric, and vᵀXv > 0 for every v ≠ 0.

    >>> import covarify as cv, sympy
    >>> bool(cv.prove(cv.positive_definite(sympy.Matrix([[2, 1], [1, 2]]))))
    True
    """


class positive_semidefinite(MatrixProperty):
    """X is symmetric, and vᵀXv ≥ 0 for every v.

    >>> import covarify as cv, sympy
    >>> A = sympy.MatrixSymbol("A", 2, 3)
    >>> bool(cv.prove(cv.positive_semidefinite(A.T * A)))
    True
    """
