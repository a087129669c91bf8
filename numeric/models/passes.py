"""A program run in NumPy, where each operation is one pass over a chunk of the points."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..compiler.source import Program
from .chunks import Chunk, sweep

_FEW_ROWS = 10  # Up to here, dot products are quicker than one product of matrices.


class Passes:
    """`theta` is (*batch, n) and `x` is (*batch, N, d). The results have one flat batch axis."""

    def __init__(self, program: Program, outputs: int) -> None:
        self._program, self._outputs = program, outputs

    def table(self, theta: Array, x: Array) -> Array:
        """The program's rows times their scales, if it has any: (entries, N, rows)."""
        width = len(self._program.graph.rows)
        result = np.empty((math.prod(theta.shape[:-1]), x.shape[-2], width))
        for chunk, scales in self._sweep(theta, x):
            rows = np.moveaxis(chunk.rows[:width], 0, -1)
            target = result[chunk.group.entries, chunk.inputs]
            if chunk.fixed:
                np.multiply(rows, scales[:, None], out=target)
            else:
                np.copyto(target, rows)
        return result

    def sums(self, theta: Array, x: Array, weights: Array, residual: Array) -> tuple[Array, Array]:
        """Σ weight·∇f∇fᵀ, and Σ residual·∇f. At most one of `weights` and `residual` is given."""
        entries, count, n = math.prod(theta.shape[:-1]), x.shape[-2], theta.shape[-1]
        metric = np.zeros((entries, n, n))
        pull = None if residual is None else np.zeros((entries, n))
        for chunk, flat in self._sweep(theta, x, self._outputs * n * n):
            _, size, span = chunk.rows.shape
            scales = flat.reshape(size, self._outputs, n)
            rows = chunk.rows[: len(chunk.fixed)].reshape(self._outputs, n, size, span)
            rows = rows.transpose(2, 0, 1, 3)
            if chunk.inputs.start == 0:
                products = np.zeros((*scales.shape, n))
            weighted = rows if weights is None else rows * chunk.of(weights)[:, None, None]
            _add_lower(products, weighted, rows)
            if pull is not None:
                errors = chunk.of(residual).mT[:, :, None].astype(np.float64)
                pull[chunk.group.entries] += (scales * np.vecdot(rows, errors)).sum(axis=1)
            if chunk.inputs.stop == count:
                products *= scales[..., None]
                products *= scales[..., None, :]
                lower = np.sum(products, axis=1, out=metric[chunk.group.entries])
                np.copyto(lower, lower.mT, where=~np.tri(n, dtype=bool))
        return metric, pull

    def _sweep(self, theta: Array, x: Array, sums: int = 0) -> Iterator[tuple[Chunk, Array]]:
        """Each chunk, with its scales as (entries, rows)."""
        for chunk in sweep(self._program, theta, x, sums):
            if chunk.inputs.start == 0:
                scales = np.empty((chunk.rows.shape[1], len(chunk.fixed)))
                for column, scale in enumerate(chunk.fixed):
                    scales[:, column : column + 1] = scale
            yield chunk, scales


def _add_lower(total: Array, left: Array, right: Array) -> None:
    """Add A·Bᵀ to `total`, (..., n, n), from rows (..., n, length). The upper triangle is junk."""
    count = left.shape[-2]
    if count > _FEW_ROWS:
        total += left @ right.mT
        return
    for row in range(count):
        total[..., row, : row + 1] += np.vecdot(left[..., row, None, :], right[..., : row + 1, :])
