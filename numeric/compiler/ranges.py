"""Binders on whole arrays: the body runs once, with a new batch axis for each bound variable."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...symbolic.kernel.terms import Term, make
from ..arrays import Array
from ..scopes import closed_parts, names_of
from ..structure import count_of

Body = Callable[..., Array]
LOWEST = -(10**300)
_LARGEST = ("#largest", (0,), "real")
_MOST_AT_ONCE = 2**18  # Numbers in one stretch of a range.
_MOST_TERMS = 10**9


def largest(body: Term, index: Term, low: Term, high: Term) -> Term:
    """The maximum over a range. The kernel has no such binder, so it is a sum with a mark."""
    return make("sum", make("unknown", body, data=_LARGEST), index, low, high)


def operands_of(binder: Term) -> list[Term]:
    """Its limits, sizes or matrix, then what its body needs from outside."""
    return [*binder.arguments[1 + len(names_of(binder)) :], *_parts(binder)]


def _is_largest(binder: Term) -> bool:
    return binder.arguments[0].operator == "unknown" and binder.arguments[0].data == _LARGEST


def _unmarked(binder: Term) -> Term:
    body, *rest = binder.arguments
    return make("sum", *body.arguments, *rest) if _is_largest(binder) else binder


def _parts(binder: Term) -> list[Term]:
    return closed_parts(_unmarked(binder))


def operation(binder: Term, compiled: Callable[[Sequence[Term], Term], Body]) -> Body:
    """The binder as a function of its operands. `compiled` takes inputs and an output."""
    parts, body = _parts(binder), _unmarked(binder).arguments[0]
    function = compiled([*names_of(binder), *parts], body)
    is_table = binder.operator in ("map", "tabulate")
    new_axes = [None] * (2 if is_table else 1)

    def at(names: Sequence[Array], values: Sequence[Array]) -> Array:
        spread = (
            value[(..., *new_axes, *_whole(part))] if np.ndim(value) else value
            for part, value in zip(parts, values, strict=True)
        )
        return function(*names, *spread)

    if is_table:
        return partial(_map if binder.operator == "map" else _tabulate, at)
    if binder.sort == "f":
        return partial(_reduce, np.logical_and, True, 0, at)
    if binder.operator == "product":
        return partial(_reduce, np.multiply, 1.0, 0, at)
    how = (np.maximum, float(LOWEST)) if _is_largest(binder) else (np.add, 0.0)
    return partial(_reduce, *how, len(_whole(body)), at)


def _whole(term: Term) -> list[slice]:
    return [slice(None)] * (2 if term.shape else 0)


def _filled(values: Array, shape: tuple[int, ...]) -> Array:
    return np.broadcast_to(values, np.broadcast_shapes(np.shape(values), shape))


def _map(at: Body, matrices: Array, *values: Array) -> Array:
    result = at([matrices], values)
    return result if np.shape(result) == matrices.shape else _filled(result, matrices.shape)


def _tabulate(at: Body, rows: Array, columns: Array, *values: Array) -> Array:
    shape = count_of(rows), count_of(columns)
    return _filled(at(np.indices(shape, np.float64, sparse=True), values), shape)


def _reduce(
    combine: Any, empty: Any, axes: int, at: Body, low: Array, high: Array, *values: Array
) -> Array:
    """Limits may differ across the batch. `axes` is 2 for a matrix, and else 0."""
    whole = np.isfinite(high - low) & (low == np.floor(low)) & (high == np.floor(high))
    counts, last = np.where(whole, high - low + 1, 0), (..., *[None] * axes)
    most = int(counts.max(initial=1))  # An empty sum still needs its shape.
    if most > _MOST_TERMS:
        raise ValueError(f"a range has over {_MOST_TERMS:,} terms")
    result = np.where(whole, empty, False if empty is True else np.nan)[last]
    done, step = 0, 1
    while done < most:
        offsets = np.arange(done, min(done + step, most), dtype=np.float64)
        terms = at([np.asarray(low)[..., None] + offsets], values)
        terms = np.where((offsets < counts[..., None])[last], terms, empty)
        result = combine(result, combine.reduce(terms, axis=-1 - axes))
        done, step = done + step, max(1, _MOST_AT_ONCE // max(1, result.size))
    return result
