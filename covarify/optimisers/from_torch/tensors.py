"""Tensors that hold terms. Views share a `Cell`, so a write in place shows in all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import torch

from ...symbolic.kernel.terms import ONE, Term
from .. import scalars
from ..arrays import Array
from ..errors import Unreadable
from .traced_numbers import Number, Traced, as_number, is_number

FLAT = "flat"
_NOTHING = torch.empty(0, device="meta")  # So that code in C can read no value from it.


@dataclass(eq=False)
class Cell:
    """A tensor's storage. `born` is what it held when it was made."""

    array: Array
    dtype: Any
    born: Array = field(init=False)

    def __post_init__(self) -> None:
        self.born = self.array


@dataclass(frozen=True)
class View:
    """How a tensor shows its cell.

    Each of `moves` is a method of `Array`, its argument, and the argument that undoes it, if any.
    A matrix that is flattened, or picked from by a mask, keeps its entries where they are: `form`
    is then `FLAT` or the mask.
    """

    moves: tuple[tuple[str, tuple[Any, ...], tuple[Any, ...] | None], ...] = ()
    form: str | Array | None = None


class Shape(tuple[Any, ...]):
    def numel(self) -> Any:
        return Number(reduce(scalars.multiply, (size.term for size in self), ONE), int)

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return Shape(part) if isinstance(index, slice) else part


class Tensor(torch.Tensor, Traced):  # type: ignore[misc]
    """To PyTorch it is empty. `dispatch` replaces each method that it inherits."""

    OURS = ("traced_cell", "traced_view", "traced_gradient")
    traced_cell: Cell
    traced_view: View
    traced_gradient: "Tensor | None" = None

    def as_number(self) -> Number:
        array = array_of(self)
        if any(size is not ONE for size in array.shape) or self.traced_view.form:
            raise Unreadable("a tensor with several entries is used as one number")
        return Number(array.term, float if self.traced_cell.dtype.is_floating_point else int)

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return "tensor(traced)"

    def __format__(self, specification: str) -> str:
        return repr(self)


def on_cell(cell: Cell, view: View) -> Tensor:
    with torch._C.DisableTorchFunction():
        result: Tensor = torch.Tensor._make_subclass(Tensor, _NOTHING)
    result.traced_cell, result.traced_view = cell, view
    return result


def tensor(array: Array, dtype: Any = torch.float32, form: str | Array | None = None) -> Tensor:
    return on_cell(Cell(array, dtype), View(form=form))


def as_tensor(value: Any) -> Tensor:
    """A number, or a real tensor with one entry, is a constant."""
    if isinstance(value, Tensor):
        return value
    if is_number(value):
        found = as_number(value)
        dtype = torch.bool if type(value) is bool else torch.int64
        return tensor(Array(found.term), dtype if found.kind is int else torch.float32)
    if isinstance(value, list | tuple) and len(value) == 1:
        inner = as_tensor(value[0])
        array = array_of(inner)
        return tensor(array.reshaped((ONE, *array.shape)), inner.traced_cell.dtype)
    if not isinstance(value, torch.Tensor):
        raise Unreadable(f"it makes a tensor from a {type(value).__name__}")
    with torch._C.DisableTorchFunction():
        if value.is_meta:
            raise Unreadable("a tensor has passed through compiled code, such as TorchScript")
        if value.numel() != 1:
            raise Unreadable("it uses a tensor of a fixed size, where the parameters have any size")
        term = as_number(value.detach().numpy().ravel()[0]).term
        return tensor(Array(term, (ONE,) * value.dim()), value.dtype)


def array_of(value: Any) -> Array:
    if is_number(value):
        return Array(as_number(value).term)
    found = as_tensor(value)
    array = found.traced_cell.array
    for method, argument, _ in found.traced_view.moves:
        array = getattr(array, method)(argument)
    return array


def write(target: Any, array: Array) -> Tensor:
    if not isinstance(target, Tensor):
        raise Unreadable("it writes to a tensor that was made outside the optimiser")
    array = array.broadcast(array_of(target).shape)
    for method, _, argument in reversed(target.traced_view.moves):
        if argument is None:
            raise Unreadable("it writes to an expanded tensor")
        array = getattr(array, method)(argument)
    target.traced_cell.array = array
    return target


def moved(source: Tensor, method: str, to: Sequence[Any], back: Sequence[Any] | None) -> Tensor:
    move = method, tuple(to), None if back is None else tuple(back)
    getattr(array_of(source), method)(to)  # So that a misfit is reported at this line.
    return on_cell(source.traced_cell, View((*source.traced_view.moves, move)))


def shape_of(value: Any) -> Shape:
    array, form = array_of(value), as_tensor(value).traced_view.form
    if isinstance(form, Array):
        raise Unreadable("it uses the number of entries that a mask picks")
    shape = Shape(Number(size, int) for size in array.shape)
    return Shape([shape.numel()]) if form else shape


def sizes_in(arguments: Sequence[Any]) -> tuple[Term, ...]:
    """Sizes given one by one, or as one sequence."""
    if len(arguments) == 1 and isinstance(arguments[0], list | tuple):
        arguments = arguments[0]
    return tuple(as_number(size).term for size in arguments)


def dtype_of(value: Any) -> Any:
    return as_tensor(value).traced_cell.dtype


def axes_of(input: Any, dim: Any) -> list[int]:
    axes = range(len(array_of(input).shape))
    if dim is None or not axes or (isinstance(dim, list | tuple) and not dim):
        return list(axes)
    return [axes[each] for each in (dim if isinstance(dim, list | tuple) else [dim])]
