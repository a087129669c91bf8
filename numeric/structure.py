"""Batches of matrices, taken apart and put together. Entries may be floats or mpmath's numbers."""

from functools import reduce

import numpy as np

from .arrays import Array


def count_of(size: Array) -> int:
    return int(np.asarray(size).item())


def element(matrices: Array, *place: Array) -> Array:
    """NaN outside the matrix. The indices have batch axes too."""
    pairs = zip(place, matrices.shape[-2:], strict=True)
    inside = [(index == np.floor(index)) & (index >= 0) & (index < size) for index, size in pairs]
    indices = (np.where(*pair, 0).astype(int) for pair in zip(inside, place, strict=True))
    found = matrices[(*np.indices(matrices.shape[:-2], sparse=True), *indices)]
    return np.where(inside[0] & inside[1], found, np.nan)


def hadamard(*factors: Array) -> Array:
    return reduce(np.multiply, factors)


def dot(left: Array, right: Array) -> Array:
    return (left * right).sum(axis=(-2, -1))


def diagonal_matrix(columns: Array) -> Array:
    return np.where(np.eye(columns.shape[-2], dtype=bool), columns, 0.0)


def vec(matrices: Array) -> Array:
    *batch, rows, columns = matrices.shape
    return matrices.swapaxes(-2, -1).reshape(*batch, rows * columns, 1)


def kronecker(left: Array, right: Array) -> Array:
    products = left[..., :, None, :, None] * right[..., None, :, None, :]
    *batch, a, b, c, d = products.shape
    return products.reshape(*batch, a * b, c * d)


def joined(axis: int, *blocks: Array) -> Array:
    batch = np.broadcast_shapes(*(block.shape[:-2] for block in blocks))
    return np.concatenate([np.broadcast_to(x, batch + x.shape[-2:]) for x in blocks], axis)


def band(place: Array, *sizes: Array) -> Array:
    edges = np.cumsum([count_of(size) for size in sizes])
    return np.hsplit(np.eye(edges[-1]), edges[:-1])[count_of(place)]
