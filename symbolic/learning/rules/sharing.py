"""Matrix arithmetic whose cost follows the distinct parts of an expression.

Each of SymPy's operators works through its operands afresh, as trees. An iteration such as
Newton–Schulz uses its last value several times, so five steps would take many minutes.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import sympy
from sympy.core.cache import cacheit

_MOST_OPEN = 60  # Nodes. SymPy tidies a smaller expression as it always does.


def distinct_nodes(*roots: Any, closed: Any = ()) -> Iterator[Any]:
    """Each node once, without looking into those of the `closed` classes."""
    seen, waiting = {}, list(roots)
    while waiting:
        node = waiting.pop()
        if id(node) not in seen:
            seen[id(node)] = node
            yield node
            waiting += () if isinstance(node, closed) else getattr(node, "args", ())


def _operator(build: Callable[..., Any]) -> Callable[..., Any]:
    def operate(*operands: Any) -> Any:
        try:
            exact = [sympy.sympify(each, strict=True) for each in operands]
        except sympy.SympifyError:
            return NotImplemented
        result = build(*(each.opened if isinstance(each, Shared) else each for each in exact))
        is_plain = isinstance(result, Sharing | sympy.ZeroMatrix | sympy.Identity)
        return result if is_plain or not isinstance(result, sympy.MatrixExpr) else Shared(result)

    return operate


def _sum(left: Any, right: Any) -> Any:
    return sympy.MatAdd(left, right).doit()


def _product(left: Any, right: Any) -> Any:
    return sympy.MatMul(left, right).doit()


class Sharing:
    """A matrix whose sums, products and transpose are `Shared`."""

    _op_priority = sympy.MatrixExpr._op_priority + 0.5
    __add__ = _operator(_sum)
    __radd__ = _operator(lambda right, left: _sum(left, right))
    __sub__ = _operator(lambda left, right: _sum(left, _product(-1, right)))
    __rsub__ = _operator(lambda right, left: _sum(left, _product(-1, right)))
    __mul__ = __matmul__ = _operator(_product)
    __rmul__ = __rmatmul__ = _operator(lambda right, left: _product(left, right))
    __neg__ = _operator(lambda matrix: _product(-1, matrix))
    transpose = _operator(sympy.transpose)

    def applyfunc(self, function: Any) -> Any:
        return _operator(lambda matrix: sympy.MatrixExpr.applyfunc(matrix, function))(self)


class Shared(Sharing, sympy.MatrixExpr, sympy.UnevaluatedExpr):  # type: ignore[misc]
    """Its one argument, which arithmetic leaves alone once it is large."""

    @cacheit  # type: ignore[untyped-decorator]
    def __new__(cls, matrix: Any) -> Any:
        return sympy.Basic.__new__(cls, matrix)

    @cached_property
    def opened(self) -> Any:
        nodes = distinct_nodes(self.args[0], closed=(Shared, sympy.MatrixSymbol))
        return self.args[0] if sum(1 + len(each.args) for each in nodes) <= _MOST_OPEN else self

    @cached_property
    def shape(self) -> Any:
        return self.args[0].shape

    @cached_property
    def _free(self) -> frozenset[Any]:
        return frozenset(self.args[0].free_symbols)

    @property
    def free_symbols(self) -> set[Any]:
        return set(self._free)

    def doit(self, **hints: Any) -> Any:
        return self if self.opened is self else self.opened.doit(**hints)

    def _xreplace(self, rule: Any) -> tuple[Any, bool]:
        key = tuple(rule.items())
        if vars(self).get("_replaced", (None,))[0] != key:
            self._replaced = key, super()._xreplace(rule)
        return self._replaced[1]  # type: ignore[no-any-return]

    def _entry(self, row: Any, column: Any, **options: Any) -> Any:
        if self.opened is self:
            return sympy.matrices.expressions.matexpr.MatrixElement(self, row, column)
        return self.opened._entry(row, column, **options)

    def _eval_derivative(self, variable: Any) -> Any:
        return self.args[0]._eval_derivative(variable)

    def _eval_derivative_matrix_lines(self, variable: Any) -> Any:
        return self.args[0]._eval_derivative_matrix_lines(variable)

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.args[0])})"
