"""PyTorch's functions that act entry by entry, with its own names for their arguments."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import torch

from ...symbolic.kernel.terms import HALF, ONE, ZERO, Term
from ...symbolic.kernel.variables import free_variables
from .. import arrays, operations, scalars
from ..arrays import Array
from ..errors import Unreadable
from ..operations import add, divide, floor_divide, function, multiply, power, remainder, subtract
from ..scalars import MINUS_ONE
from .tensors import Tensor, array_of, as_tensor, dtype_of, tensor
from .traced_numbers import REAL_FUNCTIONS, is_infinite, require_finite, truncated


def entrywise(operation: Callable[..., Term], *inputs: Any, least: Any = torch.bool) -> Tensor:
    """The result's type is that of the inputs, or `least` if that is of a wider kind."""
    tensors = [as_tensor(each) for each in inputs]
    ranked = [each for each in tensors if array_of(each).shape]
    forms = {each.traced_view.form for each in ranked if set(array_of(each).shape) != {ONE}}
    if len(forms) > 1:
        raise Unreadable("it mixes a flattened or masked tensor with one of another form")
    dtype = reduce(torch.promote_types, (x.traced_cell.dtype for x in ranked or tensors))
    for other in (*(each.traced_cell.dtype for each in tensors), least):
        if not dtype.is_floating_point:
            dtype = torch.promote_types(dtype, other)
    array = arrays.entrywise(operation, *map(array_of, tensors))
    return cast(tensor(array, torch.float64, next(iter(forms), None)), dtype, dtype != torch.bool)


def cast(source: Tensor, dtype: Any, fits: bool = False) -> Tensor:
    """A copy. Floats are not rounded. With `fits`, the values are known to be of that type."""
    if dtype in (torch.uint8, torch.int8, torch.int16):
        raise Unreadable(f"it computes in {dtype}, which soon overflows")
    array, before = array_of(source), source.traced_cell.dtype
    if not fits and dtype == torch.bool and before != torch.bool:
        array = arrays.entrywise(partial(operations.entrywise, _truth), array)
    elif not fits and before.is_floating_point and not dtype.is_floating_point:
        array = arrays.entrywise(truncated, array)
    return tensor(array, dtype, source.traced_view.form)


def _truth(value: Term) -> Term:
    return scalars.indicator(scalars.holds(value))


def _complement(weight: Term) -> Term:
    """1 − weight, which is x if the weight is 1 − x."""
    if weight.operator == "add" and weight.arguments[0] is ONE and not weight.arguments[2:]:
        return multiply(MINUS_ONE, weight.arguments[1])
    return subtract(ONE, weight)


def _real(operation: Callable[..., Term]) -> Callable[..., Tensor]:
    return lambda input, *others: entrywise(operation, input, *others, least=torch.float32)


def _logical(operation: Callable[..., Term]) -> Callable[..., Tensor]:
    def call(input: Any, other: Any = None) -> Tensor:
        inputs = [input] if other is None else [input, other]
        result = entrywise(partial(operations.entrywise, operation), *inputs)
        return cast(result, torch.bool, fits=True)

    return call


def _comparison(relation: str) -> Callable[..., Tensor]:
    def call(input: Any, other: Any) -> Tensor:
        if is_infinite(other):
            require_finite(array_of(input).term)
            input, other = _filled(input, ZERO), 1 if other > 0 else -1
        return _logical(partial(scalars.compare, relation))(input, other)

    return call


def _bitwise(operation: Callable[..., Term]) -> Callable[..., Tensor]:
    def call(*inputs: Any) -> Tensor:
        if any(dtype_of(each) != torch.bool for each in inputs):
            raise Unreadable("it works on the bits of a number")
        return _logical(operation)(*inputs)

    return call


def _filled(input: Any, value: Term) -> Tensor:
    return tensor(Array(value, array_of(input).shape), form=as_tensor(input).traced_view.form)


def _finite(answer: Term) -> Callable[[Any], Tensor]:
    def call(input: Any) -> Tensor:
        term = array_of(input).term
        names = {each.data for each in free_variables(term)}
        if scalars.is_partial(term) or names - {"gradient′", "parameters′", "rows′", "columns′"}:
            raise Unreadable("it asks whether a result is finite. Guard the operation with `where`")
        return cast(_filled(input, answer), torch.bool, fits=True)

    return call


def _add(input: Any, other: Any, older: Any = None, *, alpha: Any = None) -> Tensor:
    """Older code gives the factor first, as in `add_(-lr, gradient)`."""
    if older is not None:
        alpha, other = other, older
    if alpha is None:
        return entrywise(add, input, other)
    return entrywise(lambda x, y, factor: add(x, multiply(factor, y)), input, other, alpha)


