"""A reusable child process for work that must stop on time. Signals cannot interrupt FLINT or Z3.

It is a plain subprocess, so it needs neither `fork` nor a `__main__` guard.
"""

import atexit
import contextlib
import faulthandler
import gc
import importlib
import io
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from typing import IO, Any

from . import own_imports, stopwatch

MOST_MEMORY = 2**30
_START_SECONDS = 300
_GRACE_SECONDS = 2
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # Terms form no cycles, so frequent searches find little.
_MOST_SLOWDOWN = 20  # By the clock, work may take this many times the processor time that it has.
_COUNTS_PROCESSOR_TIME = hasattr(signal, "setitimer")  # Windows has only the clock.
# The child loads this very package, and only then takes on the parent's folders.
_BOOT = (
    "import gc, sys; gc.disable(); "
    "sys.path.insert(0, sys.argv[1]); import covarify; del sys.path[0]; "
    f"import {__name__} as worker; worker.serve(*sys.argv[2:])"
)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Stopped(Exception):
    """The work ran out of time or memory, or its process died."""


class Worker:
    """Runs the generator functions of one module. Arguments and results are pickled.

    A time limit counts the child's processor time, so that load changes no result. With
    `user_code`, which may wait for ever, sleep counts too. Then the child has no memory cap, prints
    to standard error, and is timed and stopped together with every process that it started.
    """

    def __init__(self, module: str, *, user_code: bool = False) -> None:
        self._module = module
        self._user_code = user_code
        self._process: subprocess.Popen[bytes] | None = None
        self._lifeline: IO[bytes] | None = None
        self._forget()
        atexit.register(self.stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        self._process = None
        self._is_ready = False
        self._cut_lifeline()
        self._lock = threading.Lock()
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()

    def _cut_lifeline(self) -> None:
        lifeline, self._lifeline = self._lifeline, None
        if lifeline is not None:
            lifeline.close()

    @property
    def is_running(self) -> bool:
        process = self._process
        return process is not None and process.poll() is None

    def start(self) -> None:
        """Let the child load its modules while the caller does something else."""
        with self._lock:
            if not self.is_running:
                self._start()

    def run(self, function: str, *arguments: Any, seconds: float) -> tuple[list[Any], str | None]:
        """All that `function(*arguments)` yielded, and why it was cut short, if it was."""
        results: list[Any] = []
        with self._lock:
            try:
                results.extend(self._stream(function, arguments, seconds))
            except Stopped as reason:
                self.stop()
                return results, str(reason)
            except BaseException:
                self.stop()
                raise
        return results, None

    def _stream(self, function: str, arguments: Any, seconds: float) -> Iterator[Any]:
        if not self.is_running:
            self._start()
        if not self._is_ready:
            self._receive(time.monotonic() + _START_SECONDS, "the worker process did not start")
            self._is_ready = True
        assert self._process is not None and self._process.stdin is not None
        deadline = time.monotonic() + _by_the_clock(seconds, self._user_code)
        with contextlib.suppress(OSError):  # A dead worker shows below, as the end of its output.
            self._process.stdin.write(pickle.dumps((function, arguments, seconds)))
            self._process.stdin.flush()
        lateness = f"the time limit of {seconds:g} s was reached"
        is_watched = self._user_code and stopwatch.CAN_WATCH_SESSIONS
        timer = stopwatch.SessionTimer(self._process.pid, seconds) if is_watched else None
        try:
            while (message := self._receive(deadline, lateness, timer))[0] == "result":
                yield message[1]
        except Stopped as reason:
            stopwatch.charge(seconds if str(reason) == lateness else 0)
            raise
        failure, used = message[1]
        stopwatch.charge(used)
        if failure is not None:
            raise Stopped(failure)

    def _receive(
        self, deadline: float, lateness: str, timer: stopwatch.SessionTimer | None = None
    ) -> tuple[str, Any]:
        while True:
            left = max(0.0, deadline - time.monotonic())
            try:
                message = self._messages.get(timeout=min(left, timer.pause) if timer else left)
            except queue.Empty:
                if not timer or not left or timer.has_run_out():
                    raise Stopped(lateness) from None
            else:
                if message[0] != "ended":
                    return message
                raise Stopped(lateness if self._ran_out_of_time() else "the worker process died")

    def _ran_out_of_time(self) -> bool:
        if (process := self._process) and _COUNTS_PROCESSOR_TIME and not self._user_code:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.wait(_GRACE_SECONDS) == -signal.SIGPROF
        return False

    def _start(self) -> None:
        self.stop()
        self._messages, self._is_ready = queue.SimpleQueue(), False
        package = os.path.dirname(sys.modules["covarify"].__path__[0])
        watched, held = _pipe()
        self._lifeline = open(held, "wb", buffering=0)  # noqa: SIM115  (it lives with the child)
        options = [self._module, str(int(self._user_code)), str(watched), *map(str, sys.path)]
        with open(watched, "rb", buffering=0), _holding_back_interrupts():
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, package, *options],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **ONE_THREAD, "PYTHONHASHSEED": "0"},
                start_new_session=self._user_code,
                pass_fds=[watched] if sys.platform == "linux" else [],
            )
        pipe = self._process.stdout
        threading.Thread(target=_listen, args=(pipe, self._messages), daemon=True).start()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None and process.stdin is not None:
            if self._user_code:
                _kill_group(process.pid)
            process.kill()
            process.wait()
            with contextlib.suppress(OSError):
                process.stdin.close()
            self._cut_lifeline()


