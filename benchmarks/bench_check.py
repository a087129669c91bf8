"""The bundled claims on two cores: their check, its cache, their replay, and the start-up.

COVARIFY_RELEASE may name a checkout of the release, for the targets that are relative to it.
"""

import compileall
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

CORES = 2
MOST_SECONDS, MOST_MEGABYTES, LEAST_SPEEDUP = 30, 1000, 10
MOST_SHARE_WITH_CACHE, MOST_SHARE_TO_START = 1 / 4, 1 / 2
STARTS = 7
SMALL_CLAIM = ("prove", "x^2 >= 0")
HERE = Path(__file__).parents[1]


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # The peak, over all of the command's processes.
    succeeded: bool


def _start(checkout: Path, arguments: tuple[str, ...]) -> psutil.Popen:
    command = psutil.Popen(
        [sys.executable, "-m", "covarify", *arguments], stdout=subprocess.DEVNULL, cwd=checkout
    )
    if hasattr(command, "cpu_affinity"):
        command.cpu_affinity(command.cpu_affinity()[:CORES])
    return command


def measure(*arguments: str, checkout: Path = HERE) -> Measured:
    start, peak, command = time.perf_counter(), 0, _start(checkout, arguments)
    while True:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [command, *command.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        with contextlib.suppress(psutil.TimeoutExpired):
            code = command.wait(0.2)
            return Measured(time.perf_counter() - start, peak / 1e6, code == 0)


def start_up(checkout: Path) -> Measured:
    """The median of a few. `measure` polls, which is too coarse for this."""
    times, codes = [], []
    for _ in range(STARTS):
        start, command = time.perf_counter(), _start(checkout, SMALL_CLAIM)
        command.communicate()
        times.append(time.perf_counter() - start)
        codes.append(command.returncode)
    return Measured(statistics.median(times), 0, not any(codes))


def run(only: str) -> bool:
    release = Path(named) if (named := os.environ.get("COVARIFY_RELEASE")) else None
    for checkout in filter(None, (HERE, release)):  # As an installed package is.
        for package in ("covarify", "symbolic", "numeric", "proofs"):
            compileall.compile_dir(checkout / package, quiet=1)
    check = ("check", "-j", str(CORES), *(["-k", only] if only else []))
    with tempfile.TemporaryDirectory() as folder:
        plain = measure(*check, "--certificates", f"{folder}/certificates")
        replay = measure("replay", f"{folder}/certificates")
        first, second = (measure(*check, "--cache", f"{folder}/cache") for _ in range(2))
        before = release and measure(*check, "--certificates", folder, checkout=release)
    small = start_up(HERE)
    rows = [
        (f"`check -j {CORES}`", plain, MOST_SECONDS, f"and under {MOST_MEGABYTES} MB"),
        ("`replay`", replay, plain.seconds / LEAST_SPEEDUP, f"{LEAST_SPEEDUP} times faster"),
        (
            "`check --cache` again",
            second,
            first.seconds * MOST_SHARE_WITH_CACHE,
            "a quarter of the first",
        ),
    ]
    if release and before:
        most = start_up(release).seconds * MOST_SHARE_TO_START
        rows.append((f"`check -j {CORES}`", plain, before.seconds, "the release's"))
        rows.append(('`prove "x^2 >= 0"`', small, most, "half the release's"))
    print(
        "\n## The bundled claims\n",
        "| command | succeeded | seconds | peak MB | target | met |",
        "|---|---|---|---|---|---|",
        sep="\n",
    )
    all_met = first.succeeded and small.succeeded
    for name, (seconds, megabytes, succeeded), most, reason in rows:
        met = succeeded and seconds <= most and megabytes < MOST_MEGABYTES
        all_met &= met
        peak = f"{megabytes:.0f}" if megabytes else ""
        print(f"| {name} | {succeeded} | {seconds:.2f} | {peak} | {most:.2f} s, {reason} | {met} |")
    if not release:
        print(f"\nA small claim takes {small.seconds:.2f} s. Set COVARIFY_RELEASE to compare.")
    return all_met
