"""The four derivatives. The kernel takes them, and SymPy never does."""

import sys
from collections.abc import Callable
from typing import Any, ClassVar

import sympy

from ..errors import StatementError
from .nodes import (
    Binder,
    MatrixDummy,
    MatrixNode,
    ScalarNode,
    in_words,
    shape_of,
    size_of,
    value_argument,
)

SLOT = "ξ"  # The name of the bound matrix in `f.grad(y)`.


class Differentiation(Binder):
    """Its arguments are the expression, the variable and the point, which may be the variable."""

    called: ClassVar[str]
    operator: ClassVar[str]
    template: ClassVar[str]  # In LaTeX, with # for the variable.
    takes: ClassVar[tuple[str, ...]]  # Keys of `_FIXES`.
    # Finding a formula is the prover's work, so `symbolic.formulas` puts that in.
    work_out: ClassVar[Callable[[Any], Any]] = staticmethod(lambda node: node)

    def __new__(cls, expression: Any, variable: Any, at: Any = None) -> Any:
        where = f"cv.{cls.called}"
        body, variable = value_argument(expression, where), value_argument(variable, where)
        if not isinstance(variable, sympy.Symbol | sympy.MatrixSymbol):
            raise StatementError(
                f"{where} is taken in a Symbol or a MatrixSymbol, not in {variable}. "
                "Use one, and give the point as at=..."
            )
        if (fitting := _fitting(body, variable)) not in cls.takes:
            shapes = f"{in_words(body)} in {in_words(variable)}"
            raise StatementError(f"{where} cannot take {shapes}. {_FIXES.get(fitting, _FIX)}")
        point = variable if at is None else value_argument(at, where)
        if point is sympy.S.Zero and variable.is_Matrix:
            point = sympy.ZeroMatrix(*variable.shape)
        if shape_of(point) != shape_of(variable):
            raise StatementError(
                f"{variable} is {in_words(variable)}, but `at` is {in_words(point)}. "
                "Give a point of the same shape"
            )
        return super().__new__(cls, body, variable, point)

    def doit(self, **hints: Any) -> Any:
        """The derivative as a formula. `cv.prove(cv.equal(d, d.doit()))` says where it holds."""
        # SymPy makes the same call inside each sum and product of matrices. There the claim must
        # stay as it was typed, and only the caller tells the two apart.
        caller = sys._getframe(1).f_globals.get("__name__", "")
        return self if caller.startswith("sympy.") else Differentiation.work_out(self)

    def _function(self) -> Any:
        """f, if this is `f.grad(y)` or one of its kin."""
        body, variable, _ = self.args
        is_slot = isinstance(variable, MatrixDummy) and body.args[1:] == (variable,)
        return getattr(body, "function", None) if is_slot else None

    def _written(self, write: Callable[[Any], str]) -> str:
        body, variable, point = map(write, self.args)
        if self._function() is not None:
            return f"{write(self._function())}.{self.called}({point})"
        at = "" if self.args[1] == self.args[2] else f", at={point}"
        return f"{self.called}({body}, {variable}{at})"

    def _typeset(self, write: Callable[[Any], str]) -> str:
        body, variable, point = map(write, self.args)
        if self._function() is not None:
            sign = self.template.replace("_{#}", "")
            return rf"{sign} {write(self._function())}\left({point}\right)"
        whole = rf"{self.template.replace('#', variable)}\left({body}\right)"
        is_own = self.args[1] == self.args[2]
        return whole if is_own else rf"\left.{whole}\right|_{{{variable}={point}}}"


_FIXES = {
    "in a scalar": "In a scalar, use cv.diff",
    "scalar in a column": "Use cv.grad, or cv.hessian for the second derivative",
    "scalar in a matrix": "Use cv.grad, or cv.diff twice along X + t*E for a second derivative",
    "column in a column": "Use cv.jacobian",
    **dict.fromkeys(("1×1 in a column", "1×1 in a matrix"), "Use cv.scalar on a 1×1 matrix"),
}
_FIX = "Take cv.grad of a scalar such as cv.dot(G, ...), or cv.diff along X + t*E"


def _fitting(body: Any, variable: Any) -> str:
    """What is differentiated in what."""
    if not variable.is_Matrix:
        return "in a scalar"
    shape = size_of(body)
    kind = "column" if shape[1:] == (1,) else "matrix"
    kind = "scalar" if not shape else "1×1" if shape == (1, 1) else kind
    return f"{kind} in a {'column' if variable.cols == 1 else 'matrix'}"


class grad(Differentiation, MatrixNode):
    """The gradient of a scalar, with the shape of X. Its entries vary freely.

    `at` is put in after differentiating.

    >>> import covarify as cv, sympy
    >>> A, X = (sympy.MatrixSymbol(name, 2, 2) for name in "AX")
    >>> bool(cv.prove(cv.equal(cv.grad(sympy.Trace(A * X), X), A.T)))
    True
    """

    called, operator, template = "grad", "gradient", r"\nabla_{#}"
    takes = ("scalar in a column", "scalar in a matrix")

    @property
    def shape(self) -> tuple[Any, ...]:
        return size_of(self.args[1])


class jacobian(Differentiation, MatrixNode):
    """The derivative of a column in a column, with a row for each output.

    >>> import covarify as cv, sympy
    >>> A, x = sympy.MatrixSymbol("A", 2, 3), sympy.MatrixSymbol("x", 3, 1)
    >>> bool(cv.prove(cv.equal(cv.jacobian(A * x, x), A)))
    True
    """

    called, operator, template = "jacobian", "jacobian", r"\mathrm{J}_{#}"
    takes = ("column in a column", "1×1 in a column")

    @property
    def shape(self) -> tuple[Any, ...]:
        return size_of(self.args[0])[0], self.args[1].rows


class hessian(Differentiation, MatrixNode):
    """The second derivative of a scalar in a column.

    >>> import covarify as cv, sympy
    >>> x = sympy.MatrixSymbol("x", 3, 1)
    >>> bool(cv.prove(cv.equal(cv.hessian(cv.dot(x, x), x), 2 * sympy.Identity(3))))
    True
    """

    called, operator, template = "hessian", "hessian", r"\nabla^{2}_{#}"
    takes = ("scalar in a column",)

    @property
    def shape(self) -> tuple[Any, ...]:
        return self.args[1].rows, self.args[1].rows


class _InAScalar(Differentiation):
    called, operator, template = "diff", "derivative", r"\partial_{#}"
    takes = ("in a scalar",)


class ScalarDerivative(_InAScalar, ScalarNode):
    pass


class MatrixDerivative(_InAScalar, MatrixNode):
    @property
    def shape(self) -> tuple[Any, ...]:
        return size_of(self.args[0])


def diff(expression: Any, variable: Any, at: Any = None) -> Any:
    """The derivative of a scalar or a matrix in a scalar. `at` is put in afterwards.

    >>> import covarify as cv, sympy
    >>> t = sympy.Symbol("t")
    >>> bool(cv.prove(cv.equal(cv.diff(sympy.sin(t), t, at=0), 1)))
    True
    """
    body = value_argument(expression, "cv.diff")
    return (MatrixDerivative if shape_of(body) else ScalarDerivative)(body, variable, at)
