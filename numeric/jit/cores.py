"""Tasks shared among the processor's cores, with their results collected in order.

The threads are plain ones, since an executor refuses work once the main thread has ended.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import copy_context
from itertools import chain, islice
from typing import Generic, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def cores() -> int:
    """Those that the process may use, and no more than it allows BLAS."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    allowed = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(min(count or 1, int(allowed)) if allowed.isdecimal() else count or 1, 1)


def share(
    tasks: Iterator[Task], work: Callable[[Task], Result], collect: Callable[[Task, Result], None]
) -> None:
    """Only a few tasks and results exist at a time. An error stops the rest, and is raised here."""
    first = list(islice(tasks, 2 * cores()))
    tasks, workers = chain(first, tasks), len(first) // 2
    if workers < 2:
        for task in tasks:
            collect(task, work(task))
    else:
        _Team(tasks, work, collect, workers).run()


class _Team(Generic[Task, Result]):
    def __init__(
        self,
        tasks: Iterator[Task],
        work: Callable[[Task], Result],
        collect: Callable[[Task, Result], None],
        workers: int,
    ) -> None:
        self._tasks, self._work, self._collect = enumerate(tasks), work, collect
        # Ctrl-C cannot slip between taking a bare lock and its `with`, as it can for a Condition.
        self._lock = threading.RLock()
        self._workers, self._progress = workers, threading.Condition(self._lock)
        self._early: dict[int, tuple[Task, Result]] = {}  # Done before an earlier task is.
        self._collected, self._is_stopped = 0, False
        self._errors: list[BaseException] = []

    def run(self) -> None:
        helpers: list[threading.Thread] = []
        try:
            with suppress(RuntimeError):  # If no more threads may start, fewer do the work.
                for _ in range(self._workers - 1):
                    # The context holds `np.errstate`.
                    helper = threading.Thread(target=copy_context().run, args=[self._help])
                    helper.start()
                    helpers.append(helper)
            self._serve()
        except BaseException as error:
            self._stop(error)
        for helper in helpers:
            helper.join()
        try:
            if self._errors:
                # Ctrl-C must not be lost behind an overflow, which the caller would rescue.
                raise min(self._errors, key=lambda error: isinstance(error, Exception))
        finally:
            self._errors.clear()  # Or a cycle through their tracebacks keeps the arrays alive.

    def _help(self) -> None:
        try:
            self._serve()
        except BaseException as error:
            self._stop(error)

    def _stop(self, error: BaseException) -> None:
        with self._lock:
            self._errors.append(error)
            self._is_stopped = True
            self._progress.notify_all()

    def _serve(self) -> None:
        while True:
            with self._lock:
                while len(self._early) >= 2 * self._workers and not self._is_stopped:
                    self._progress.wait()
                if self._is_stopped or (numbered := next(self._tasks, None)) is None:
                    return
            index, task = numbered
            result = self._work(task)
            with self._lock:
                self._early[index] = task, result
                while self._collected in self._early:
                    self._collect(*self._early.pop(self._collected))
                    self._collected += 1
                self._progress.notify_all()
