"""Blocks, products, diagonals, entries, norms and powers as terms, from those of their parts."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from ..kernel.terms import ONE, Term, make, whole_number
from .errors import StatementError
from .symbols import in_words
from .vocabulary import matrices


def children(node: Any) -> list[Any]:
    if isinstance(node, sympy.BlockMatrix):
        return list(node.blocks.flat())
    if isinstance(node, sympy.KroneckerDelta) and node.args[2:]:
        if node.args[2][0] != 0:
            raise StatementError("the range of a KroneckerDelta must start at 0. Leave it out")
        return [*node.args[:2], node.args[2][1] + 1]
    return list(node.args[:1] if isinstance(node, matrices.norm) else node.args)


def _joined(operator: str, blocks: list[Term], axis: int) -> Term:
    for block in blocks:
        if not block.shape or not blocks[0].shape or block.shape[axis] is not blocks[0].shape[axis]:
            raise StatementError(
                f"{in_words(blocks[0])} cannot stand {operator} {in_words(block)}. "
                f"Give them the same number of {('rows', 'columns')[axis]}"
            )
    return make(operator, *blocks) if blocks[1:] else blocks[0]


def _blocks(node: Any, *parts: Term) -> Term:
    if not parts:
        raise StatementError("a block matrix needs at least one block")
    width = node.blockshape[1]
    rows = [list(parts[start : start + width]) for start in range(0, len(parts), width)]
    return _joined("above", [_joined("beside", row, 0) for row in rows], 1)


def _hadamard(node: Any, *factors: Term) -> Term:
    if len({factor.shape for factor in factors}) > 1:
        shapes = " and ".join(dict.fromkeys(map(in_words, factors)))
        raise StatementError(
            f"HadamardProduct needs one shape, not {shapes}. Is a transpose missing?"
        )
    return make("hadamard", *factors) if factors[1:] else factors[0]


def _diagonal_matrix(node: Any, vector: Term) -> Term:
    if ONE not in (vector.rows, vector.columns):
        raise StatementError(
            f"DiagMatrix needs a vector, not {in_words(vector)}. For the diagonal part of a "
            "matrix, write DiagMatrix(DiagonalOf(A))"
        )
    return make("diagonal_matrix", vector if vector.columns is ONE else vector.T)


def _square(matrix: Term, what: str) -> Term:
    if matrix.rows is not matrix.columns:
        raise StatementError(
            f"{what} needs a square matrix, not {in_words(matrix)}{matrices.SQUARE_FIX}"
        )
    return matrix


def _diagonal(node: Any, matrix: Term) -> Term:
    column = make("diagonal", _square(matrix, type(node).__name__))
    return column if isinstance(node, sympy.DiagonalOf) else make("diagonal_matrix", column)


def _delta(node: Any, row: Term, column: Term, *size: Term) -> Term:
    """With a range, it is what SymPy makes of an entry of the identity."""
    if size:
        return make("element", make("identity", *size), row, column)
    return make("delta", row, column)


def _entry(node: Any, matrix: Term, *place: Term) -> Term:
    if any(x.operator == "number" and (x.data < 0 or x.data.q != 1) for x in place):
        raise StatementError("the indices of a matrix entry are integers, and count from 0")
    position = tuple(map(whole_number, place))
    sizes = (whole_number(size) or 1 for size in (matrix.rows, matrix.columns))
    if all(x is not None and x < size for x, size in zip(position, sizes, strict=True)):
        return make("entry", matrix, data=position)
    return make("element", matrix, *place)


def _power(node: Any, base: Term, exponent: Term) -> Term:
    count = whole_number(exponent)
    if isinstance(node, sympy.MatPow) and count is not None:
        base = make("inverse", base) if count < 0 else base
        return base if count == -1 else base ** abs(count)
    # The kernel's symbolic power is whole, so a hypothesis about A**p would say that p is.
    if exponent.operator != "number" and not node.args[1].is_integer:
        raise StatementError(
            f"the power of a matrix must be a fraction or an integer, but {node.args[1]} may be "
            "neither. Use a Rational, or declare its symbols with integer=True"
        )
    return make("power_of", _square(base, "a root or a power"), exponent)


def _norm(node: Any, matrix: Term) -> Term:
    if node.order == "1":
        return make("one_norm", matrix)
    if not node.order or ONE in (matrix.rows, matrix.columns):  # For a vector, all three agree.
        return make("norm", matrix)
    return make("spectral_norm" if node.order == "2" else "nuclear_norm", matrix)


READERS: dict[type, Callable[..., Term]] = {
    **dict.fromkeys((sympy.BlockMatrix, sympy.BlockDiagMatrix), _blocks),
    **dict.fromkeys((sympy.DiagonalOf, sympy.DiagonalMatrix), _diagonal),
    **dict.fromkeys((sympy.MatPow, sympy.Inverse, matrices.power), _power),
    sympy.KroneckerProduct: lambda node, *all: reduce(lambda a, b: make("kronecker", a, b), all),
    sympy.HadamardProduct: _hadamard,
    sympy.DiagMatrix: _diagonal_matrix,
    sympy.KroneckerDelta: _delta,
    MatrixElement: _entry,
    matrices.norm: _norm,
    matrices.dot: lambda node, *sides: make("dot", *sides),
}
