"""Python variables that a rule's code changes. One call of it would fix their first values."""

import dataclasses
import functools
import inspect
import io
import numbers
import os
import random
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import sympy

MOST_OBJECTS = 20_000
INSTALLED = (f"{os.sep}site-packages{os.sep}", f"{os.sep}dist-packages{os.sep}")
RANDOMNESS = "it draws random numbers, but a rule must be deterministic"
_FRESH_GENERATORS = {"default_rng", "RandomState", "Random", "SystemRandom", "urandom"}
_PACKAGE = Path(__file__).parents[3]
_OURS = tuple(f"{each.resolve()}{os.sep}" for each in (_PACKAGE, _PACKAGE / "symbolic"))
_CONTAINERS = (tuple, list, deque, dict, set)
Line = tuple[str, int]


class _Seen(NamedTuple):
    """An object that the code can reach."""

    value: Any  # What may change in it. None if that cannot be seen.
    complaint: str  # If it does.
    line: Line  # Of the function that reaches it.


@contextmanager
def unchanging(function: Any, error: Callable[[str, Line], Exception]) -> Iterator[None]:
    """Raises `error(reason, line)` if what the function can reach is not the same afterwards."""
    before = _reachable(function)

    def compare() -> None:
        for old, new in zip(before, _reachable(function), strict=False):
            if old.value is None or old.value != new.value:
                raise error(old.complaint, old.line)

    try:
        yield
    except Exception:
        compare()  # The likelier cause.
        raise
    compare()


@functools.cache
def is_installed(file: str) -> bool:
    """Whether the file is a library's, Python's or ours."""
    return (
        file.startswith((sysconfig.get_path("stdlib"), "<frozen"))
        or os.path.realpath(file).startswith(_OURS)
        or any(folder in file for folder in INSTALLED)
    )


class _Itself:
    """Compares by identity, since `==` on a traced value or an array gives no truth value."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other.thing is self.thing

    def __hash__(self) -> int:
        return id(self.thing)


def _reachable(root: Any) -> list[_Seen]:
    """The nearest objects first, so that a large data set does not crowd out a counter."""
    found: list[_Seen] = []
    waiting, seen = deque([("", root, ("", 0))]), {}
    while waiting and len(found) < MOST_OBJECTS:
        name, thing, line = waiting.popleft()
        if (state := _generator_state(thing)) is not None:
            found.append(_Seen(state, RANDOMNESS, line))
            continue
        if isinstance(thing, Iterator) and not isinstance(thing, io.IOBase):
            reason = f"it uses the iterator {name}. Count with a number in the state"
            found.append(_Seen(None, reason, line))
            continue
        reason = f"it changes the Python variable {name}. Keep that in the state"
        found.append(_Seen(_value(thing), reason, line))
        if id(thing) not in seen:
            seen[id(thing)] = thing
            if inspect.isfunction(thing) and not is_installed(thing.__code__.co_filename):
                line = thing.__code__.co_filename, thing.__code__.co_firstlineno
                if _FRESH_GENERATORS & _names(thing.__code__):
                    found.append(_Seen(None, RANDOMNESS, line))
            waiting += [(label, part, line) for label, part in _parts(name, thing)]
    return found


def _value(thing: Any) -> Any:
    """Numbers go by value, since optax's schedules rebind a 90 to 90.0."""
    if isinstance(thing, sympy.MatrixBase):
        return tuple(thing)
    if isinstance(thing, numbers.Number | str | sympy.Basic):
        return (thing,)  # In a tuple, a NaN equals itself.
    if isinstance(thing, _CONTAINERS):
        return type(thing), len(thing)
    numpy = sys.modules.get("numpy")
    return hash(thing.tobytes()) if numpy and isinstance(thing, numpy.ndarray) else _Itself(thing)


def _generator_state(thing: Any) -> str | None:
    if thing is random or type(thing) is random.Random:
        return repr(hash(thing.getstate()))
    if (numpy := sys.modules.get("numpy")) is None:
        return None
    if thing is numpy or thing is numpy.random or isinstance(thing, numpy.random.RandomState):
        _, key, *rest = (numpy.random if thing is numpy else thing).get_state()
        return repr((hash(key.tobytes()), rest))
    return repr(thing.bit_generator.state) if isinstance(thing, numpy.random.Generator) else None


def _names(code: Any) -> set[str]:
    inner = (_names(each) for each in code.co_consts if inspect.iscode(each))
    return set(code.co_names).union(*inner)


def _parts(name: str, thing: Any) -> list[tuple[str, Any]]:
    if inspect.isfunction(thing):
        return _parts_of_function(name, thing)
    if inspect.ismethod(thing) or inspect.isbuiltin(thing):
        return [(name, thing.__self__), (name, getattr(thing, "__func__", None))]
    if isinstance(thing, staticmethod | classmethod):
        return [(name, thing.__func__)]
    if isinstance(thing, property):
        return [(name, thing.fget)]
    if isinstance(thing, functools.partial):
        return [(name, thing.func), (name, thing.args), (name, thing.keywords)]
    if isinstance(thing, _CONTAINERS):
        parts = [*thing, *thing.values()] if isinstance(thing, dict) else thing
        return [(name, part) for part in parts]
    if inspect.isclass(thing):
        return [*vars(thing).items(), (name, thing.__bases__)] if _is_users(thing) else []
    if _is_users(type(thing)) or type(thing).__name__ in ("SimpleNamespace", "Namespace"):
        members = (member for each in type(thing).__mro__ for member in vars(each).items())
        slots = [(x, getattr(thing, x, None)) for x, y in members if inspect.ismemberdescriptor(y)]
        return [*getattr(thing, "__dict__", {}).items(), *slots, (name, type(thing))]
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(type(thing)) else ()
    return [(each.name, getattr(thing, "__dict__", {}).get(each.name)) for each in fields]


def _parts_of_function(name: str, function: Any) -> list[tuple[str, Any]]:
    code, parts = function.__code__, []
    for label, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            parts.append((label, cell.cell_contents))
        except ValueError:
            parts.append((label, None))
    if is_installed(code.co_filename):
        return parts
    names = sorted(_names(code))
    parts += [(x, function.__globals__.get(x)) for x in names]
    modules = [part for _, part in parts if inspect.ismodule(part) and not _is_a_library(part)]
    parts += [(x, vars(module).get(x)) for module in modules for x in names]
    defaults = function.__defaults__, function.__kwdefaults__
    return [*parts, *vars(function).items(), (name, defaults)]


def _is_users(kind: type) -> bool:
    """SymPy's objects fill their caches as they are used."""
    return not issubclass(kind, sympy.Basic) and not _is_a_library(sys.modules.get(kind.__module__))


def _is_a_library(module: Any) -> bool:
    if module is None or module.__name__ == "__main__":
        return False
    return is_installed(vars(module).get("__file__") or "<frozen")
