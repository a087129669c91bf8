"""PyTorch's functions that make tensors, view them, sum them, or multiply them as matrices."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from ...symbolic.kernel.terms import ONE, make
from .. import arrays, operations, scalars
from ..arrays import Array
from ..errors import Unreadable
from .entrywise import ENTRYWISE, cast, where
from .tensors import (
    FLAT,
    Tensor,
    View,
    array_of,
    as_tensor,
    moved,
    on_cell,
    shape_of,
    sizes_in,
    tensor,
    write,
)
from .traced_numbers import Number, as_number, is_infinite

_add, _multiply, _divide, _power = (ENTRYWISE[name] for name in ("add", "mul", "div", "pow"))
_PYTHON_TYPES = {float: torch.float64, int: torch.int64, bool: torch.bool}
_TYPES = {
    **{"float": torch.float32, "double": torch.float64, "half": torch.float16},
    **{"bfloat16": torch.bfloat16, "long": torch.int64, "int": torch.int32, "bool": torch.bool},
}


def _dtype(value: Any) -> Any:
    return as_tensor(value).traced_cell.dtype


def _full(size: Any, fill_value: Any, dtype: Any = None, form: Any = None) -> Tensor:
    value = as_tensor(fill_value)
    array = Array(value.as_number().term, sizes_in([size]))
    return _copy(tensor(array, _dtype(value), form), dtype)


def _full_like(input: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    size = [Number(each, int) for each in array_of(input).shape]
    return _full(size, fill_value, dtype or _dtype(input), as_tensor(input).traced_view.form)


def _constant(value: float) -> Callable[..., Tensor]:
    def make_it(*sizes: Any, size: Any = None, dtype: Any = None) -> Tensor:
        terms = sizes_in(sizes if size is None else [size])
        return _full([Number(each, int) for each in terms], value, dtype)

    return make_it


def _new(make_it: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def call(input: Any, *arguments: Any, dtype: Any = None, **keywords: Any) -> Tensor:
        return make_it(*arguments, dtype=dtype or _dtype(input), **keywords)

    return call


def _eye(n: Any, dtype: Any = None) -> Tensor:
    size = as_number(n).term
    term, axes = (ONE, ()) if size is ONE else (make("identity", size), (0, 1))
    return _copy(tensor(Array(term, (size, size), axes)), dtype)


def _copy(data: Any, dtype: Any = None) -> Tensor:
    dtype = _PYTHON_TYPES.get(dtype, dtype) or _dtype(data)
    if dtype.is_complex:
        raise Unreadable("it computes with complex numbers")
    return cast(as_tensor(data), dtype)


def _to(input: Any, *targets: Any, dtype: Any = None, copy: bool = False) -> Any:
    """The tensor itself if it has that type already, as in PyTorch."""
    for target in targets:
        if isinstance(target, torch.Tensor):
            dtype = _dtype(target)
        elif isinstance(target, torch.dtype | type):
            dtype = target
    is_kept = isinstance(input, torch.Tensor) and dtype in (None, _dtype(input))
    return input if is_kept and not copy else _copy(input, dtype)


def _alias(input: Any) -> Any:
    return on_cell(input.traced_cell, input.traced_view) if isinstance(input, Tensor) else input


def _plain(input: Any) -> Tensor:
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
    shape = shape_of(_plain(input))
    over = _axes(input, dim)
    return _reshape(input, [x for k, x in enumerate(shape) if k not in over or x.term is not ONE])


def _unsqueeze(input: Any, dim: int) -> Tensor:
    shape = list(shape_of(_plain(input)))
    shape.insert(range(len(shape) + 1)[dim], 1)
    return _reshape(input, shape)


def _permute(input: Any, *dims: Any) -> Tensor:
    order = _axes(input, dims[0] if isinstance(dims[0], list | tuple) else dims)
    return moved(_plain(input), "transposed", order, sorted(order, key=order.__getitem__))


def _transpose(input: Any, dim0: int = 0, dim1: int = -1) -> Tensor:
    order = list(range(len(array_of(input).shape)))
    if order:
        order[dim0], order[dim1] = order[dim1], order[dim0]
    return _permute(input, order)


def _expand(input: Any, *sizes: Any) -> Tensor:
    wanted, before = sizes_in(sizes), array_of(input).shape
    padded = (ONE,) * (len(wanted) - len(before)) + before
    shape = [y if x is scalars.MINUS_ONE else x for x, y in zip(wanted, padded, strict=True)]
    return moved(_plain(input), "broadcast", shape, None)


def _is_mask(index: Any) -> bool:
    return isinstance(index, Tensor) and index.traced_cell.dtype == torch.bool


def _get(input: Any, index: Any) -> Tensor:
    if _is_mask(index):
        if array_of(_plain(index)).shape != array_of(_plain(input)).shape:
            raise Unreadable("it indexes with a mask of another shape")
        return tensor(array_of(input), _dtype(input), array_of(index))
    left, shape = list(shape_of(_plain(input))), []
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
    array = array_of(cast(ENTRYWISE["copy"](part, as_tensor(value)), _dtype(input)))
    if _is_mask(index):
        write(input, array_of(where(index, tensor(array), input)))
    elif isinstance(input, Tensor):
        write(part, array)
    else:
        write(input, array)


def _axes(input: Any, dim: Any) -> list[int]:
    axes = range(len(array_of(input).shape))
    if dim is None or not axes or (isinstance(dim, list | tuple) and not dim):
        return list(axes)
    return [axes[each] for each in (dim if isinstance(dim, list | tuple) else [dim])]


def _sum(input: Any, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Tensor:
    form = as_tensor(input).traced_view.form
    if isinstance(form, Array):
        input = where(tensor(form), tensor(array_of(input)), 0)
    array = array_of(input).summed(_axes(input, None if form else dim), keepdim and not form)
    kind = _dtype(input) if _dtype(input).is_floating_point else torch.int64
    return _copy(tensor(array.reshaped([ONE]) if form and keepdim else array, kind), dtype)


def _count(input: Any, dim: Any) -> Any:
    if as_tensor(input).traced_view.form:
        return shape_of(input).numel()
    return Number(array_of(input).count(_axes(input, dim)), int)


def _mean(input: Any, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Tensor:
    return _divide(_sum(input, dim, keepdim, dtype), _count(input, dim))


def _variance(
    input: Any, dim: Any = None, unbiased: bool = True, keepdim: bool = False, **named: Any
) -> Tensor:
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    centred = ENTRYWISE["sub"](input, _mean(input, dim, keepdim=True))
    count = _count(input, dim) - named.pop("correction", int(unbiased))
    return _divide(_sum(_power(centred, 2), dim, keepdim, **named), count)


def _norm(
    input: Any, p: Any = 2, dim: Any = None, keepdim: bool = False, dtype: Any = None
) -> Tensor:
    if is_infinite(p) and p > 0:
        return _largest(ENTRYWISE["abs"](input), dim, keepdim)
    if is_infinite(p) or (isinstance(p, str) and p != "fro"):
        raise Unreadable(f"the norm of order {p} has no reading")
    order = as_number(2 if p is None or isinstance(p, str) else p)
    if order.term.operator != "number" or order.term.data <= 0:
        raise Unreadable("the order of a norm must be a positive number")
    total = _sum(_power(ENTRYWISE["abs"](input), order), dim, keepdim, dtype)
    return _power(total, Number(scalars.power(order.term, scalars.MINUS_ONE)))


def _linalg_norm(input: Any, ord: Any = None, dim: Any = None, keepdim: bool = False) -> Tensor:
    is_of_matrix = len(shape_of(input) if dim is None else _axes(input, dim)) == 2
    if is_of_matrix and ord is not None and not isinstance(ord, str):
        raise Unreadable(f"the matrix norm of order {ord} has no reading")
    return _norm(input, ord, dim, keepdim)


def _any(input: Any, dim: Any = None, keepdim: bool = False) -> Tensor:
    return ENTRYWISE["gt"](_sum(_copy(input, torch.bool), dim, keepdim), 0)


def _all(input: Any, dim: Any = None, keepdim: bool = False) -> Tensor:
    opposite = ENTRYWISE["logical_not"]
    return opposite(_any(opposite(input), dim, keepdim))


def _largest(input: Any, dim: Any = None, keepdim: bool = False) -> Tensor:
    over, array = _axes(input, dim), array_of(_plain(input))
    shape = [ONE if axis in over else size for axis, size in enumerate(array.shape)]
    if set(over).isdisjoint(array.axes):
        array = Array(array.term, tuple(shape), array.axes)
    else:
        array = Array(operations.largest(array.term), tuple(shape))
    kept = [size for axis, size in enumerate(shape) if keepdim or axis not in over]
    return tensor(array.reshaped(kept), _dtype(input))


def _smallest(input: Any, dim: Any = None, keepdim: bool = False) -> Tensor:
    return ENTRYWISE["neg"](_largest(ENTRYWISE["neg"](input), dim, keepdim))


def _extreme(name: str, of_all: Callable[[Any], Tensor]) -> Callable[..., Tensor]:
    def call(input: Any, other: Any = None, **keywords: Any) -> Tensor:
        if keywords or isinstance(other, int):
            raise Unreadable(f"it asks where the {name} is. Write amax or amin")
        return of_all(input) if other is None else ENTRYWISE[name](input, other)

    return call


def _normalize(input: Any, p: Any = 2, dim: Any = 1, eps: Any = 1e-12) -> Tensor:
    return _divide(input, ENTRYWISE["clamp"](_norm(input, p, dim, keepdim=True), eps))


def _dot(input: Any, other: Any) -> Tensor:
    return _sum(_multiply(input, other))


def _matmul(input: Any, other: Any) -> Tensor:
    if len(shape_of(input)) == len(shape_of(other)) == 1:
        return _dot(input, other)
    left, right = array_of(_plain(input)), array_of(_plain(other))
    if not {len(left.shape), len(right.shape)} <= {1, 2}:
        raise Unreadable("it multiplies batches of matrices")
    return tensor(arrays.contracted(left, right, len(left.shape) - 1, 0), _dtype(input))


def _outer(input: Any, vec2: Any) -> Tensor:
    return _matmul(_unsqueeze(input, 1), _unsqueeze(vec2, 0))


def _adding(product: Callable[[Any, Any], Tensor]) -> Callable[..., Tensor]:
    def call(input: Any, mat1: Any, mat2: Any, *, beta: Any = 1, alpha: Any = 1) -> Tensor:
        return _add(_multiply(beta, input), product(mat1, mat2), alpha=alpha)

    return call


def _square_matrix(input: Any) -> Array:
    array = array_of(_plain(input))
    if len(array.shape) != 2 or array.shape[0] is not array.shape[1]:
        raise Unreadable("a square matrix is needed")
    return array


def _inverse(input: Any) -> Tensor:
    array = _square_matrix(input)
    if not array.whole.shape:
        return ENTRYWISE["reciprocal"](input)
    return tensor(Array(make("inverse", array.whole), array.shape, (0, 1)), _dtype(input))


def _trace(input: Any) -> Tensor:
    term = _square_matrix(input).whole
    return tensor(Array(make("trace", term) if term.shape else term), _dtype(input))


def _stack(tensors: Sequence[Any], dim: int = 0) -> Tensor:
    """Code joins what it finds for each parameter, and here there is one."""
    return _unsqueeze(_cat(tensors), dim)


def _cat(tensors: Sequence[Any], dim: int = 0) -> Tensor:
    if len(tensors) != 1:
        raise Unreadable("it joins several tensors into one")
    return _copy(tensors[0])


def _size(input: Any, dim: int | None = None) -> Any:
    return shape_of(input) if dim is None else shape_of(input)[dim]


def _item(input: Any) -> Any:
    value = as_tensor(input).as_number()
    return bool(value) if _dtype(input) == torch.bool else value


def _contiguous(input: Any) -> Any:
    is_turned = any(move[0] != "reshaped" for move in as_tensor(input).traced_view.moves)
    return _copy(input) if is_turned else input


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **ENTRYWISE,
    **{name: partial(_to, dtype=dtype) for name, dtype in _TYPES.items()},
    **{"full": _full, "zeros": _constant(0.0), "ones": _constant(1.0), "eye": _eye},
    **{"new_zeros": _new(_constant(0.0)), "new_ones": _new(_constant(1.0))},
    **{"new_full": _new(_full), "new_tensor": _new(_copy), "full_like": _full_like},
    **{"zeros_like": partial(_full_like, fill_value=0)},
    **{"ones_like": partial(_full_like, fill_value=1)},
    **{"tensor": _copy, "clone": _copy, "as_tensor": _to, "to": _to, "type_as": _to, "cpu": _to},
    **{"detach": _alias, "contiguous": _contiguous, "item": _item},
    **{"reshape": _reshape, "view": _reshape, "flatten": _flatten, "ravel": _flatten},
    **{"squeeze": _squeeze, "unsqueeze": _unsqueeze, "expand": _expand, "permute": _permute},
    **{"transpose": _transpose, "t": _transpose, "__getitem__": _get, "__setitem__": _set},
    **{"sum": _sum, "mean": _mean, "var": _variance, "norm": _norm, "linalg_norm": _linalg_norm},
    **{"any": _any, "all": _all, "amax": _largest, "amin": _smallest, "normalize": _normalize},
    **{"max": _extreme("maximum", _largest), "min": _extreme("minimum", _smallest)},
    **{"empty_like": partial(_full_like, fill_value=Number(make("undefined")))},
    **{"dot": _dot, "matmul": _matmul, "outer": _outer, "trace": _trace, "inverse": _inverse},
    **{"addmm": _adding(_matmul), "addmv": _adding(_matmul), "addr": _adding(_outer)},
    **{"stack": _stack, "cat": _cat, "size": _size},
    "std": lambda *arguments, **keywords: ENTRYWISE["sqrt"](_variance(*arguments, **keywords)),
    "linalg_vector_norm": lambda x, ord=2, *rest, **named: _norm(x, ord, *rest, **named),
    "linalg_solve": lambda A, B: _matmul(_inverse(A), B),
    "view_as": lambda input, other: _reshape(input, shape_of(other)),
    "expand_as": lambda input, other: _expand(input, shape_of(other)),
    "type": lambda input, dtype: _to(input, dtype=dtype),
    "numel": lambda input: shape_of(input).numel(),
    "dim": lambda input: 1 if as_tensor(input).traced_view.form else len(array_of(input).shape),
    "is_complex": lambda input: False,
    "is_floating_point": lambda input: _dtype(input).is_floating_point,
    "requires_grad_": lambda input, mode=True: input,
    "share_memory_": lambda input: input,
}
SYNONYMS = {
    **{"subtract": "sub", "multiply": "mul", "divide": "div", "true_divide": "div", "sgn": "sign"},
    **{"negative": "neg", "absolute": "abs", "clip": "clamp", "arctan": "atan", "mm": "matmul"},
    **{"greater": "gt", "greater_equal": "ge", "less": "lt", "less_equal": "le", "mv": "matmul"},
    **{"not_equal": "ne", "ger": "outer", "linalg_inv": "inverse", "reshape_as": "view_as"},
    **{"nelement": "numel", "ndimension": "dim", "vdot": "dot"},
}