def _by_the_clock(seconds: float, user_code: bool) -> float:
    is_a_backstop = stopwatch.CAN_WATCH_SESSIONS if user_code else _COUNTS_PROCESSOR_TIME
    return seconds * _MOST_SLOWDOWN + _GRACE_SECONDS if is_a_backstop else seconds


@contextlib.contextmanager
def _time_limit(seconds: float, user_code: bool, silence: int) -> Iterator[None]:
    """Either timer ends the process, even in native code. The clock's is for an orphan."""
    is_counted = _COUNTS_PROCESSOR_TIME and not user_code
    latest = _by_the_clock(seconds, user_code) + _GRACE_SECONDS
    faulthandler.dump_traceback_later(latest, exit=True, file=silence)
    if is_counted:
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, max(seconds, 1e-6))  # 0 would turn it off.
    try:
        yield
    finally:
        if is_counted:
            signal.setitimer(signal.ITIMER_PROF, 0)
        faulthandler.cancel_dump_traceback_later()


def _pipe() -> tuple[int, int]:
    """Clear of the numbers of the standard streams, which are free if one of those is closed."""
    ends = os.pipe()
    if min(ends) > 2:
        return ends
    try:
        return _pipe()
    finally:
        for end in ends:
            os.close(end)


class _Output(io.FileIO):
    """For users' code: that nobody reads what a claim prints is no failure of the claim."""

    def write(self, content: Any) -> int:
        with contextlib.suppress(BrokenPipeError):
            return super().write(content)
        return len(content)


@contextlib.contextmanager
def _holding_back_interrupts() -> Iterator[None]:
    """A child inherits this, so Ctrl-C cannot reach it before it is ready to ignore that."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _listen(pipe: IO[bytes], messages: "queue.SimpleQueue[tuple[str, Any]]") -> None:
    with pipe, contextlib.suppress(Exception):
        while True:
            messages.put(pickle.load(pipe))
    messages.put(("ended", None))


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):  # It has ended already.
            os.killpg(leader, signal.SIGKILL)


def _requests(user_code: bool) -> Iterator[Any]:
    """What the parent asks for, until it is gone."""
    if not user_code:
        return iter(lambda: pickle.load(sys.stdin.buffer), None)
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # So that input() cannot take a request.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def watch() -> None:
        with contextlib.suppress(EOFError):
            while True:
                requests.put(pickle.load(pipe))
        _kill_group(os.getpid())
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    return iter(requests.get, None)


def _die_with_parent(lifeline: int, with_group: bool) -> None:
    """Have Linux kill us when the parent's end of this pipe closes, even inside native code."""
    if sys.platform == "linux":
        import fcntl

        os.set_inheritable(lifeline, False)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid() if with_group else os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def serve(module_name: str, for_users: str, lifeline: str, *folders: str) -> None:
    """The child's loop. It ends when the parent closes the pipe, or dies."""
    user_code, process = bool(int(for_users)), os.getpid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _die_with_parent(int(lifeline), with_group=user_code)
    own_imports.prefer(sys.path)
    sys.path[:] = folders
    silence = os.open(os.devnull, os.O_WRONLY)  # First, so that it fills a closed standard error.
    replies = os.fdopen(os.dup(1), "wb")
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        os.register_at_fork(after_in_child=lambda: os.dup2(silence, replies.fileno()))
    os.dup2(2 if user_code else silence, 1)
    if user_code:
        raw, encoding = _Output(1, "w", closefd=False), sys.stdout.encoding
        sys.stdout = sys.stderr = io.TextIOWrapper(
            io.BufferedWriter(raw), encoding, "backslashreplace", line_buffering=True
        )
    elif sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # A lower limit is already in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))

    def reply(kind: str, content: Any = None) -> None:
        if os.getpid() != process:  # User code forked, and would answer the next request too.
            os._exit(0)
        replies.write(pickle.dumps((kind, content)))
        replies.flush()

    module = importlib.import_module(module_name)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    with contextlib.suppress(EOFError, BrokenPipeError):
        reply("ready")
        for function, arguments, seconds in _requests(user_code):
            failure, start = None, time.process_time()
            try:
                with _time_limit(seconds, user_code, silence):
                    for result in getattr(module, function)(*arguments):
                        reply("result", result)
            except MemoryError:
                failure = "the memory limit was reached"
            except Exception as error:
                failure = f"the search failed with {type(error).__name__}: {error}"
            reply("done", (failure, time.process_time() - start))
    os._exit(0)
