"""Python variables that an optax `update` changes. A trace would fix their first values."""

import functools
import inspect
import itertools
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .errors import RANDOMNESS, is_installed, refusal

MOST_OBJECTS = 20_000
_FRESH_GENERATORS = {"default_rng", "RandomState", "Random", "SystemRandom", "urandom"}
Line = tuple[str, int]


@contextmanager
def unchanging(function: Any) -> Iterator[None]:
    """Refuses the function if what it can reach is not the same afterwards."""
    before = _reachable(function)
    try:
        yield
    except Exception:
        _compare(before, _reachable(function))  # The likelier cause.
        raise
    _compare(before, _reachable(function))


def _compare(before: list[tuple[str, Any, Line]], after: list[tuple[str, Any, Line]]) -> None:
    for old, new in zip(before, after, strict=False):
        name, value, line = old
        if value == RANDOMNESS or (old != new and name == RANDOMNESS):
            raise refusal(RANDOMNESS, [line])
        if old != new:
            reason = f"it changes the Python variable {name}. Keep that in the optimiser's state"
            raise refusal(reason, [line])


def _reachable(root: Any) -> list[tuple[str, Any, Line]]:
    """For each object: a name, what may change in it, and the function that reaches it."""
    found: list[tuple[str, Any, Line]] = []
    waiting, seen = [("", root, ("", 0))], {}
    while waiting and len(found) < MOST_OBJECTS:
        name, thing, line = waiting.pop()
        if (state := _generator_state(thing)) is not None:
            found.append((RANDOMNESS, state, line))
        elif isinstance(thing, int | float | str | None | itertools.count | np.generic):
            found.append((name, repr(thing), line))
        elif isinstance(thing, np.ndarray):
            found.append((name, hash(thing.tobytes()), line))
        elif id(thing) not in seen:
            seen[id(thing)] = thing
            if inspect.isfunction(thing) and not is_installed(thing.__code__.co_filename):
                line = thing.__code__.co_filename, thing.__code__.co_firstlineno
                if _FRESH_GENERATORS & _names(thing.__code__):
                    found.append((name, RANDOMNESS, line))
            parts = _parts(name, thing)
            is_mutable = isinstance(thing, list | dict | set)
            found.append((name, len(thing) if is_mutable else type(thing), line))
            waiting += [(label, part, line) for label, part in parts]
    return found


def _generator_state(thing: Any) -> str | None:
    if thing is np or thing is np.random or isinstance(thing, np.random.RandomState):
        _, key, *rest = (np.random if thing is np else thing).get_state()
        return repr((hash(np.asarray(key).tobytes()), rest))
    if isinstance(thing, np.random.Generator):
        return repr(thing.bit_generator.state)
    if thing is random or type(thing) is random.Random:
        return repr(hash(thing.getstate()))
    return None


def _names(code: Any) -> set[str]:
    inner = (_names(each) for each in code.co_consts if inspect.iscode(each))
    return set(code.co_names).union(*inner)


def _parts(name: str, thing: Any) -> list[tuple[str, Any]]:
    if inspect.isfunction(thing):
        code, parts = thing.__code__, []
        for label, cell in zip(code.co_freevars, thing.__closure__ or (), strict=True):
            try:
                parts.append((label, cell.cell_contents))
            except ValueError:
                parts.append((label, None))
        if not is_installed(code.co_filename):
            parts += [(x, thing.__globals__.get(x)) for x in sorted(_names(code))]
            parts += [*vars(thing).items(), (name, thing.__defaults__)]
        return parts
    if inspect.ismethod(thing) or inspect.isbuiltin(thing):
        return [(name, thing.__self__), (name, getattr(thing, "__func__", None))]
    if isinstance(thing, functools.partial):
        return [(name, thing.func), (name, thing.args), (name, thing.keywords)]
    if isinstance(thing, tuple | list | dict):
        return [(name, part) for part in (thing.values() if isinstance(thing, dict) else thing)]
    module = inspect.getmodule(type(thing))
    if inspect.ismodule(thing) or inspect.isclass(thing):
        return []
    return [] if _is_a_library(module) else list(getattr(thing, "__dict__", {}).items())


def _is_a_library(module: Any) -> bool:
    name = getattr(module, "__name__", "__main__")
    return name not in ("__main__", "types") and is_installed(
        getattr(module, "__file__", "<frozen")
    )
