"""Calls an optimiser's code with stand-ins for the functions that would lose a formula.

`math.sqrt`, `float`, `max` and `torch.tensor` are written in C, and take only real numbers. They
are replaced for the length of the call, and act as ever for other code and other threads.
"""

import contextlib
import functools
import math
import pickle
import random
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, FrameType, FunctionType
from typing import Any

import numpy as np
import torch

from ..errors import frames_here, refusal
from .dispatch import Mode, call, has_reading
from .session import SESSION, Session, Stop
from .state import is_users
from .traced_numbers import BUILTINS, MATH

_ONE_AT_A_TIME = threading.RLock()
_READ_THROUGH = ("torch.optim.", "torch.nn.utils.clip_grad")
_PASSING_ON = ("covarify", "torch", "contextlib", "functools")
_OUTSIDE = {"time": "the clock", "posix": "the system", "nt": "the system", "io": "a file"}
_OUTSIDE["_io"] = _OUTSIDE["io"]
_RANDOM = "it draws random numbers"


def _switching(original: Any, reading: Callable[..., Any]) -> Any:
    @functools.wraps(original)
    def function(*arguments: Any, **keywords: Any) -> Any:
        session = SESSION.get()
        is_watched = session and id(sys._getframe(1).f_globals) in session.watched
        return (reading if is_watched else original)(*arguments, **keywords)

    return function


@functools.cache
def _replacements() -> list[tuple[Any, str, Any]]:
    found = [(math, name, _switching(getattr(math, name), MATH[name])) for name in MATH]
    for module, prefix in ((torch, ""), (torch.linalg, "linalg_")):
        for name, original in vars(module).items():
            is_ours = has_reading(prefix + name) or name.startswith(("_foreach_", "_fused_"))
            if is_ours and isinstance(original, BuiltinFunctionType | FunctionType):
                reading = functools.partial(call, prefix + name)
                found.append((module, name, _switching(original, reading)))
    return found


class _Watcher:
    """A profile function. It gives each module its stand-ins when its code first runs."""

    def __init__(self, session: Session, undo: contextlib.ExitStack) -> None:
        self.session, self.undo = session, undo
        self.by_original = {id(new.__wrapped__): new for _, _, new in _replacements()}

    def __call__(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call" and frame.f_back:
            names, caller = frame.f_globals, frame.f_back.f_globals
            if names is vars(random):
                self.note(_RANDOM)
            elif id(names) not in self.session.watched and self.is_optimiser(names, caller):
                self.prepare(names)
        elif event == "c_call" and id(frame.f_globals) in self.session.watched:
            if isinstance(getattr(function, "__self__", None), random.Random):
                self.note(_RANDOM)
            elif source := _OUTSIDE.get(function.__module__):
                self.note(f"it depends on {source}, through {function.__name__}")

    def is_optimiser(self, names: dict[str, Any], caller: dict[str, Any]) -> bool:
        """Not what a library calls back, such as a handler of `logging`."""
        module = str(names.get("__name__"))
        if not is_users(names) and not module.startswith(_READ_THROUGH):
            return False
        package = str(caller.get("__name__")).partition(".")[0]
        return id(caller) in self.session.watched or package in _PASSING_ON

    def prepare(self, names: dict[str, Any]) -> None:
        self.session.watched.add(id(names))
        for name, value in list(names.items()):
            if id(value) in self.by_original:
                self.undo.callback(names.__setitem__, name, value)
                names[name] = self.by_original[id(value)]
        for name in BUILTINS.keys() - names.keys():
            self.undo.callback(names.pop, name, None)
            names[name] = BUILTINS[name]

    def note(self, reason: str) -> None:
        self.session.reason = self.session.reason or refusal(reason, frames_here())


@contextlib.contextmanager
def _watching(session: Session) -> Iterator[None]:
    with _ONE_AT_A_TIME, warnings.catch_warnings(), contextlib.ExitStack() as undo:
        warnings.simplefilter("ignore")
        for module, name, new in _replacements():
            undo.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, new)
        undo.callback(SESSION.reset, SESSION.set(session))
        undo.callback(torch.set_grad_enabled, torch.is_grad_enabled())
        undo.enter_context(Mode())
        before, watcher = sys.getprofile(), _Watcher(session, undo)
        sys.setprofile(watcher)
        try:
            yield
        finally:
            sys.setprofile(before if callable(before) else None)
            getattr(before, "enable", lambda: None)()  # cProfile's is not callable.


def watched(code: Callable[[], Any], session: Session) -> Any:
    """What `code` returns. Whatever stopped it is raised, even if the code caught that."""
    generator = pickle.dumps(np.random.get_state())
    try:
        with _watching(session):
            result = code()
    except (Stop, Exception):
        if session.reason is None:
            raise
    if session.reason:
        raise session.reason
    if generator != pickle.dumps(np.random.get_state()):
        raise refusal(f"{_RANDOM}, with numpy.random")
    return result
