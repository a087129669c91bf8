"""Batches of matrices in float64, where one bad matrix leaves the others alone."""

from collections.abc import Callable

import numpy as np

from .arrays import Array

# Rounding in a long sum lifts the zero eigenvalues of a singular metric to well above ε.
EIGENVALUE_CUTOFF = 1e-12


def where_finite(operation: Callable[[Array], Array], matrices: Array) -> Array:
    """LAPACK fails a whole batch for one NaN, so it sees only the finite matrices."""
    finite = np.isfinite(matrices).all(axis=(-2, -1))
    result = operation(np.where(finite[..., None, None], matrices, 0.0))
    return np.where(finite[(..., *[None] * (result.ndim - finite.ndim))], result, np.nan)


def inverse(matrices: Array) -> Array:
    def invert(finite: Array) -> Array:
        singular = (np.linalg.slogdet(finite).sign == 0)[..., None, None]
        regular = np.where(singular, np.eye(finite.shape[-1]), finite)
        return np.where(singular, np.nan, np.linalg.inv(regular))

    return where_finite(invert, matrices)


def pseudoinverse(matrices: Array, cutoff: float | None = None) -> Array:
    """Singular values under `cutoff` times the largest are 0: by default, max(rows, columns)·ε."""
    relative = cutoff or max(matrices.shape[-2:]) * 2.0**-52
    return where_finite(lambda finite: np.linalg.pinv(finite, rtol=relative), matrices)


def assemble(shape: tuple[int, int], *entries: Array) -> Array:
    arrays = [np.asarray(entry) for entry in entries]
    batch = np.broadcast_shapes(*{array.shape for array in arrays})
    stacked = np.empty((*batch, len(arrays)), np.result_type(*{array.dtype for array in arrays}))
    for index, array in enumerate(arrays):
        stacked[..., index] = array
    return stacked.reshape(*batch, *shape)


def solve_symmetric(matrices: Array, vectors: Array) -> Array:
    """G⁺v for symmetric G. Eigenvalues under `EIGENVALUE_CUTOFF` times the largest count as 0."""
    finite = np.isfinite(matrices).all(axis=(-2, -1))
    values, basis = np.linalg.eigh(np.where(finite[..., None, None], matrices, 0.0))
    kept = np.abs(values) > EIGENVALUE_CUTOFF * np.abs(values).max(axis=-1, keepdims=True)
    with np.errstate(all="ignore"):
        shares = np.where(kept, (basis.mT @ vectors[..., None])[..., 0] / values, 0.0)
        return np.where(finite[..., None], (basis @ shares[..., None])[..., 0], np.nan)
