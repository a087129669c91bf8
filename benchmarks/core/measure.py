"""Time the tools in turn on each workload, and print the tables."""

import gc
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np

from covarify.numeric.jit.machine import host

from .tools import CHUNKS, OURS, PEERS, TOOLS, Metric, clear_caches, placed
from .workloads import WORKLOADS, Workload

ROUNDS = {"repeated": 5, "cold": 2}
# With the extra and the default back end, for the geometric mean and for the worst workload.
LEAST_SPEEDUPS = {"repeated": (2.5, 1), "cold": (1, 0)}
MOST_ERROR, MOST_MEGABYTES, MOST_GROWTH = 1e-12, 16, 13


@dataclass(frozen=True)
class Result:
    seconds: dict[str, dict[str, float]]  # by kind of call, then by tool
    error: float
    scaling: dict[str, tuple[float, float, float]]  # MB, MB at 10 N, and time at 10 N ÷ at N

    def speedup(self, kind: str, backend: str) -> float:
        times = self.seconds[kind]
        return min(times[tool] for tool in PEERS) / times[backend]


def timed(call: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def interleaved(trial: Callable[[Any], float], keys: Iterable[Any], rounds: int) -> dict:
    """Each key's best time. Taking turns spreads any drift of the machine over all of them."""
    trials = [{key: trial(key) for key in keys} for _ in range(rounds)]
    return {key: min(times[key] for times in trials) for key in keys}


def best_chunk(metric: Metric, theta: Any, x: Any) -> int:
    times = interleaved(partial(timed, metric, theta, x), CHUNKS, 2)
    return min(times, key=times.get)


def peak_megabytes(backend: str, workload: Workload, theta: Any, x: Any) -> float:
    # A new core, so that scratch space kept from an earlier call counts too.
    metric = OURS[backend](*workload.formula())
    tracemalloc.start()
    metric(theta, x, 0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def measure(workload: Workload) -> Result:
    theta, x = workload.data()
    # This first use of each tool also finishes its lazy imports.
    metrics = {tool: build(*workload.formula()) for tool, build in TOOLS.items()}
    arguments = {}
    for tool, metric in metrics.items():
        data = placed(tool, theta), placed(tool, x)
        arguments[tool] = (*data, 0 if tool in OURS else best_chunk(metric, *data))
    answers = np.array([metrics[tool](*arguments[tool]) for tool in TOOLS])
    error = np.ptp(answers, axis=0).max() / np.abs(answers).max()

    def repeated(tool: str) -> float:
        return timed(metrics[tool], *arguments[tool])

    def cold(tool: str) -> float:
        formula = workload.formula()
        clear_caches()
        gc.collect()
        return timed(lambda: TOOLS[tool](*formula)(*arguments[tool]))

    seconds = {
        "repeated": interleaved(repeated, TOOLS, ROUNDS["repeated"]),
        "cold": interleaved(cold, TOOLS, ROUNDS["cold"]),
    }
    inputs = x, workload.data(10)[1]

    def scaling(backend: str) -> tuple[float, float, float]:
        times = interleaved(lambda k: timed(metrics[backend], theta, inputs[k], 0), (0, 1), 2)
        once, tenfold = (peak_megabytes(backend, workload, theta, each) for each in inputs)
        return once, tenfold, times[1] / times[0]

    return Result(seconds, error, {backend: scaling(backend) for backend in OURS})


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def report_speed(results: dict[str, Result], kind: str) -> bool:
    header(f"{kind}, ms", *TOOLS, *(f"peer ÷ {backend}" for backend in OURS))
    for name, result in results.items():
        times = (f"{1000 * result.seconds[kind][tool]:.1f}" for tool in TOOLS)
        row(name, *times, *(f"{result.speedup(kind, backend):.2f}" for backend in OURS))
    ratios = {b: [result.speedup(kind, b) for result in results.values()] for b in OURS}
    row("geometric mean", *[""] * len(TOOLS), *(f"{geometric_mean(ratios[b]):.2f}" for b in OURS))
    mean, worst = LEAST_SPEEDUPS[kind]
    return geometric_mean(ratios["auto"]) >= mean and min(ratios["auto"]) >= worst


def report_scaling(results: dict[str, Result]) -> bool:
    header("worst workload", "peak MB", "peak MB at 10 N", "time at 10 N ÷ at N", "disagreement")
    limits, met = (MOST_MEGABYTES, MOST_MEGABYTES, MOST_GROWTH, MOST_ERROR), True
    for backend in OURS:
        worst = np.max([(*each.scaling[backend], each.error) for each in results.values()], axis=0)
        row(backend, *(f"{figure:.1f}" for figure in worst[:-1]), f"{worst[-1]:.0e}")
        met &= bool(all(worst < limits))
    row("target", *(f"under {limit}" for limit in limits))
    return met


def main(only: str) -> bool:
    results = {each.name: measure(each) for each in WORKLOADS if only in each.name}
    print("\n## The numeric core")
    print(f"\nOn {host().name}, whose vectors hold {host().register} floats.")
    if not results:
        print(f"\nNo workload has {only!r} in its name:", ", ".join(w.name for w in WORKLOADS))
        return True
    met = all([*(report_speed(results, kind) for kind in ROUNDS), report_scaling(results)])
    print("\nThe targets are met." if met else "\nA target is missed.")
    return met


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1]))
