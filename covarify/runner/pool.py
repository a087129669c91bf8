"""Running claim files on several runners at once, with results in the order of the files.

A claim needs no result of those that it uses until it is settled, so each is a job of its own,
and a runner that is free takes the next one.
"""

import contextlib
import os
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

from .parent import TIMEOUT, Runner
from .results import Entry, LoadFailure, Result, grounds_first, settle

MOST_JOBS_BY_DEFAULT = 4
Listing = list[Entry] | LoadFailure
Job = tuple[Callable[[Runner], Any], Future[Any]]


def default_jobs() -> int:
    """The cores that this process may use, up to a few, since each runner has its own memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_JOBS_BY_DEFAULT)


class Pool:
    """Up to `jobs` runners. It runs each claim once, however many others use it."""

    def __init__(self, jobs: int, timeout: float = TIMEOUT) -> None:
        self._most, self._timeout = jobs, timeout
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._crew: list[tuple[threading.Thread, Runner]] = []
        self._lock = threading.Lock()
        self._closed = False
        self._started: dict[tuple[str, str], Future[Result]] = {}
        self._known: dict[tuple[str, str], Result] = {}

    def start(self, files: list[Path], selected: Callable[[str], bool] = bool) -> Iterator[Listing]:
        """Each file's selected claims, which by then are on their way."""
        listings: list[Future[Listing]] = [Future() for _ in files]
        threading.Thread(target=self._feed, args=(files, selected, listings), daemon=True).start()
        return (listing.result() for listing in listings)

    def result(self, entry: Entry) -> Result:
        """Wait for a claim that `start` listed, and for all that it uses."""
        return settle(entry, lambda each: self._started[each.key].result(), self._known)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for _ in self._crew:
            self._jobs.put(None)
        for thread, runner in self._crew:
            while thread.is_alive():  # It may be just about to start a process.
                runner.close()
                thread.join(0.05)

    def _feed(
        self, files: list[Path], selected: Callable[[str], bool], listings: list[Future[Listing]]
    ) -> None:
        for file, listing in zip(files, listings, strict=True):
            try:
                listing.set_result(self._list(file, selected))
            except Exception as error:
                listing.set_exception(error)

    def _list(self, file: Path, selected: Callable[[str], bool]) -> Listing:
        loaded: Listing = self.submit(partial(Runner.load, file=file), file.parent).result()
        if isinstance(loaded, LoadFailure):
            return loaded
        entries = [entry for entry in loaded if selected(entry.name)]
        for entry in grounds_first(entries, self._started):
            work = partial(Runner.run, file=file, entry=entry)
            self._started[entry.key] = self.submit(work, file.parent)
        self.hire(len(self._started), file.parent)
        return entries

    def submit(self, work: Callable[[Runner], Any], folder: Path) -> Future[Any]:
        """Give the work to the next free runner."""
        self.hire(1, folder)
        future: Future[Any] = Future()
        self._jobs.put((work, future))
        return future

    def hire(self, wanted: int, folder: Path) -> None:
        """Have this many runners, as far as `jobs` allows."""
        with self._lock:
            while not self._closed and len(self._crew) < min(wanted, self._most):
                runner = Runner(self._timeout)
                thread = threading.Thread(target=self._work, args=(runner, folder), daemon=True)
                thread.start()
                self._crew.append((thread, runner))

    def _work(self, runner: Runner, folder: Path) -> None:
        with contextlib.closing(runner):
            # No job waits for a process to start while another runner could take it.
            with contextlib.suppress(Exception):  # The first job meets it again, and reports it.
                runner.enter(folder)
            while not self._closed and (job := self._jobs.get()):
                work, future = job
                try:
                    future.set_result(work(runner))
                except Exception as error:
                    future.set_exception(error)
