"""Time that does not pass while a process waits for a core, so that load changes no result."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator

_LOOKS = 20  # At a session, within its time limit.
_LEAST_PAUSE, _MOST_PAUSE = 0.05, 1.0
_by_workers = threading.local()

CAN_WATCH_SESSIONS = os.path.exists("/proc/self/stat")


def spent() -> float:
    """The processor seconds of this thread, and of all that workers have done for it."""
    return time.thread_time() + float(getattr(_by_workers, "seconds", 0.0))


def charge(seconds: float) -> None:
    """A worker has spent this long for this thread."""
    _by_workers.seconds = getattr(_by_workers, "seconds", 0.0) + seconds


class SessionTimer:
    """Counts the time in which the processes of a session compute, or all of them sleep."""

    def __init__(self, leader: int, seconds: float) -> None:
        self.pause = min(max(seconds / _LOOKS, _LEAST_PAUSE), _MOST_PAUSE)
        self._leader, self._left = leader, seconds
        self._looked = time.monotonic()
        self._used: dict[int, float] | None = None

    def has_run_out(self) -> bool:
        """Ask after each `pause`. Work that ends within the first costs no look at all."""
        now, members = time.monotonic(), list(_members(self._leader))
        passed, before = now - self._looked, self._used
        self._looked, self._used = now, {process: used for process, used, _ in members}
        if not any(is_runnable for _, _, is_runnable in members):
            self._left -= passed
        elif before is not None:
            computed = sum(max(0, used - before.get(process, 0)) for process, used, _ in members)
            self._left -= min(passed, computed)
        return self._left <= 0


def _members(leader: int) -> Iterator[tuple[int, float, bool]]:
    """Each process, with its processor seconds, and whether it has or wants a core."""
    ticks = os.sysconf("SC_CLK_TCK")
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):  # It has ended meanwhile.
            if os.getsid(int(name)) == leader:
                with open(f"/proc/{name}/stat", "rb") as file:
                    fields = file.read().rpartition(b")")[2].split()
                if fields:
                    yield int(name), (int(fields[11]) + int(fields[12])) / ticks, fields[0] == b"R"
