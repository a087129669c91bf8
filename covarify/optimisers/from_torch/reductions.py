"""PyTorch's sums, means, norms and extremes."""

from collections.abc import Callable
from typing import Any

import torch

from ...symbolic.kernel.terms import ONE
from .. import operations, scalars
from ..arrays import Array
from ..errors import Unreadable
from .copies import copied
from .entrywise import ENTRYWISE, where
from .tensors import Tensor, array_of, as_tensor, axes_of, dtype_of, shape_of, tensor
from .traced_numbers import Number, as_number, is_infinite
from .views import in_order

_divide, _power = ENTRYWISE["div"], ENTRYWISE["pow"]


def summed(input: Any, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Tensor:
    form = as_tensor(input).traced_view.form
    if isinstance(form, Array):
        input = where(tensor(form), tensor(array_of(input)), 0)
    array = array_of(input).summed(axes_of(input, None if form else dim), keepdim and not form)
    kind = dtype_of(input) if dtype_of(input).is_floating_point else torch.int64
    return copied(tensor(array.reshaped([ONE]) if form and keepdim else array, kind), dtype)


def _count(input: Any, dim: Any) -> Any:
    if as_tensor(input).traced_view.form:
        return shape_of(input).numel()
    return Number(array_of(input).count(axes_of(input, dim)), int)


def _mean(input: Any, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Tensor:
    return _divide(summed(input, dim, keepdim, dtype), _count(input, dim))


def _variance(
    input: Any, dim: Any = None, unbiased: bool = True, keepdim: bool = False, **named: Any
) -> Tensor:
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    centred = ENTRYWISE["sub"](input, _mean(input, dim, keepdim=True))
    count = _count(input, dim) - named.pop("correction", int(unbiased))
    return _divide(summed(_power(centred, 2), dim, keepdim, **named), count)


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
    total = summed(_power(ENTRYWISE["abs"](input), order), dim, keepdim, dtype)
    return _power(total, Number(scalars.power(order.term, scalars.MINUS_ONE)))


def _linalg_norm(input: Any, ord: Any = None, dim: Any = None, keepdim: bool = False) -> Tensor:
    is_of_matrix = len(shape_of(input) if dim is None else axes_of(input, dim)) == 2
    if is_of_matrix and ord is not None and not isinstance(ord, str):
        raise Unreadable(f"the matrix norm of order {ord} has no reading")
    return _norm(input, ord, dim, keepdim)


def _any(input: Any, dim: Any = None, keepdim: bool = False) -> Tensor:
    return ENTRYWISE["gt"](summed(copied(input, torch.bool), dim, keepdim), 0)


def _all(input: Any, dim: Any = None, keepdim: bool = False) -> Tensor:
    opposite = ENTRYWISE["logical_not"]
    return opposite(_any(opposite(input), dim, keepdim))


def _largest(input: Any, dim: Any = None, keepdim: bool = False) -> Tensor:
    over, array = axes_of(input, dim), array_of(in_order(input))
    shape = [ONE if axis in over else size for axis, size in enumerate(array.shape)]
    if set(over).isdisjoint(array.axes):
        array = Array(array.term, tuple(shape), array.axes)
    else:
        array = Array(operations.largest(array.term), tuple(shape))
    kept = [size for axis, size in enumerate(shape) if keepdim or axis not in over]
    return tensor(array.reshaped(kept), dtype_of(input))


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


REDUCTIONS: dict[str, Callable[..., Any]] = {
    **{"sum": summed, "mean": _mean, "var": _variance, "norm": _norm, "linalg_norm": _linalg_norm},
    **{"any": _any, "all": _all, "amax": _largest, "amin": _smallest, "normalize": _normalize},
    **{"max": _extreme("maximum", _largest), "min": _extreme("minimum", _smallest)},
    "std": lambda *arguments, **keywords: ENTRYWISE["sqrt"](_variance(*arguments, **keywords)),
    "linalg_vector_norm": lambda x, ord=2, *rest, **named: _norm(x, ord, *rest, **named),
}
