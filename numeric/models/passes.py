"""A program run in NumPy, where each operation is one pass over a chunk of the points."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..compiler.source import Program
from .chunks import Chunk, sweep
from .gram import add_lower


class Passes:
    """`theta` is (*batch, n) and `x` is (*batch, N, d). The results have one flat batch axis."""

    def __init__(self, program: Program, outputs: int) -> None:
        self._program, self._outputs = program, outputs

    def table(self, theta: Array, x: Array) -> Array:
        """The program's rows times their scales, if it has any: (entries, N, rows)."""
        width = len(self._program.graph.rows)
        result = np.empty((math.prod(theta.shape[:-1]), x.shape[-2], width))
        for chunk, scales in self._sweep(theta, x):
            rows, target = (
                np.moveaxis(chunk.rows[:width], 0, -1),
                result[chunk.entries, chunk.inputs],
            )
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
        for chunk, flat in self._sweep(theta, x):
            _, size, span = chunk.rows.shape
            scales = flat.reshape(size, self._outputs, n)
            rows = chunk.rows[: len(chunk.fixed)].reshape(self._outputs, n, size, span)
            rows = rows.transpose(2, 0, 1, 3)
            if chunk.inputs.start == 0:
                products = np.zeros((*scales.shape, n))
            weighted = rows if weights is None else rows * chunk.of(weights)[:, None, None]
            add_lower(products, weighted, rows)
            if pull is not None:
                errors = chunk.of(residual).mT[:, :, None].astype(np.float64)
                pull[chunk.entries] += (scales * np.vecdot(rows, errors)).sum(axis=1)
            if chunk.inputs.stop == count:
                lower = np.tril((scales[..., None] * products * scales[..., None, :]).sum(1))
                metric[chunk.entries] = lower + np.tril(lower, -1).mT
        return metric, pull

    def _sweep(self, theta: Array, x: Array) -> Iterator[tuple[Chunk, Array]]:
        """Each chunk, with its scales as (entries, rows)."""
        for chunk in sweep(self._program, theta, x):
            if chunk.inputs.start == 0:
                scales = np.empty((chunk.rows.shape[1], len(chunk.fixed)))
                for column, scale in enumerate(chunk.fixed):
                    scales[:, column : column + 1] = scale
            yield chunk, scales
