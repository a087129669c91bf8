"""SymPy nodes for stating claims. SymPy never evaluates them, so the prover sees what was typed."""

from typing import Any

import sympy
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions import MatrixExpr
from sympy.printing.pretty.stringpict import prettyForm

from ..notation.spellings import SPELLINGS
from .errors import StatementError


def sympy_classes(operator: str) -> list[Any]:
    """The classes that the operator's spelling names."""
    names = SPELLINGS[operator].sympy
    return [globals()[x[3:]] if x.startswith("cv.") else getattr(sympy, x) for x in names]


def _expression(value: Any, where: str) -> Any:
    if isinstance(value, bool | str):
        raise StatementError(f"{where} takes SymPy expressions, not {type(value).__name__}")
    try:
        converted = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        kind = type(value).__name__
        hint = ". Wrap it in sympy.Matrix" if kind in ("list", "ndarray") else ""
        raise StatementError(f"{where} takes SymPy expressions, not {kind}{hint}") from None
    return converted.as_immutable() if isinstance(converted, sympy.MatrixBase) else converted


def _is_matrix(value: Any) -> bool:
    return isinstance(value, MatrixExpr | sympy.MatrixBase)


def _size(value: Any) -> str:
    return "a {}×{} matrix".format(*value.shape) if _is_matrix(value) else "a scalar"


def _matrix(value: Any, where: str, square: bool = False) -> Any:
    matrix = _expression(value, where)
    if not _is_matrix(matrix) or (square and matrix.rows != matrix.cols):
        raise StatementError(f"{where} needs a {'square ' * square}matrix, not {_size(matrix)}")
    return matrix


def equal(left: Any, right: Any) -> Any:
    """An equation that SymPy does not evaluate. It checks shapes, and reads 0 as a zero matrix.

    >>> import covarify as cv, sympy
    >>> A = sympy.MatrixSymbol("A", 2, 2)
    >>> sympy.Eq(A - A, 0), cv.equal(A - A, 0)
    (False, Eq(0, 0))
    """
    sides = [_expression(side, "cv.equal") for side in (left, right)]
    for index, other in enumerate(reversed(sides)):
        if _is_matrix(other) and sides[index] is sympy.S.Zero:
            sides[index] = sympy.ZeroMatrix(*other.shape)
    shapes = [side.shape if _is_matrix(side) else None for side in sides]
    if shapes[0] != shapes[1]:
        fix = "Use cv.scalar on a 1×1 matrix" if (1, 1) in shapes else "Is a transpose missing?"
        if None in shapes and (1, 1) not in shapes:
            fix = "Multiply the scalar by Identity(n) if that is meant"
        raise StatementError(f"cv.equal compares {_size(sides[0])} with {_size(sides[1])}. {fix}")
    return sympy.Eq(*sides, evaluate=False)


class MatrixNode(MatrixExpr):
    """The base of our matrix-valued classes. SymPy neither opens nor differentiates one."""

    def _entry(self, row: Any, column: Any, **options: Any) -> Any:
        return sympy.matrices.expressions.matexpr.MatrixElement(self, row, column)

    def _eval_derivative(self, symbol: Any) -> Any:
        if self.has(symbol):
            raise StatementError(f"SymPy cannot differentiate {self}: use sympy.Derivative")
        return sympy.ZeroMatrix(*self.shape)

    def _sympystr(self, printer: Any) -> str:
        return f"{type(self).__name__}({printer.stringify(self.args, ', ')})"


class _Inversion(MatrixNode):
    superscript: str

    @property
    def shape(self) -> tuple[Any, Any]:
        rows, columns = self.args[0].shape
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
        return sympy.Basic.__new__(cls, _matrix(matrix, "cv.inv", square=True))


class pinv(_Inversion):
    """The Moore–Penrose inverse, which every matrix has.

    >>> import covarify as cv, sympy
    >>> cv.pinv(sympy.MatrixSymbol("A", 2, 3)).shape
    (3, 2)
    """

    superscript = "+"

    def __new__(cls, matrix: Any) -> Any:
        return sympy.Basic.__new__(cls, _matrix(matrix, "cv.pinv"))


def scalar(matrix: Any) -> Any:
    """A 1×1 matrix as a scalar.

    >>> import covarify as cv, sympy
    >>> v = sympy.MatrixSymbol("v", sympy.Symbol("n"), 1)
    >>> bool(cv.prove(cv.scalar(v.T * v) >= 0))
    True
    """
    matrix = _matrix(matrix, "cv.scalar")
    if matrix.shape != (1, 1):
        raise StatementError(f"cv.scalar needs a 1×1 matrix, not {_size(matrix)}")
    return matrix[0, 0] if isinstance(matrix, sympy.MatrixBase) else sympy.Trace(matrix)


class Substitution(sympy.Expr):
    """`Substitution(body, symbols, values)`: the body with its symbols replaced all at once.

    SymPy's `Subs` replaces one after another, and compares two of them by evaluating both.
    """

    is_commutative = True

    @property
    def free_symbols(self) -> set[Any]:
        body, symbols, values = self.args
        return set(body.free_symbols - set(symbols) | values.free_symbols)


class MatrixProperty(Boolean):
    """A property of one matrix. The class's name is the kernel's operator."""

    needs_square = True

    def __new__(cls, matrix: Any) -> Any:
        return sympy.Basic.__new__(cls, _matrix(matrix, f"cv.{cls.__name__}", cls.needs_square))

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
