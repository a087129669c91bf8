"""Powers, exponentials and norms of matrices: for batches in float64, and for one in mpmath."""

import importlib
import math
from functools import partial
from typing import Any

import numpy as np

from .arrays import Array
from .linear_algebra import EIGENVALUE_CUTOFF, inverse, where_finite

# A product or an inverse that should be symmetric is so only up to rounding.
_MOST_ASYMMETRY = 1e-8
_MOST_FIXED_POINT_NORM = 256
_TAYLOR_ORDER = 18  # 1/19! is below the rounding of float64.


def whole_power(matrices: Array, counts: Array) -> Array:
    counts = np.asarray(counts)[..., None, None]
    whole = np.isfinite(counts) & (counts == np.floor(counts))
    base = matrices
    if (counts < 0).any():
        base = np.where(counts < 0, inverse(matrices), matrices)
    result, left = np.eye(base.shape[-1]) + 0 * base, np.where(whole, abs(counts), 0)
    while left.any():
        result, left = np.where(left % 2 == 1, result @ base, result), left // 2
        base = base @ base if left.any() else base
    return np.where(whole, result, np.nan)


def power(matrices: Array, exponent: Array) -> Array:
    """One exponent for the whole batch. Eigenvalues that rounding may have made count as 0."""
    exponent = np.asarray(exponent).item()
    if exponent == round(exponent):
        return whole_power(matrices, exponent)

    def raised(finite: Array) -> Array:
        values, basis = np.linalg.eigh((finite + finite.mT) / 2)
        top = abs(values).max(axis=-1, keepdims=True)
        kept = values > top * values.shape[-1] * 2.0**-52
        inside = values >= -EIGENVALUE_CUTOFF * top if exponent > 0 else kept
        inside &= abs(finite - finite.mT).max(axis=-1) <= _MOST_ASYMMETRY * top
        scales = np.where(inside, np.where(kept, values, 1) ** exponent * kept, np.nan)
        return (basis * scales[..., None, :]) @ basis.mT

    return where_finite(raised, matrices)


def precise_power(context: Any, matrix: Any, exponent: Any) -> Any:
    if context.isint(exponent):
        return matrix ** int(exponent)
    values, basis = context.eigsy((matrix + matrix.T) / 2)
    noise = context.ldexp(max(map(abs, values)), -context.prec // 2)
    is_outside = min(values) < -noise or (exponent < 0 and min(values) <= noise)
    if is_outside or context.mnorm(matrix - matrix.T, 1) > noise:
        raise ValueError
    return basis * context.diag([x**exponent if x > noise else 0 for x in values]) * basis.T


def precise_whole_power(context: Any, matrix: Any, count: Any) -> Any:
    if not context.isint(count):
        raise ValueError
    return precise_power(context, matrix, count)


def exponential(matrices: Array) -> Array:
    return where_finite(importlib.import_module("scipy.linalg").expm, matrices)


def quick_exponential(matrices: Array) -> Array:
    """Scaling and squaring for a whole batch at once. SciPy's is more careful, one at a time."""

    def raised(finite: Array) -> Array:
        halvings = np.maximum(np.frexp(abs(finite).sum(axis=-1).max(axis=-1))[1], 0)[
            ..., None, None
        ]
        small = np.ldexp(finite, -halvings)
        result = one = np.eye(finite.shape[-1])
        for order in range(_TAYLOR_ORDER, 0, -1):
            result = one + small @ result / order
        for done in range(halvings.max()):
            result = np.where(done < halvings, result @ result, result)
        return result

    return where_finite(raised, matrices)


def precise_exponential(context: Any, matrix: Any) -> Any:
    """Scaling and squaring in fixed point, which is many times quicker than mpmath's matrices."""
    size, least = context.mnorm(matrix, 1), min((context.mag(x) for x in matrix if x), default=0)
    if least < -context.prec:
        return context.expm(matrix)
    if size > _MOST_FIXED_POINT_NORM:
        with context.extraprec(4):
            half = precise_exponential(context, matrix / 2)
            return half * half
    halvings = int(size).bit_length() + math.isqrt(context.prec)
    # The spare bits cover the squarings, a result as small as exp(−size), and small entries.
    bits = context.prec + 2 * halvings + 3 * int(size) + max(0, -least) + 16
    rows = [[int(context.ldexp(x, bits - halvings)) for x in row] for row in matrix.tolist()]
    small, count = np.array(rows, dtype=object), 1
    term, result = small, small + (np.eye(len(rows), dtype=object) << bits)
    while abs(term).max() > 1:
        count += 1
        term = (term @ small >> bits) // count
        result = result + term
    for _ in range(halvings):
        result = result @ result >> bits
    return context.matrix([[context.ldexp(context.mpf(x), -bits) for x in row] for row in result])


def softmax(columns: Array) -> Array:
    weights = np.exp(columns - columns.max(axis=-2, keepdims=True))
    return weights / weights.sum(axis=-2, keepdims=True)


def precise_softmax(context: Any, column: Any) -> Any:
    return context.matrix([1 / context.fsum(context.exp(y - x) for y in column) for x in column])


def norm(matrices: Array) -> Array:
    """Scaled by a power of 2, so that no square overflows or vanishes."""
    _, exponent = np.frexp(abs(matrices).max(axis=(-2, -1)))
    scaled = np.ldexp(matrices, -exponent[..., None, None])
    return np.ldexp(np.linalg.matrix_norm(scaled), exponent)


def singular_values(matrices: Array) -> Array:
    return where_finite(partial(np.linalg.svd, compute_uv=False), matrices)


def precise_singular_values(context: Any, matrix: Any) -> list[Any]:
    return list(context.svd_r(matrix, compute_uv=False))
