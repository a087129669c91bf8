"""The values of a jaxpr: arrays of symbolic size, small tables, and flattened matrices."""

import ast
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ...symbolic.kernel.terms import ONE, Term, number, whole_number
from .. import arrays, operations, scalars
from ..arrays import Array
from ..errors import Unreadable
from ..sizes import COLUMNS, ROWS

MOST_CELLS = 1024
SIZE_NAMES = {"rows": ROWS, "columns": COLUMNS}


@dataclass(frozen=True, eq=False)
class Table:
    """An array of fixed size with a scalar term in each cell, such as a list of coefficients."""

    cells: Any


@dataclass(frozen=True)
class Flat:
    """A matrix whose entries were laid out in a line, row by row."""

    matrix: Array


Value = Array | Table | Flat


_IN_A_SIZE: dict[Any, Callable[..., Term]] = {
    **{ast.Add: scalars.add, ast.Sub: operations.subtract, ast.Mult: scalars.multiply},
    **{ast.Pow: scalars.power, "floordiv": operations.floor_divide, "mod": operations.remainder},
    "max": lambda *parts: scalars.function("max", *parts),
    "min": lambda *parts: scalars.function("min", *parts),
}


def size_term(size: Any) -> Term:
    """JAX shows a symbolic size only as text."""

    def read(node: Any) -> Term:
        if isinstance(node, ast.Constant):
            return number(node.value)
        if isinstance(node, ast.Name) and node.id in SIZE_NAMES:
            return SIZE_NAMES[node.id]
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return scalars.multiply(scalars.MINUS_ONE, read(node.operand))
        if isinstance(node, ast.BinOp) and type(node.op) in _IN_A_SIZE:
            return _IN_A_SIZE[type(node.op)](read(node.left), read(node.right))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in _IN_A_SIZE:
            return _IN_A_SIZE[ast.unparse(node.func)](*map(read, node.args))
        raise Unreadable(f"it uses the size {size}")

    return read(ast.parse(str(size).replace("^", "**"), mode="eval").body)


def shape_of(aval: Any) -> tuple[Term, ...]:
    return tuple(map(size_term, aval.shape))


def fixed_shape(shape: Sequence[Term]) -> tuple[int, ...] | None:
    """The sizes, if they are numbers and few enough for a table."""
    sizes = [size for size in map(whole_number, shape) if size is not None]
    return tuple(sizes) if len(sizes) == len(shape) and math.prod(sizes) <= MOST_CELLS else None


def from_cells(cells: Any) -> Value:
    cells = np.asarray(cells, dtype=object)
    if len(set(cells.flat)) == 1:
        return Array(cells.flat[0], tuple(map(number, cells.shape)))
    return Table(cells)


def cells_of(value: Value) -> Any:
    if isinstance(value, Table):
        return value.cells
    if isinstance(value, Flat) or value.axes or (shape := fixed_shape(value.shape)) is None:
        raise Unreadable("it picks out entries, or mixes them with an array of fixed size")
    return np.full(shape, value.term, dtype=object)


def plain(value: Value) -> Array:
    if isinstance(value, Array):
        return value
    what = "a flattened matrix" if isinstance(value, Flat) else "an array of fixed size"
    raise Unreadable(f"it is applied to {what}")


def terms_of(value: Value) -> list[Term]:
    if isinstance(value, Table):
        return list(value.cells.flat)
    return [value.matrix.term if isinstance(value, Flat) else value.term]


def entrywise(operation: Callable[..., Term], *values: Value) -> Value:
    if any(isinstance(each, Table) for each in values):
        return from_cells(np.frompyfunc(operation, len(values), 1)(*map(cells_of, values)))
    if any(isinstance(each, Flat) for each in values):
        return Flat(arrays.entrywise(operation, *unflattened(values)))
    return arrays.entrywise(operation, *map(plain, values))


def unflattened(values: Sequence[Value]) -> list[Array]:
    """Matrices of one shape, for flat ones and for constant arrays that stand beside them."""
    shapes = {each.matrix.shape for each in values if isinstance(each, Flat)}
    if len(shapes) > 1 or any(plain(x).axes for x in values if not isinstance(x, Flat)):
        raise Unreadable("it mixes a flattened matrix with an array of another shape")
    (shape,) = shapes
    return [x.matrix if isinstance(x, Flat) else Array(plain(x).term, shape) for x in values]


def reshaped(value: Value, shape: tuple[Term, ...]) -> Value:
    if isinstance(value, Table):
        return from_cells(value.cells.reshape(fixed_shape(shape)))
    is_a_line = sum(size is not ONE for size in shape) == 1
    if isinstance(value, Flat):
        return value if is_a_line else value.matrix.reshaped(shape)
    long = [size for size in value.shape if size is not ONE]
    if value.axes and is_a_line and len(long) == 2:
        return Flat(value.reshaped(long))
    return value.reshaped(shape)


def summed(value: Value, axes: Sequence[int], shape: tuple[Term, ...]) -> Value:
    """`shape` is that of the result."""
    if isinstance(value, Table):
        return reduced(scalars.add, value, axes)
    if isinstance(value, Flat):
        is_whole = all(size is ONE for size in shape)
        return value.matrix.summed((0, 1)).reshaped(shape) if is_whole else value
    return value.summed(axes)


def reduced(operation: Callable[[Term, Term], Term], table: Table, axes: Sequence[int]) -> Value:
    pairwise = np.frompyfunc(operation, 2, 1)
    return from_cells(reduce(pairwise.reduce, sorted(axes, reverse=True), table.cells))
