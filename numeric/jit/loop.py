"""A program's loop, run on arrays, in tasks that the cores share.

The shapes alone fix the tasks, and their sums are added in order. So the result is the same on any
number of cores.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..batches import Group, groups
from ..compiler.source import Program
from . import machine
from .cores import share
from .drivers import Job, driver
from .tiles import Tile, compile_model

# A task should take about a millisecond, and what it copies should be small.
TASK_OPERATIONS, TASK_BYTES = 2**24, 2**21


class _Task(NamedTuple):
    group: Group
    points: slice
    prepared: Array

    def of(self, array: Array) -> Array:
        """Its part of an array of shape (*batch, N, width), as packed float64."""
        return np.require(self.group.of(array, self.points), np.float64, ["C", "A"])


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
            points, target = task.of(x), result[task.group.entries, task.points]
            own.run(self._model, task.prepared, points, points[..., :0], target)

        share(self._tasks(theta, x, 0), fill, lambda *_: None)
        return result

    def sums(self, theta: Array, x: Array, weights: Array, residual: Array) -> tuple[Array, Array]:
        job: Job = "metric"
        extra, n = x[..., :0], theta.shape[-1]
        if weights is not None:
            job, extra = "weights", weights[..., None]
        elif residual is not None:
            job, extra = "residual", residual
        own = driver(self._tile, job)
        size, places, entries = own.products.size, own.products.places, math.prod(theta.shape[:-1])
        metric = np.zeros((entries, n, n))
        pull = None if residual is None else np.zeros((entries, n))
        total: Array = None

        def add_up(task: _Task) -> Array:
            part = np.zeros((task.group.size, size))
            own.run(self._model, task.prepared, task.of(x), task.of(extra), part)
            return part

        def collect(task: _Task, part: Array) -> None:
            nonlocal total
            total = np.add(total, part, out=total) if task.points.start else part
            if task.points.stop >= x.shape[-2]:
                # In its default mode, `take` would write to a copy first.
                np.take(total, places[:n, :n], 1, out=metric[task.group.entries], mode="clip")
                if pull is not None:
                    pull[task.group.entries] = total[:, places[n, :n]]

        share(self._tasks(theta, x, size), add_up, collect)
        return metric, pull

    def _tasks(self, theta: Array, x: Array, sums: int) -> Iterator[_Task]:
        tile, graph, count = self._tile, self._program.graph, x.shape[-2]
        operations = len(graph.calls) + tile.height + tile.outputs * sums
        copied = 8 * (tile.inputs + tile.outputs)
        tiles = min(TASK_OPERATIONS // operations, TASK_BYTES // copied) // tile.length
        length = max(tiles, 8) * tile.length
        held = 8 * (sums + theta.shape[-1] + len(graph.handed) + len(graph.scales) + theta.ndim)
        together = max(min(length // max(count, 1), TASK_BYTES // held), 1)
        for group in groups(theta.shape[:-1], together) if count else ():
            prepared = self._prepared(group.of(theta).astype(np.float64))
            for start in range(0, count, length):
                yield _Task(group, slice(start, start + length), prepared)

    def _prepared(self, theta: Array) -> Array:
        """For each entry, what the model's code takes from the parameters."""
        if len(theta) == 1:
            scales, handed = self._program.prepare(*theta[0])
            return np.array([[*handed, *scales]], np.float64)
        scales, handed = self._program.prepare(*theta.T)
        prepared = np.empty((len(theta), len(handed) + len(scales)))
        for column, values in enumerate([*handed, *scales]):
            prepared[:, column] = values
        return prepared
