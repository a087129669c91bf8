"""Entrywise operations, which the kernel does not have: each is read as a matrix of its own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy
from sympy.matrices.expressions import DiagMatrix, DiagonalOf, HadamardPower, HadamardProduct
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from ...kernel.terms import ONE, Term, make, product, replace, subterms, variable
from ...statements.errors import StatementError
from ...statements.from_sympy import Reader
from ...statements.symbols import Symbols
from ...statements.text.shapes import describe
from .rule import is_taken


def entry(index: int) -> Term:
    """What stands in a body for the current entry of an operand."""
    return variable(f"#entry{index}")


class Entrywise(NamedTuple):
    """`name` stands for a "map" of `body` over the operands' entries, for the "diagonal" of its
    operand as a column, or for the "diagonal_matrix" with its operand on the diagonal."""

    name: Term
    kind: str
    operands: tuple[Term, ...]
    body: Term = ONE


class EntrywiseReader(Reader):
    """`operations` lists what each new name stands for, the innermost first."""

    extra_nodes = (
        *(HadamardProduct, HadamardPower, sympy.OneMatrix),
        *(DiagMatrix, DiagonalOf, sympy.DiagonalMatrix),
    )

    def __init__(self) -> None:
        super().__init__(Symbols(is_taken))
        self.operations: list[Entrywise] = []

    def _children(self, node: Any) -> Sequence[Any]:
        if isinstance(node, ElementwiseApplyFunction):
            return [node.expr, node.function.expr, *node.function.variables]
        return super()._children(node)

    def _convert(self, node: Any, parts: list[Term]) -> Term:
        if isinstance(node, ElementwiseApplyFunction):
            return self._map(parts[:1], replace(parts[1], {parts[2]: entry(0)}))
        if isinstance(node, HadamardProduct):
            if len({part.shape for part in parts}) > 1:
                shapes = " and ".join(dict.fromkeys(map(describe, parts)))
                raise StatementError(f"HadamardProduct needs one shape, not {shapes}")
            return self._map(parts, product(map(entry, range(len(parts)))))
        if isinstance(node, HadamardPower) and parts[0].shape and not parts[1].shape:
            return self._map(parts[:1], entry(0) ** parts[1])
        if isinstance(node, sympy.OneMatrix):
            return self._map([make("zero", *parts)], ONE)
        if isinstance(node, DiagMatrix):
            if ONE not in (parts[0].rows, parts[0].columns):
                raise StatementError(
                    f"DiagMatrix needs a vector, not {describe(parts[0])}. For the diagonal part "
                    "of a matrix, write DiagMatrix(DiagonalOf(A))"
                )
            column = parts[0] if parts[0].columns is ONE else parts[0].T
            return self._name("diagonal_matrix", [column], (column.rows, column.rows))
        if isinstance(node, DiagonalOf | sympy.DiagonalMatrix):
            size = parts[0].rows
            if size is not parts[0].columns:
                raise StatementError("only a square matrix has a diagonal here")
            column = self._name("diagonal", parts, (size, ONE))
            whole = isinstance(node, sympy.DiagonalMatrix)
            return self._name("diagonal_matrix", [column], (size, size)) if whole else column
        return super()._convert(node, parts)

    def _map(self, operands: list[Term], body: Term) -> Term:
        if any(term.shape for term in subterms(body)):
            raise StatementError("an entrywise function may use scalar constants, but no matrices")
        return self._name("map", operands, (operands[0].rows, operands[0].columns), body)

    def _name(
        self, kind: str, operands: list[Term], shape: tuple[Term, Term], body: Term = ONE
    ) -> Term:
        for known in self.operations:
            if known[1:] == (kind, tuple(operands), body):
                return known.name
        name = make("matrix_variable", *shape, data=f"E{len(self.operations) + 1}′")
        self.operations.append(Entrywise(name, kind, tuple(operands), body))
        return name
