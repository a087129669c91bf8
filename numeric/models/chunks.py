"""Running a generated program over batches of parameters and inputs, a chunk at a time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array, aligned_rows
from ..batches import Group, groups
from ..compiler.source import Program

# The rows of one chunk should fit the cache, yet be long enough to dwarf the cost of a call.
CACHE_BYTES = 2**20
SHORTEST, LONGEST = 4096, 32768
MOST_BYTES, MOST_SUMS = 6 * 2**20, 2**18


class Chunk(NamedTuple):
    """Some entries of the flattened batch, at some of the N inputs."""

    group: Group
    inputs: slice
    fixed: list[Array]  # Each is a number, or has the shape (entries, 1).
    rows: Array  # (rows, entries, inputs). The next chunk overwrites them.

    def of(self, array: Array) -> Array:
        """This chunk of an array of shape (*batch, N, ...), as (entries, inputs, ...)."""
        return self.group.of(array, self.inputs)


def sweep(program: Program, theta: Array, x: Array, sums: int = 0) -> Iterator[Chunk]:
    """`theta` is (*batch, n) and `x` is (*batch, N, d). Scratch is local, so threads can share.

    `sums` counts the numbers that the caller keeps for each entry of a chunk.
    """
    batch, (count, width) = theta.shape[:-1], x.shape[-2:]
    height = program.row_count + width
    length = min(max(CACHE_BYTES // (8 * height), SHORTEST), LONGEST)
    length = max(min(length, MOST_BYTES // (8 * height)) // 16, 1) * 16  # In whole vectors.
    together = max(min(math.prod(batch), length // max(count, 1), MOST_SUMS // max(sums, 1)), 1)
    scratch = aligned_rows(height, together * min(count, length))
    for group in groups(batch, together) if count else ():
        size, values = group.size, group.of(theta).astype(np.float64)
        fixed, prepared = program.prepare(*(values.T[..., None] if size > 1 else values[0]))
        rows = None
        for start in range(0, count, length):
            span = min(length, count - start)
            if rows is None or rows.shape[2] != span:
                rows = scratch[:, : size * span].reshape(height, size, span)
                views = list(rows if size > 1 else rows[:, 0])
                targets, moving = views[: program.row_count], views[program.row_count :]
            inputs = slice(start, start + span)
            part = group.of(x, inputs)
            if size == 1 and width == 1 and part.dtype == np.float64 and part.flags.c_contiguous:
                program.sweep(prepared, [part[0, :, 0]], targets)
            else:
                for column, row in enumerate(moving):
                    np.copyto(row, part[..., column])
                program.sweep(prepared, moving, targets)
            yield Chunk(group, inputs, fixed, rows)
