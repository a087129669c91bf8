"""PyTorch's functions that make a tensor, or change its type."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from ...symbolic.kernel.terms import ONE, make
from ..arrays import Array
from ..errors import Unreadable
from .entrywise import cast
from .tensors import Tensor, array_of, as_tensor, dtype_of, sizes_in, tensor
from .traced_numbers import Number, as_number

_PYTHON_TYPES = {float: torch.float64, int: torch.int64, bool: torch.bool}


_TYPES = {
    **{"float": torch.float32, "double": torch.float64, "half": torch.float16},
    **{"bfloat16": torch.bfloat16, "long": torch.int64, "int": torch.int32, "bool": torch.bool},
}


def _full(size: Any, fill_value: Any, dtype: Any = None, form: Any = None) -> Tensor:
    value = as_tensor(fill_value)
    array = Array(value.as_number().term, sizes_in([size]))
    return copied(tensor(array, dtype_of(value), form), dtype)


def _full_like(input: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    size = [Number(each, int) for each in array_of(input).shape]
    return _full(size, fill_value, dtype or dtype_of(input), as_tensor(input).traced_view.form)


def _constant(value: float) -> Callable[..., Tensor]:
    def make_it(*sizes: Any, size: Any = None, dtype: Any = None) -> Tensor:
        terms = sizes_in(sizes if size is None else [size])
        return _full([Number(each, int) for each in terms], value, dtype)

    return make_it


def _new(make_it: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def call(input: Any, *arguments: Any, dtype: Any = None, **keywords: Any) -> Tensor:
        return make_it(*arguments, dtype=dtype or dtype_of(input), **keywords)

    return call


def _eye(n: Any, dtype: Any = None) -> Tensor:
    size = as_number(n).term
    term, axes = (ONE, ()) if size is ONE else (make("identity", size), (0, 1))
    return copied(tensor(Array(term, (size, size), axes)), dtype)


def copied(data: Any, dtype: Any = None) -> Tensor:
    dtype = _PYTHON_TYPES.get(dtype, dtype) or dtype_of(data)
    if dtype.is_complex:
        raise Unreadable("it computes with complex numbers")
    return cast(as_tensor(data), dtype)


def _to(input: Any, *targets: Any, dtype: Any = None, copy: bool = False) -> Any:
    """The tensor itself if it has that type already, as in PyTorch."""
    for target in targets:
        if isinstance(target, torch.Tensor):
            dtype = dtype_of(target)
        elif isinstance(target, torch.dtype | type):
            dtype = target
    is_kept = isinstance(input, torch.Tensor) and dtype in (None, dtype_of(input))
    return input if is_kept and not copy else copied(input, dtype)


COPIES: dict[str, Callable[..., Any]] = {
    **{name: partial(_to, dtype=dtype) for name, dtype in _TYPES.items()},
    **{"full": _full, "zeros": _constant(0.0), "ones": _constant(1.0), "eye": _eye},
    **{"new_zeros": _new(_constant(0.0)), "new_ones": _new(_constant(1.0))},
    **{"new_full": _new(_full), "new_tensor": _new(copied), "full_like": _full_like},
    **{"tensor": copied, "clone": copied, "as_tensor": _to, "to": _to, "type_as": _to, "cpu": _to},
    "zeros_like": partial(_full_like, fill_value=0),
    "ones_like": partial(_full_like, fill_value=1),
    "empty_like": partial(_full_like, fill_value=Number(make("undefined"))),
    "type": lambda input, dtype: _to(input, dtype=dtype),
}
