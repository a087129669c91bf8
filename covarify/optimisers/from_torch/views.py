"""PyTorch's functions that reshape a tensor, or index it."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from ...symbolic.kernel.terms import ONE
from .. import scalars
from ..errors import Unreadable
from .copies import copied
from .entrywise import ENTRYWISE, cast, where
from .tensors import (
    FLAT,
    Tensor,
    View,
    array_of,
    as_tensor,
    axes_of,
    dtype_of,
    moved,
    on_cell,
    shape_of,
    sizes_in,
    tensor,
    write,
)


def _alias(input: Any) -> Any:
    return on_cell(input.traced_cell, input.traced_view) if isinstance(input, Tensor) else input


def in_order(input: Any) -> Tensor:
    result = as_tensor(input)
    if result.traced_view.form:
        raise Unreadable("it needs the order of the entries of a flattened or masked matrix")
    return result


def _reshape(input: Any, *sizes: Any, shape: Any = None) -> Tensor:
    source, wanted = as_tensor(input), list(sizes_in(sizes if shape is None else [shape]))
    before, count = array_of(source).shape, shape_of(source).numel().term
    long = [size for size in before if size is not ONE]
    if long[1:] and wanted in ([scalars.MINUS_ONE], [count]):
        return on_cell(source.traced_cell, View(source.traced_view.moves, FLAT))
    if scalars.MINUS_ONE in wanted:
        rest = [size for size in long if size not in wanted]
        wanted[wanted.index(scalars.MINUS_ONE)] = rest[0] if rest else ONE
    if [size for size in wanted if size is not ONE] != long:
        raise Unreadable("it reshapes a tensor in a way that moves entries between rows")
    return moved(source, "reshaped", wanted, before)


def _flatten(input: Any, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    shape = list(shape_of(input)) or [1]
    start, end = range(len(shape))[start_dim], range(len(shape))[end_dim]
    return _reshape(
        input, [*shape[:start], shape[start] if start == end else -1, *shape[end + 1 :]]
    )


def _squeeze(input: Any, dim: Any = None) -> Tensor:
    shape = shape_of(in_order(input))
    over = axes_of(input, dim)
    return _reshape(input, [x for k, x in enumerate(shape) if k not in over or x.term is not ONE])


def unsqueeze(input: Any, dim: int) -> Tensor:
    shape = list(shape_of(in_order(input)))
    shape.insert(range(len(shape) + 1)[dim], 1)
    return _reshape(input, shape)


def _permute(input: Any, *dims: Any) -> Tensor:
    order = axes_of(input, dims[0] if isinstance(dims[0], list | tuple) else dims)
    return moved(in_order(input), "transposed", order, sorted(order, key=order.__getitem__))


def _transpose(input: Any, dim0: int = 0, dim1: int = -1) -> Tensor:
    order = list(range(len(array_of(input).shape)))
    if order:
        order[dim0], order[dim1] = order[dim1], order[dim0]
    return _permute(input, order)


def _expand(input: Any, *sizes: Any) -> Tensor:
    wanted, before = sizes_in(sizes), array_of(input).shape
    padded = (ONE,) * (len(wanted) - len(before)) + before
    shape = [y if x is scalars.MINUS_ONE else x for x, y in zip(wanted, padded, strict=True)]
    return moved(in_order(input), "broadcast", shape, None)


def _is_mask(index: Any) -> bool:
    return isinstance(index, Tensor) and index.traced_cell.dtype == torch.bool


def _get(input: Any, index: Any) -> Tensor:
    if _is_mask(index):
        if array_of(in_order(index)).shape != array_of(in_order(input)).shape:
            raise Unreadable("it indexes with a mask of another shape")
        return tensor(array_of(input), dtype_of(input), array_of(index))
    left, shape = list(shape_of(in_order(input))), []
    parts = index if isinstance(index, tuple) else (index,)
    for position, part in enumerate(parts):
        if part is None:
            shape.append(1)
        elif part is Ellipsis:
            later = sum(each is not None for each in parts[position + 1 :])
            shape += [left.pop(0) for _ in range(len(left) - later)]
        elif isinstance(part, slice) and part == slice(None):
            shape.append(left.pop(0))
        elif not isinstance(part, int) or left.pop(0).term is not ONE:
            raise Unreadable("it picks entries by their position")
    return _reshape(input, shape + left)


def _set(input: Any, index: Any, value: Any) -> None:
    part = _get(input, index)
    array = array_of(cast(ENTRYWISE["copy"](part, as_tensor(value)), dtype_of(input)))
    if _is_mask(index):
        write(input, array_of(where(index, tensor(array), input)))
    elif isinstance(input, Tensor):
        write(part, array)
    else:
        write(input, array)


def _stack(tensors: Sequence[Any], dim: int = 0) -> Tensor:
    """Code joins what it finds for each parameter, and here there is one."""
    return unsqueeze(_cat(tensors), dim)


def _cat(tensors: Sequence[Any], dim: int = 0) -> Tensor:
    if len(tensors) != 1:
        raise Unreadable("it joins several tensors into one")
    return copied(tensors[0])


def _contiguous(input: Any) -> Any:
    is_turned = any(move[0] != "reshaped" for move in as_tensor(input).traced_view.moves)
    return copied(input) if is_turned else input


VIEWS: dict[str, Callable[..., Any]] = {
    "detach": _alias,
    "contiguous": _contiguous,
    "stack": _stack,
    "cat": _cat,
    "reshape": _reshape,
    "view": _reshape,
    "flatten": _flatten,
    "ravel": _flatten,
    "squeeze": _squeeze,
    "unsqueeze": unsqueeze,
    "expand": _expand,
    "permute": _permute,
    "transpose": _transpose,
    "t": _transpose,
    "__getitem__": _get,
    "__setitem__": _set,
    "view_as": lambda input, other: _reshape(input, shape_of(other)),
    "expand_as": lambda input, other: _expand(input, shape_of(other)),
}
