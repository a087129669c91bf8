"""The choice between NumPy and the fused loop, for one program."""

import math
from functools import cached_property
from importlib import metadata
from typing import TYPE_CHECKING

from ..arrays import Array
from ..compiler.source import Program
from .passes import Passes

if TYPE_CHECKING:
    from ..jit.loop import Loop

# Costs are counted in operations on one float, not timed, so that a script repeats its choices.
CALL_COST = 1000  # Of one NumPy call, beyond its floats.
COMPILING_COST, COMPILING_COST_PER_CALL = 50_000_000, 250_000
RECURRENCES = 16  # A model that is called again is likely to be called many more times.
FEWEST_POINTS = 16  # With fewer, most lanes would be idle.
MOST_CALLS = 20_000  # LLVM's time grows faster than the program.


def _has_llvmlite() -> bool:
    """Another package may have brought one that is older than the extra allows."""
    try:
        return tuple(map(int, metadata.version("llvmlite").split(".")[:2])) >= (0, 45)
    except (metadata.PackageNotFoundError, ValueError):
        return False


def _loop_is_quick() -> bool:
    """A broken llvmlite, or one that does not know this processor, must not stop "auto"."""
    try:
        from ..jit import machine

        return bool(machine.host().has_fma)
    except (ImportError, OSError, RuntimeError):
        return False


def check_backend(backend: str) -> None:
    if backend not in ("auto", "numpy", "jit"):
        raise ValueError(f'backend must be "auto", "numpy" or "jit", not {backend!r}')
    if backend == "jit" and not _has_llvmlite():
        raise ImportError('backend="jit" needs llvmlite 0.45 or later: pip install "covarify[jit]"')


class Backends:
    """With "auto", the loop is compiled once this job, or more of the earlier ones, repay it."""

    def __init__(self, program: Program, outputs: int, backend: str) -> None:
        self._program, self._outputs, self._backend = program, outputs, backend
        self._passes = Passes(program, outputs)
        self._work = 0

    def choose(self, x: Array) -> "Passes | Loop":
        if self._backend == "numpy" or (self._backend == "auto" and not self._repays(x)):
            return self._passes
        return self._loop or self._passes

    def _repays(self, x: Array) -> bool:
        graph = self._program.graph
        calls = len(graph.calls) + len(graph.rows) + len(graph.inputs)
        if x.shape[-2] < FEWEST_POINTS or calls > MOST_CALLS:
            return False
        work = calls * (math.prod(x.shape[:-1]) + CALL_COST)
        expected, self._work = work + RECURRENCES * self._work, self._work + work
        return expected >= COMPILING_COST + COMPILING_COST_PER_CALL * calls

    @cached_property
    def _loop(self) -> "Loop | None":
        if not _has_llvmlite():
            return None
        if self._backend == "auto" and not _loop_is_quick():
            return None
        from ..jit import code, loop

        try:
            return loop.Loop(self._program, self._outputs)
        except code.Lacking:
            return None
