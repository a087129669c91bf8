"""Running claim files on several runners at once, with results in the order of the files.

A claim needs no result of those that it uses until it is settled, so each is a job of its own,
and a runner that is free takes the next one.
"""

import os
import queue
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

from .parent import TIMEOUT, Runner
from .results import Entry, LoadFailure, Result, grounds_first, settle

MOST_JOBS_BY_DEFAULT = 4
Listing = list[Entry] | LoadFailure


def default_jobs() -> int:
    """The cores that this process may use, up to a few, since each runner has its own memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_JOBS_BY_DEFAULT)


class Pool:
    """Up to `jobs` runners. It runs each claim once, however many others use it."""

    def __init__(self, jobs: int, timeout: float = TIMEOUT) -> None:
        self._timeout = timeout
        self._threads, self._lister = ThreadPoolExecutor(jobs), ThreadPoolExecutor(1)
        self._runners: list[Runner] = []
        # Last in, first out, so that a runner whose process is warm is used again.
        self._free: queue.LifoQueue[Runner] = queue.LifoQueue()
        self._futures: list[Future[Any]] = []
        self._started: dict[tuple[str, str], Future[Result]] = {}
        self._known: dict[tuple[str, str], Result] = {}

    def start(self, files: list[Path], selected: Callable[[str], bool] = bool) -> Iterator[Listing]:
        """Each file's selected claims, which by then are on their way."""
        return self._lister.map(partial(self._list, selected=selected), files)

    def result(self, entry: Entry) -> Result:
        """Wait for a claim that `start` listed, and for all that it uses."""
        return settle(entry, lambda each: self._started[each.key].result(), self._known)

    def submit(self, work: Callable[[Runner], Any]) -> Future[Any]:
        """Give the work to the next free runner."""
        self._futures.append(future := self._threads.submit(self._lend, work))
        return future

    def close(self) -> None:
        """Drop the work that waits, and kill the processes of that which runs."""
        for executor in (self._lister, self._threads):
            executor.shutdown(wait=False, cancel_futures=True)
        while True:  # A job may be just about to start a process.
            running = [future for future in self._futures if not future.done()]
            for runner in self._runners:
                runner.close()
            if not running:
                return
            wait(running, timeout=0.05)

    def _lend(self, work: Callable[[Runner], Any]) -> Any:
        try:
            runner = self._free.get_nowait()
        except queue.Empty:
            self._runners.append(runner := Runner(self._timeout))
        try:
            return work(runner)
        finally:
            self._free.put(runner)

    def _list(self, file: Path, selected: Callable[[str], bool]) -> Listing:
        loaded: Listing = self.submit(partial(Runner.load, file=file)).result()
        if isinstance(loaded, LoadFailure):
            return loaded
        entries = [entry for entry in loaded if selected(entry.name)]
        for entry in grounds_first(entries, self._started):
            self._started[entry.key] = self.submit(partial(Runner.run, file=file, entry=entry))
        return entries
