"""The bases of our SymPy nodes, and the checks on their arguments."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.core.kind import NumberKind
from sympy.matrices.expressions.matexpr import MatrixElement, MatrixExpr
from sympy.printing.pretty.stringpict import prettyForm
from sympy.tensor.array.expressions.arrayexpr_derivatives import array_derive

from ..errors import StatementError

_MAY_HIDE_A_MATRIX = (sympy.Add, sympy.Mul, sympy.Derivative, sympy.Sum, sympy.Subs)
_OF_A_WHOLE_MATRIX = {"exp": ", or cv.expm(X)", "log": ", or log(Determinant(X))"}


def argument(value: Any, where: str) -> Any:
    if isinstance(value, bool | str):
        raise StatementError(f"{where} takes SymPy expressions, not {type(value).__name__}")
    try:
        converted = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        kind = type(value).__name__
        hint = ". Wrap it in sympy.Matrix" if kind in ("list", "ndarray") else ""
        raise StatementError(f"{where} takes SymPy expressions, not {kind}{hint}") from None
    refuse_misplaced_matrix(converted)
    return converted.as_immutable() if isinstance(converted, sympy.MatrixBase) else converted


def refuse_misplaced_matrix(node: Any) -> None:
    """SymPy takes tanh(X) for a scalar, and the blocks in a `Matrix` for its entries."""
    if isinstance(node, sympy.MatrixBase):
        parts, name, fix = node.flat(), "Matrix", "Write BlockMatrix for blocks"
    elif isinstance(node, sympy.Function) and not isinstance(node, AppliedUndef):
        parts, name = node.args, type(node).__name__
        fix = f"Write X.applyfunc({name}) for each entry{_OF_A_WHOLE_MATRIX.get(name, '')}"
    else:
        return
    if matrix := [part for part in parts if isinstance(part, MatrixExpr)][:1]:
        fix = "Use cv.scalar on it" if matrix[0].shape == (1, 1) else fix
        raise StatementError(f"{name} takes scalars, not {in_words(matrix[0])}. {fix}")


def value_argument(value: Any, where: str) -> Any:
    """A scalar or a matrix."""
    converted = argument(value, where)
    if not isinstance(converted, sympy.Expr) or isinstance(converted, sympy.Lambda):
        raise StatementError(f"{where} takes scalars and matrices, but {converted} is neither")
    return converted


def shape_of(value: Any) -> tuple[Any, ...] | None:
    """None for a scalar. SymPy gives no shape to a `Derivative` or a `Sum` that is a matrix."""
    waiting, seen = [value], set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, MatrixExpr):
            return tuple(map(sympy.expand, node.shape))
        if isinstance(node, _MAY_HIDE_A_MATRIX) and id(node) not in seen:
            seen.add(id(node))
            waiting += node.args if node.is_Add or node.is_Mul else node.args[:1]
            waiting += [pair[0] for pair in getattr(node, "variable_count", ())]
    return None


def size_of(matrix: Any) -> tuple[Any, ...]:
    return shape_of(matrix) or ()


def shape_in_words(shape: tuple[Any, ...] | None) -> str:
    sizes = (f"({size})" if size.args else str(size) for size in shape or ())
    return f"a {'×'.join(sizes)} matrix" if shape else "a scalar"


def in_words(value: Any) -> str:
    return shape_in_words(shape_of(value))


def matrix_argument(value: Any, where: str, square: bool = False, fix: str = "") -> Any:
    matrix = argument(value, where)
    shape = shape_of(matrix)
    if not shape or (square and shape[0] != shape[1]):
        needed = "square matrix" if square else "matrix"
        raise StatementError(f"{where} needs a {needed}, not {in_words(matrix)}{fix}")
    return matrix


def column_argument(value: Any, where: str) -> Any:
    matrix = matrix_argument(value, where)
    rows, columns = size_of(matrix)
    if columns != 1:
        fix = "Transpose it" if rows == 1 else "cv.vec stacks a matrix into one"
        raise StatementError(f"{where} needs a column, not {in_words(matrix)}. {fix}")
    return matrix


class Node(sympy.Basic):
    """SymPy calls `doit` in each sum and product of matrices, so here that changes nothing."""

    __slots__ = ()

    def doit(self, **hints: Any) -> Any:
        return self

    def _written(self, write: Callable[[Any], str]) -> str:
        """As a user would type it."""
        return f"{type(self).__name__}({', '.join(map(write, self.args))})"

    def _typeset(self, write: Callable[[Any], str]) -> str:
        inside = ", ".join(map(write, self.args))
        return rf"\operatorname{{{type(self).__name__}}}\left({inside}\right)"

    def _sympystr(self, printer: Any) -> str:
        return self._written(printer._print)

    def _pretty(self, printer: Any) -> Any:
        return prettyForm(" ".join(str(self).split()))

    def _latex(self, printer: Any) -> str:
        return self._typeset(printer._print)


class ScalarNode(Node, sympy.Expr):
    """It declares no sign, so that SymPy cannot decide a claim about it."""

    is_commutative = True
    is_real = True
    is_number = False
    kind = NumberKind

    def diff(self, *variables: Any, **options: Any) -> Any:
        # In a matrix, SymPy would answer 0.
        if any(getattr(each, "is_Matrix", False) for each in variables):
            raise StatementError(f"SymPy cannot differentiate {self} in a matrix: use cv.grad")
        return super().diff(*variables, **options)


class MatrixNode(Node, MatrixExpr):
    """SymPy neither opens nor differentiates one."""

    def _entry(self, row: Any, column: Any, **options: Any) -> Any:
        return MatrixElement(self, row, column)

    def _eval_derivative(self, symbol: Any) -> Any:
        if self.has(symbol):
            raise StatementError(f"SymPy cannot differentiate {self}: use cv.diff")
        return sympy.ZeroMatrix(*self.shape)


def _derived_by_sympy(usual: Callable[[Any, Any], Any], expression: Any, variable: Any) -> Any:
    if moving := [node for node in expression.atoms(Node) if variable in node.free_symbols]:
        node = min(moving, key=str)
        raise StatementError(f"SymPy cannot differentiate {node} in a matrix: use cv.grad")
    return usual(expression, variable)


# In a matrix, SymPy gives 0 for any sum or function of scalars that it does not know, and does not
# ask its parts. Expressions without a node of ours are left to it.
for _kind in (sympy.Expr, MatrixExpr):
    array_derive.register(_kind, partial(_derived_by_sympy, array_derive.dispatch(_kind)))


class MatrixDummy(sympy.MatrixSymbol):
    """A bound matrix of ours. It differs from any `MatrixSymbol` of the same name."""


def _free(value: Any) -> set[Any]:
    return set(value.free_symbols) if isinstance(value, sympy.Basic) else set()


class Binder(Node):
    """Its arguments are a body, the variable that it binds there, and parts outside that scope.

    It has no `bound_symbols`: SymPy would put scalars for those, even for a matrix.
    """

    __slots__ = ()

    def __new__(cls, body: Any, variable: Any, *outside: Any) -> Any:
        return sympy.Basic.__new__(cls, body, variable, *outside)

    @property
    def free_symbols(self) -> set[Any]:
        body, variable, *outside = self.args
        return (_free(body) - {variable}).union(*map(_free, outside))

    def _eval_subs(self, old: Any, new: Any) -> Any:
        return self._replaced({old: new}, lambda part, rule: part.subs(rule))

    def _xreplace(self, rule: Any) -> tuple[Any, bool]:
        if self in rule or not isinstance(rule, Mapping):
            return super()._xreplace(rule)  # type: ignore[no-any-return]
        result = self._replaced(rule, lambda part, rule: part.xreplace(rule))
        return result, result != self

    def _replaced(self, rule: Mapping[Any, Any], apply: Callable[[Any, Any], Any]) -> Any:
        """The bound variable stays, and is renamed if it would capture a part of a new value."""
        body, variable, *outside = self.args
        inside = {old: new for old, new in rule.items() if old != variable and self.has(old)}
        arriving = [_free(new) - _free(old) for old, new in inside.items() if body.has(old)]
        if apply(variable, inside) in (taken := set().union(*arriving)):
            other = _another(variable, taken | body.atoms(MatrixDummy))
            body, variable = body.xreplace({variable: other}), other
        parts = [apply(body, inside), apply(variable, inside), *(apply(x, rule) for x in outside)]
        return self.func(*(argument(part, "a substitution") for part in parts))


def _another(variable: Any, taken: set[Any]) -> Any:
    if not variable.is_Matrix:
        return sympy.Dummy(variable.name, **variable.assumptions0)
    name, names = variable.name + "′", {getattr(each, "name", "") for each in taken}
    while name in names:
        name += "′"
    return MatrixDummy(name, *variable.shape)


class Substitution(sympy.Expr):
    """`Substitution(body, symbols, values)`: the body with its symbols replaced all at once.

    SymPy's `Subs` replaces one after another, and compares two of them by evaluating both.
    """

    is_commutative = True

    @property
    def free_symbols(self) -> set[Any]:
        body, symbols, values = self.args
        return set(body.free_symbols - set(symbols) | values.free_symbols)
