"""Numbers and users' arrays as float64, checked against the axes that they must end in."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

Array = Any


def to_float(rational: Any) -> np.float64:
    try:
        return np.float64(int(rational.p) / int(rational.q))
    except OverflowError:
        return np.float64(np.inf if rational > 0 else -np.inf)


def row_stride(length: int) -> int:
    """An odd number of cache lines, so that rows do not collide."""
    return 8 * ((length + 7) // 8 | 1)


def aligned_rows(height: int, length: int) -> Array:
    """Scratch rows that start on cache lines, `row_stride` apart."""
    stride = row_stride(length)
    spare = np.empty(height * stride + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][: height * stride].reshape(height, stride)


def common_batch(batches: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*batches.values())
    except ValueError:
        shapes = ", ".join(f"{name} has {batch}" for name, batch in batches.items())
        raise ValueError(f"the batch axes do not broadcast together: {shapes}") from None


def real(name: str, value: Any, core: tuple[int | None, ...]) -> Array:
    """An array that ends in these axes. It keeps its type, since converting it would copy it."""
    expected = (
        f"{name} must have shape (..., {', '.join('N' if n is None else str(n) for n in core)})"
    )
    try:
        array = np.asarray(value)
        array = array.astype(np.float64) if array.dtype == object and value is not None else array
    except (TypeError, ValueError):
        raise ValueError(f"{expected}, with rows of one length that hold numbers") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers")
    ends = array.shape[array.ndim - len(core) :]
    if array.ndim < len(core) or any(n not in (None, m) for n, m in zip(core, ends, strict=True)):
        raise ValueError(f"{expected}, not {array.shape}")
    return array


def warn_of_nan(result: Array, axes: int, inputs: Sequence[tuple[Array, int]]) -> None:
    """Warn the caller's caller if a batch entry is NaN though all its inputs are finite.

    `axes`, and the number beside each input, count the last axes that are not batch axes.
    """
    if not np.size(result) or not np.isnan(np.min(result)):
        return
    lost = np.isnan(result).any(axis=tuple(range(-axes, 0)))
    for array, count in inputs:
        lost = lost & np.isfinite(array).all(axis=tuple(range(-count, 0)))
    if lost.any():
        warnings.warn(
            f"the result is NaN at {lost.sum()} of {lost.size} finite inputs: the formula has no "
            "real value there, or it overflows",
            RuntimeWarning,
            stacklevel=3,
        )
