"""Running claim files on several runners at once, with results in the order of the files.

A claim needs no result of those that it uses until it is settled, so each is a job of its own,
and a runner that is free takes the next one.
"""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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

    def __init__(
        self, jobs: int, timeout: float = TIMEOUT, cache: Path | None = None, explains: bool = True
    ) -> None:
        self._new_runner = partial(Runner, timeout, cache, explains)
        self._threads = ThreadPoolExecutor(jobs, initializer=self._hire)
        self._lister = ThreadPoolExecutor(1)
        self._runners: dict[int, Runner] = {}  # One for each thread.
        self._folder = Path()
        self._started: dict[tuple[str, str], Future[Result]] = {}
        self._known: dict[tuple[str, str], Result] = {}

    def start(self, files: list[Path], selected: Callable[[str], bool] = bool) -> Iterator[Listing]:
        """Each file's selected claims, which by then are on their way."""
        return self._lister.map(partial(self._list, selected=selected), files)

    def result(self, entry: Entry) -> Result:
        """Wait for a claim that `start` listed, and for all that it uses."""
        return settle(entry, lambda each: self._started[each.key].result(), self._known)

    def submit(self, work: Callable[[Runner], Any], folder: Path) -> Future[Any]:
        """Give the work to the next free runner."""
        self._folder = folder
        return self._threads.submit(lambda: work(self._runners[threading.get_ident()]))

    def close(self) -> None:
        """Drop the work that waits, and kill the processes of that which runs."""
        ended = False
        while not ended:
            # Python would wait for the threads at exit, so a second Ctrl-C must not end this.
            with contextlib.suppress(KeyboardInterrupt):
                for executor in (self._lister, self._threads):
                    executor.shutdown(wait=False, cancel_futures=True)
                # A thread that still lives may be just about to start a process.
                busy = [each for each in threading.enumerate() if each.ident in self._runners]
                for runner in list(self._runners.values()):
                    runner.close()
                for thread in busy:
                    thread.join(0.05)
                ended = not busy

    def _hire(self) -> None:
        """A new thread takes no job until its process is ready, since another may be sooner."""
        self._runners[threading.get_ident()] = runner = self._new_runner()
        with contextlib.suppress(Exception):  # The first job meets it again, and reports it.
            runner.enter(self._folder)

    def _list(self, file: Path, selected: Callable[[str], bool]) -> Listing:
        loaded: Listing = self.submit(partial(Runner.load, file=file), file.parent).result()
        if isinstance(loaded, LoadFailure):
            return loaded
        entries = [entry for entry in loaded if selected(entry.name)]
        for entry in grounds_first(entries, self._started):
            work = partial(Runner.run, file=file, entry=entry)
            self._started[entry.key] = self.submit(work, file.parent)
        return entries