def _subtract(input: Any, other: Any, older: Any = None, *, alpha: Any = 1) -> Tensor:
    if older is not None:
        alpha, other = other, older
    return entrywise(lambda x, y, factor: subtract(x, multiply(factor, y)), input, other, alpha)


def _accumulating(operation: Callable[[Term, Term], Term]) -> Callable[..., Tensor]:
    def call(input: Any, tensor1: Any, tensor2: Any, older: Any = None, value: Any = 1) -> Tensor:
        if older is not None:
            value, tensor1, tensor2 = tensor1, tensor2, older
        return _add(input, entrywise(operation, tensor1, tensor2), alpha=value)

    return call


def _divide(input: Any, other: Any, *, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode is None:
        return entrywise(divide, input, other, least=torch.float32)
    rounded = {"floor": floor_divide, "trunc": lambda x, y: truncated(divide(x, y))}
    return entrywise(rounded[rounding_mode], input, other)


def _lerp(input: Any, end: Any, weight: Any) -> Tensor:
    return entrywise(
        lambda x, y, w: add(multiply(_complement(w), x), multiply(w, y)), input, end, weight
    )


def _clamp(input: Any, min: Any = None, max: Any = None) -> Tensor:
    result = entrywise(lambda x: x, input)
    for name, bound, loose in (("max", min, -torch.inf), ("min", max, torch.inf)):
        if bound is not None and not (is_infinite(bound) and bound == loose):
            result = entrywise(partial(function, name), result, bound)
    return result


def _softplus(input: Any, beta: Any = 1, threshold: Any = 20) -> Tensor:
    scaled = entrywise(multiply, beta, input)
    smooth = _divide(entrywise(partial(function, "softplus"), scaled), beta)
    return where(_comparison(">")(scaled, threshold), input, smooth)


def where(condition: Any, input: Any, other: Any) -> Tensor:
    return entrywise(operations.where, condition, input, other)


ENTRYWISE: dict[str, Callable[..., Tensor]] = {
    **{name: _real(operation) for name, operation in REAL_FUNCTIONS.items()},
    **{"add": _add, "sub": _subtract, "div": _divide, "lerp": _lerp, "clamp": _clamp},
    **{"addcmul": _accumulating(multiply), "addcdiv": _accumulating(divide), "where": where},
    **{"gt": _comparison(">"), "ge": _comparison(">="), "eq": _comparison("==")},
    **{"lt": _comparison("<"), "le": _comparison("<="), "ne": _comparison("!=")},
    **{"logical_and": _logical(scalars.both), "bitwise_and": _bitwise(scalars.both)},
    **{"logical_or": _logical(scalars.either), "bitwise_or": _bitwise(scalars.either)},
    **{"logical_not": _logical(scalars.opposite), "bitwise_not": _bitwise(scalars.opposite)},
    **{"isfinite": _finite(ONE), "isnan": _finite(ZERO), "isinf": _finite(ZERO)},
    "mul": lambda input, other: entrywise(multiply, input, other),
    "pow": lambda input, exponent: entrywise(power, input, exponent),
    "floor_divide": lambda input, other: entrywise(floor_divide, input, other),
    "remainder": lambda input, other: entrywise(remainder, input, other),
    "maximum": lambda input, other: entrywise(partial(function, "max"), input, other),
    "minimum": lambda input, other: entrywise(partial(function, "min"), input, other),
    "neg": lambda input: entrywise(partial(multiply, MINUS_ONE), input),
    "abs": lambda input: entrywise(partial(function, "abs"), input),
    "sign": lambda input: entrywise(partial(function, "sign"), input),
    "square": lambda input: entrywise(multiply, input, input),
    "reciprocal": _real(lambda x: power(x, MINUS_ONE)),
    "rsqrt": _real(lambda x: power(power(x, HALF), MINUS_ONE)),
    "sigmoid": _real(partial(function, "sigmoid")),
    "softplus": _softplus,
    "relu": lambda input: _clamp(input, 0),
    "clamp_min": lambda input, min: _clamp(input, min),
    "clamp_max": lambda input, max: _clamp(input, None, max),
    "masked_fill": lambda input, mask, value: where(mask, value, input),
    "copy": lambda input, src, non_blocking=False: entrywise(lambda _, y: y, input, src),
    "fill": lambda input, value: entrywise(lambda _, y: y, input, value),
    "zero": lambda input: _filled(input, ZERO),
}
