"""What each of JAX's primitives computes, for those that do not hold a jaxpr of their own."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...symbolic.kernel.terms import HALF, ONE, ZERO, Term, make, number
from .. import arrays, operations, scalars
from ..arrays import Array
from ..errors import RANDOMNESS, Unreadable
from ..floats import exact
from ..operations import add, compare, divide, function, multiply, power, subtract, where
from ..scalars import MINUS_ONE, TWO
from . import values
from .values import Flat, Table, Value, cells_of, from_cells, plain, shape_of

TESTS_FOR_NAN = "it tests for NaN or infinity, which real arithmetic does not have"
_FUNCTIONS = (
    *("abs", "sign", "max", "min", "floor", "exp", "log", "sin", "cos", "tan", "tanh", "sinh"),
    *("cosh", "asin", "acos", "atan", "asinh", "acosh", "atanh", "erf", "erfc"),
)
_IDENTITIES = (
    *("copy", "copy_p", "stop_gradient", "real", "conj", "device_put", "name", "reshard"),
    *("sharding_constraint", "optimization_barrier"),
)


def _truncated(value: Term) -> Term:
    return where(compare(">=", value, ZERO), function("floor", value), function("ceiling", value))


def _is_finite(value: Term) -> Term:
    if scalars.is_partial(value):
        raise Unreadable(TESTS_FOR_NAN)
    return ONE


def select(index: Term, *cases: Term) -> Term:
    """The case with this number, from 0."""
    result = cases[0]
    for place, case in enumerate(cases[1:], start=1):
        taken = index if len(cases) == 2 else compare("==", index, number(place))
        result = where(taken, case, result)
    return result


_ENTRYWISE: dict[str, Callable[..., Term]] = {
    **{name: partial(function, name) for name in _FUNCTIONS},
    **{name: partial(compare, relation) for name, relation in scalars.RELATIONS.items()},
    **{"add": add, "add_any": add, "sub": subtract, "mul": multiply, "div": divide, "pow": power},
    **{"ceil": partial(function, "ceiling"), "logistic": partial(function, "sigmoid")},
    **{"is_finite": _is_finite, "select_n": select, "neg": partial(multiply, MINUS_ONE)},
    "ne": lambda x, y: subtract(ONE, _is_finite(x)) if x is y else compare("!=", x, y),
    "eq": lambda x, y: _is_finite(x) if x is y else compare("==", x, y),
    "sqrt": lambda x: power(x, HALF),
    "rsqrt": lambda x: power(x, -HALF),
    "cbrt": lambda x: multiply(function("sign", x), power(function("abs", x), exact("1/3"))),
    "square": lambda x: power(x, TWO),
    "exp2": lambda x: power(TWO, x),
    "expm1": lambda x: subtract(function("exp", x), ONE),
    "log1p": lambda x: function("log", add(x, ONE)),
    "clamp": lambda low, x, high: function("min", function("max", x, low), high),
    "rem": lambda x, y: subtract(x, multiply(y, _truncated(divide(x, y)))),
}
_ON_TRUTHS: dict[str, Callable[..., Term]] = {
    "and": partial(operations.entrywise, scalars.both),
    "or": partial(operations.entrywise, scalars.either),
    "not": partial(operations.entrywise, scalars.opposite),
    "xor": partial(compare, "!="),
}


def _kind(variable: Any) -> str:
    return str(variable.aval.dtype.kind)


def _entrywise_operation(equation: Any) -> Callable[..., Term] | None:
    name = equation.primitive.name
    if name == "integer_pow":
        return lambda x: power(x, number(equation.params["y"]))
    if name == "convert_element_type":
        change = _kind(equation.invars[0]), _kind(equation.outvars[0])
        if change[1] == "b" != change[0]:
            return lambda x: compare("!=", x, ZERO)
        return _truncated if change == ("f", "i") else lambda x: x
    if name == "div" and _kind(equation.outvars[0]) == "i":
        return lambda x, y: _truncated(divide(x, y))
    if name in _ON_TRUTHS and _kind(equation.outvars[0]) == "b":
        return _ON_TRUTHS[name]
    return _ENTRYWISE.get(name)


def results(equation: Any, operands: list[Value]) -> list[Value]:
    name = equation.primitive.name
    is_one_piece = name in ("split", "concatenate") and len(operands) == len(equation.outvars) == 1
    if name in _IDENTITIES or is_one_piece:
        return operands
    if operation := _entrywise_operation(equation):
        return [values.entrywise(operation, *operands)]
    if name in _ON_ARRAYS:
        return [_ON_ARRAYS[name](equation.params, shape_of(equation.outvars[0].aval), *operands)]
    if name in _ON_CELLS:
        return [from_cells(x) for x in _ON_CELLS[name](equation.params, *map(cells_of, operands))]
    if name.startswith(("random_", "threefry", "rng_")):
        raise Unreadable(RANDOMNESS)
    if name in _ON_TRUTHS or name.startswith("shift_"):
        raise Unreadable("it works on an integer's bits. For a power, write the base as a float")
    raise Unreadable("it has no counterpart in covarify's terms")


Shape = tuple[Term, ...]


def _broadcast(options: Any, shape: Shape, value: Value, *sizes: Value) -> Value:
    places = options["broadcast_dimensions"]
    if isinstance(value, Table) and (fixed := values.fixed_shape(shape)):
        own = dict(zip(places, value.cells.shape, strict=True))
        padded = value.cells.reshape([own.get(axis, 1) for axis in range(len(fixed))])
        return from_cells(np.broadcast_to(padded, fixed))
    if isinstance(value, Flat) and sum(size is not ONE for size in shape) == 1:
        return value
    return plain(value).placed(shape, places)


def _transposed(value: Value, order: Any) -> Value:
    if isinstance(value, Table):
        return from_cells(value.cells.transpose(order))
    return value if isinstance(value, Flat) else value.transposed(order)


def _reshape(options: Any, shape: Shape, value: Value) -> Value:
    order = options.get("dimensions")
    return values.reshaped(value if order is None else _transposed(value, order), shape)


def _dot(options: Any, shape: Shape, left: Value, right: Value) -> Value:
    (over, other), batches = options["dimension_numbers"]
    if isinstance(left, Flat) or isinstance(right, Flat):
        if any(size is not ONE for size in shape):
            raise Unreadable("it is applied to a flattened matrix")
        product = arrays.entrywise(multiply, *values.unflattened([left, right]))
        return product.summed((0, 1)).reshaped(shape)
    if (isinstance(left, Table) or isinstance(right, Table)) and not batches[0]:
        return from_cells(np.tensordot(cells_of(left), cells_of(right), (over, other)))
    left, right = plain(left), plain(right)
    if len(over) == 1 and all(left.shape[axis] is ONE for axis in batches[0]):
        return arrays.contracted(left, right, over[0], other[0]).reshaped(shape)
    # Both operands go on the result's axes, and then on those that are summed over.
    whole = (*shape, *(left.shape[axis] for axis in over))
    free, sides = iter(range(len(batches[0]), len(shape))), []
    for side, batch, gone in zip((left, right), batches, (over, other), strict=True):
        places = {axis: k for k, axis in enumerate(batch)}
        places |= {axis: len(shape) + k for k, axis in enumerate(gone)}
        order = [places[k] if k in places else next(free) for k in range(len(side.shape))]
        sides.append(side.placed(whole, order))
    return arrays.entrywise(multiply, *sides).summed(range(len(shape), len(whole)))


def _any(options: Any, shape: Shape, value: Value) -> Value:
    if isinstance(value, Array) and set(options["axes"]).isdisjoint(value.axes):
        return _without(value, options["axes"])
    count = values.summed(value, options["axes"], shape)
    return values.entrywise(lambda x: compare(">", x, ZERO), count)


def _all(options: Any, shape: Shape, value: Value) -> Value:
    failing = _any(options, shape, values.entrywise(_ON_TRUTHS["not"], value))
    return values.entrywise(_ON_TRUTHS["not"], failing)


def _without(array: Array, axes: Any) -> Array:
    """One slice along axes on which the array is constant."""
    shape = tuple(ONE if axis in axes else size for axis, size in enumerate(array.shape))
    return Array(array.term, shape, array.axes).summed(axes)


def _largest(options: Any, shape: Shape, value: Value) -> Value:
    if isinstance(value, Table):
        return values.reduced(partial(function, "max"), value, options["axes"])
    array = plain(value)
    if set(options["axes"]).isdisjoint(array.axes):
        return _without(array, options["axes"])
    return Array(operations.largest(array.term), shape)


def _smallest(options: Any, shape: Shape, value: Value) -> Value:
    negated = partial(values.entrywise, _ENTRYWISE["neg"])
    return negated(_largest(options, shape, negated(value)))


def _iota(options: Any, shape: Shape) -> Value:
    axis = options["dimension"]
    if fixed := values.fixed_shape(shape):
        return from_cells(np.frompyfunc(number, 1, 1)(np.indices(fixed)[axis].astype(object)))
    if shape[axis] is ONE:
        return Array(ZERO, shape)
    row, column = operations.ROW, operations.COLUMN
    return Array(make("tabulate", row, row, column, shape[axis], ONE), shape, (axis,))


def _slice(options: Any, shape: Shape, value: Value) -> Value:
    if isinstance(value, Array) and value.shape == shape:
        return value
    strides = options["strides"] or [None] * len(shape)
    cells = cells_of(value)
    return from_cells(
        cells[tuple(map(slice, options["start_indices"], options["limit_indices"], strides))]
    )


def _dynamic_slice(options: Any, shape: Shape, value: Value, *starts: Value) -> Value:
    """JAX moves a start that is out of range to the nearest that is not."""
    cells = cells_of(value)
    for axis, (start, length) in enumerate(zip(starts, options["slice_sizes"], strict=True)):
        index = plain(start).term
        windows = [
            cells.take(range(k, k + length), axis) for k in range(cells.shape[axis] - length + 1)
        ]
        cells = windows[0]
        for place, window in enumerate(windows[1:], start=1):
            reaches = compare(">=", index, number(place))
            cells = np.frompyfunc(partial(where, reaches), 2, 1)(window, cells)
    return from_cells(cells)


def _product(options: Any, shape: Shape, value: Value) -> Value:
    return values.reduced(multiply, Table(cells_of(value)), options["axes"])


_ON_ARRAYS: dict[str, Callable[..., Value]] = {
    **{"broadcast_in_dim": _broadcast, "reshape": _reshape, "dot_general": _dot, "iota": _iota},
    **{"reduce_or": _any, "reduce_and": _all, "reduce_max": _largest, "reduce_min": _smallest},
    **{"slice": _slice, "dynamic_slice": _dynamic_slice, "reduce_prod": _product},
    "squeeze": lambda options, shape, value: values.reshaped(value, shape),
    "transpose": lambda options, shape, value: _transposed(value, options["permutation"]),
    "reduce_sum": lambda options, shape, value: values.summed(value, options["axes"], shape),
    "dim_as_value": lambda options, shape: Array(values.size_term(options["dim"])),
}


def _split(options: Any, cells: Any) -> Any:
    return np.split(cells, np.cumsum(options["sizes"])[:-1], options["axis"])


def _running(operation: Callable[[Term, Term], Term], options: Any, cells: Any) -> Any:
    flip = partial(np.flip, axis=options["axis"] if options["reverse"] else ())
    return [flip(np.frompyfunc(operation, 2, 1).accumulate(flip(cells), options["axis"]))]


_ON_CELLS: dict[str, Callable[..., Any]] = {"split": _split}
_ON_CELLS["concatenate"] = lambda options, *parts: [np.concatenate(parts, options["dimension"])]
_ON_CELLS["stack"] = lambda options, *parts: [np.stack(parts, options["axis"])]
_ON_CELLS["unstack"] = lambda options, cells: list(np.moveaxis(cells, options["axis"], 0))
_ON_CELLS["cumsum"] = partial(_running, scalars.add)
_ON_CELLS["cumprod"] = partial(_running, scalars.multiply)
_ON_CELLS["rev"] = lambda options, cells: [np.flip(cells, options["dimensions"])]
