"""Running users' files in a child process, with a time limit for each file and each verdict."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..symbolic.worker import Stopped, Worker
from .covariance_table import RuleEntry, RuleFailure
from .results import Entry, LoadFailure, Result, settle

TIMEOUT = 120.0
_PREPARE_SECONDS = 120.0


class Runner:
    """Keeps one child process, with one folder's files at a time, and replaces it if lost.

    Unless it `explains`, its results lack what only `show` and the HTML report need.
    """

    def __init__(
        self, timeout: float = TIMEOUT, cache: Path | None = None, explains: bool = True
    ) -> None:
        self._timeout, self._explains = timeout, explains
        self._cache = cache and cache.absolute()
        self._has_moved = False
        self._worker = Worker(f"{__package__}.child", user_code=True)
        self._folder: Path | None = None
        self._loaded: dict[tuple[str, Path], Any] = {}
        self._known: dict[tuple[str, str], Result] = {}

    def enter(self, folder: Path) -> None:
        """Have a process ready for the folder's files."""
        if self._worker.is_running and (folder == self._folder or self._move(folder)):
            return
        self.close()
        self._ask("prepare", self._cache, self._explains, seconds=_PREPARE_SECONDS)
        self._folder = folder

    def _move(self, folder: Path) -> bool:
        if self._folder is None:
            return False
        answers, _ = self._worker.run("move", folder, seconds=_PREPARE_SECONDS)
        if answers != [True]:
            return False
        self._has_moved |= bool(self._loaded)
        self._folder, self._loaded = folder, {}
        return True

    def load(self, file: Path) -> list[Entry] | LoadFailure:
        """The claims that the file defines."""
        loaded = self._load("load", file)
        return loaded if isinstance(loaded, LoadFailure) else list(loaded[1])

    def load_rules(self, file: Path) -> list[RuleEntry] | LoadFailure:
        """The learning rules that the file defines."""
        entries: list[RuleEntry] | LoadFailure = self._load("load_rules", file)
        return entries

    def judge(self, file: Path, name: str, under: Any, on: str, steps: int | str | None) -> str:
        """The status of `cv.covariance` for one of the file's rules, by default at every step."""
        if isinstance(loaded := self.load_rules(file), LoadFailure):
            raise RuleFailure(loaded.message)
        try:
            answer = self._ask("judge", file, name, under, on, steps, seconds=self._timeout)
        except Stopped as reason:
            raise RuleFailure(_advice(reason)) from None
        if isinstance(answer, RuleFailure):
            raise answer
        return str(answer)

    def check(self, file: Path, entry: Entry) -> Result:
        """The result of one of the file's claims, given all that it uses."""
        return settle(entry, lambda each: self.run(file, each), self._known)

    def close(self) -> None:
        self._worker.stop()
        self._folder, self._loaded, self._has_moved = None, {}, False

    def run(self, file: Path, entry: Entry) -> Result:
        """The claim's own result, whatever becomes of those that it uses."""
        if isinstance(loaded := self.load(file), LoadFailure):
            return Result(entry, problems=(loaded.message,))
        start = time.perf_counter()
        try:
            result: Result = self._ask("run", file, entry.key, seconds=self._timeout)
        except Stopped as reason:
            return Result(entry, problems=(_advice(reason),), seconds=time.perf_counter() - start)
        return replace(result, entry=entry)

    def _load(self, function: str, file: Path) -> Any:
        try:
            self.enter(file.parent)
            if (function, file) not in self._loaded:
                self._loaded[function, file] = self._ask(function, file, seconds=self._timeout)
                # The cause may be what another folder left behind, such as a registered name.
                if self._has_moved and isinstance(self._loaded[function, file], LoadFailure):
                    self.close()
                    return self._load(function, file)
        except Stopped as reason:
            return LoadFailure(str(file), _advice(reason))
        return self._loaded[function, file]

    def _ask(self, function: str, *arguments: Any, seconds: float) -> Any:
        answers, reason = self._worker.run(function, *arguments, seconds=seconds)
        if reason is not None:
            self.close()
            raise Stopped(reason)
        return answers[0]


def _advice(reason: Stopped) -> str:
    if "time limit" in str(reason):
        return f"{reason}: look for an endless loop, or raise the timeout"
    if "died" in str(reason):
        return (
            "its process ended with nothing checked: look for os._exit, a crash or lack of memory"
        )
    return str(reason)
