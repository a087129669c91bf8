"""A program's loop, run on arrays, in tasks that the cores share.

The shapes alone fix the tasks, and their sums are added in order. So the result is the same on any
number of cores.
"""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..compiler.source import Program
from . import machine
from .drivers import Job, driver
from .tiles import Tile, compile_model

# A task should take about a millisecond, and what it copies should be small.
TASK_OPERATIONS, TASK_BYTES = 2**24, 2**21


class _Task(NamedTuple):
    entries: slice  # Of the flattened batch.
    places: tuple[Any, ...]  # The same entries, as indices into the batch axes.
    points: slice
    prepared: Array

    def of(self, array: Array) -> Array:
        """Its part of an array of shape (*batch, N, width), as packed float64."""
        part = array[(*self.places, self.points)]
        return np.require(part if part.ndim == 3 else part[None], np.float64, ["C", "A"])


class Loop:
    """It has the methods of `Passes`. Raises `Lacking` if the program cannot be a loop."""

    def __init__(self, program: Program, outputs: int) -> None:
        graph = program.graph
        self._program = program
        self._tile = Tile(machine.host(), len(graph.inputs), outputs, len(graph.rows) // outputs)
        self._model = compile_model(graph, self._tile)

    def table(self, theta: Array, x: Array) -> Array:
        own = driver(self._tile, "table")
        result = np.empty((math.prod(theta.shape[:-1]), x.shape[-2], len(self._program.graph.rows)))

        def fill(task: _Task) -> None:
            points, target = task.of(x), result[task.entries, task.points]
            own.run(self._model, task.prepared, points, points[..., :0], target)

        for _ in _in_order(fill, list(self._tasks(theta, x, 0))):
            pass
        return result

    def sums(self, theta: Array, x: Array, weights: Array, residual: Array) -> tuple[Array, Array]:
        job: Job = "metric"
        extra, n = x[..., :0], theta.shape[-1]
        if weights is not None:
            job, extra = "weights", weights[..., None]
        elif residual is not None:
            job, extra = "residual", residual
        own = driver(self._tile, job)
        size = own.products.size

        def add_up(task: _Task) -> Array:
            part = np.zeros((len(task.prepared), size))
            own.run(self._model, task.prepared, task.of(x), task.of(extra), part)
            return part

        total = np.zeros((math.prod(theta.shape[:-1]), size))
        tasks = list(self._tasks(theta, x, size))
        for task, part in zip(tasks, _in_order(add_up, tasks), strict=True):
            total[task.entries] += part
        square = np.take(total, own.products.places, axis=1)
        return square[:, :n, :n], None if residual is None else square[:, n, :n]

    def _tasks(self, theta: Array, x: Array, sums: int) -> Iterator[_Task]:
        tile, batch, count = self._tile, theta.shape[:-1], x.shape[-2]
        operations = len(self._program.graph.calls) + tile.height + tile.outputs * sums
        copied = 8 * (tile.inputs + tile.outputs)
        tiles = min(TASK_OPERATIONS // operations, TASK_BYTES // copied) // tile.length
        length, entries = max(tiles, 8) * tile.length, math.prod(batch) if count else 0
        together = max(min(length // max(count, 1), TASK_BYTES // (8 * sums + 8)), 1)
        for first in range(0, entries, together):
            size = min(together, entries - first)
            flat = np.arange(first, first + size) if size > 1 else first
            places = np.unravel_index(flat, batch) if batch else ()
            prepared = self._prepared(theta[places].astype(np.float64), size)
            for start in range(0, count, length):
                points = slice(start, start + length)
                yield _Task(slice(first, first + size), places, points, prepared)

    def _prepared(self, theta: Array, size: int) -> Array:
        scales, handed = self._program.prepare(*theta.T)
        if size == 1:
            return np.array([[*handed, *scales]], np.float64)
        prepared = np.empty((size, len(handed) + len(scales)))
        for column, values in enumerate([*handed, *scales]):
            prepared[:, column] = values
        return prepared


def _cores() -> int:
    """Those that the process may use, and no more than it allows BLAS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores or 1, int(allowed)) if allowed.isdecimal() else cores or 1


def _in_order(work: Callable[[_Task], Any], tasks: list[_Task]) -> Iterator[Any]:
    workers = min(_cores(), len(tasks) // 2)
    if workers < 2:
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(workers, initializer=_setter(np.geterr())) as pool:
        yield from pool.map(work, tasks)


def _setter(errors: Any) -> Callable[[], Any]:
    """A new thread does not inherit `np.errstate`."""
    return lambda: np.seterr(**errors)
