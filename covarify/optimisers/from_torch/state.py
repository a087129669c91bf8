"""All that an optimiser can remember: what it can reach, and what its code can.

Its state is not only `self.state`. A count may be kept in an attribute, in `param_groups`, on a
parameter, in a closure, or in a global.
"""

import dis
import enum
import functools
import logging
import pickle
import random
import sys
import sysconfig
import types
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import sympy
import torch

from ..errors import refusal
from .tensors import Cell, Tensor
from .traced_numbers import AS_TEXT, Number, is_number

Path = tuple[Any, ...]
MOST_PARTS = 100_000
_LIBRARIES = ("covarify", "torch", "numpy", "sympy", "flint", "z3", "typing_extensions")
_WRITTEN_IN_PYTHON = 1 << 9  # Py_TPFLAGS_HEAPTYPE
_STANDARD = sysconfig.get_path("stdlib")
_VALUES = (str, bytes, complex, range, slice, enum.Enum, torch.dtype, torch.device, type(None))
_RANDOM = (random.Random, np.random.Generator, np.random.RandomState, torch.Generator)
_HOLDERS: dict[type, tuple[str, ...]] = {
    types.MethodType: ("__self__", "__func__"),
    types.BuiltinMethodType: ("__self__",),
    types.MethodWrapperType: ("__self__",),
    functools.partial: ("func", "args", "keywords"),
    property: ("fget", "fset"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    types.FunctionType: ("__defaults__", "__kwdefaults__"),
}


def is_users(names: dict[str, Any]) -> bool:
    """Whether these are the globals of code that is not Python's, PyTorch's or ours."""
    package = str(names.get("__name__")).partition(".")[0]
    if package in sys.stdlib_module_names:
        return not str(names.get("__file__") or _STANDARD).startswith(_STANDARD)
    return package not in _LIBRARIES


def in_words(path: Path) -> str:
    names = (part for part in path if isinstance(part, str) and part != "cell_contents")
    return ".".join(name for name in names if name[:2] != "__")


class Walk:
    """One pass over the optimiser's own state.

    `leaves` has its numbers and its tensors' cells, and `form` has everything else. `change` may
    give a leaf another value. What is `shared` belongs to the code, and is left alone.
    """

    def __init__(
        self,
        parameter: Tensor | None = None,
        shared: Any = (),
        change: Callable[[Path, Any], Any] = lambda path, leaf: leaf,
    ) -> None:
        self.parameter, self.shared, self.change = parameter, shared, change
        self.leaves: dict[Path, Any] = {}
        self.form: dict[Path, Any] = {}
        self.seen: dict[int, tuple[Path, Any]] = {}

    def visit(self, path: Path, thing: Any) -> Any:
        """What should stand in the thing's place."""
        if len(self.form) > MOST_PARTS or len(path) > 100:
            raise refusal(f"too much can be reached from {in_words(path[:3])} to tell its state")
        if is_number(thing):
            return self.number(path, thing)
        if isinstance(thing, sympy.Basic):  # It fills its caches as it is used.
            self.form[path] = thing
        elif isinstance(thing, _VALUES):
            self.form[path] = repr(thing)
        elif isinstance(thing, tuple):
            self.form[path] = tuple, len(thing)
            parts = [self.visit((*path, k), part) for k, part in enumerate(thing)]
            if any(new is not old for new, old in zip(parts, thing, strict=True)):
                return tuple(parts) if isinstance(thing, torch.Size) else _like(thing, parts)
        elif id(thing) in self.shared:
            self.form[path] = "shared", self.shared[id(thing)][0]
        elif self.is_new(path, thing):
            self.form[path] = type(thing).__qualname__, self.inside(path, thing)
        return thing

    def number(self, path: Path, value: Any) -> Any:
        self.form[path] = bool if type(value) is bool else Number
        self.leaves[path] = self.change(path, value)
        return self.leaves[path]

    def is_new(self, path: Path, thing: Any) -> bool:
        if id(thing) in self.seen:
            self.form[path] = "same as", self.seen[id(thing)][0]
            return False
        self.seen[id(thing)] = path, thing
        return True

    def inside(self, path: Path, thing: Any) -> Any:
        """Visits the parts of an object, and gives what else there is to tell it by."""
        if isinstance(thing, _RANDOM):
            raise refusal(f"it draws random numbers, from {in_words(path)}")
        if isinstance(thing, Iterator):
            raise refusal(
                f"{in_words(path)} is an iterator, whose state cannot be seen. Count with a number"
            )
        if isinstance(thing, type | types.ModuleType | logging.Logger):
            return getattr(thing, "__name__", None)
        self.attributes(path, thing)
        if isinstance(thing, Tensor):
            self.visit((*path, "__cell"), thing.traced_cell)
            return thing.traced_view
        if isinstance(thing, dict):
            return self.entries(path, thing)
        if isinstance(thing, list | deque):
            for index, part in enumerate(list(thing)):
                if (new := self.visit((*path, index), part)) is not part:
                    thing[index] = new
            return len(thing)
        if isinstance(thing, set | frozenset):
            return frozenset(map(self.key, thing))
        if isinstance(thing, Cell):
            if self.parameter is not None and thing is not self.parameter.traced_cell:
                self.leaves[path] = self.change(path, thing)
            return thing.array.shape, thing.dtype
        if isinstance(thing, weakref.ref):
            self.visit((*path, "__referent"), thing())
        elif isinstance(thing, torch.Tensor):
            return thing.detach().cpu().double().numpy().tobytes()
        elif isinstance(thing, np.ndarray | np.generic):
            return thing.tobytes()
        elif isinstance(thing, types.FunctionType):
            for name, cell in zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True):
                self.visit((*path, name), cell)
            return thing.__code__
        elif not hasattr(thing, "__dict__") and not _slots(thing) and type(thing) not in _HOLDERS:
            return self.opaque(path, thing)
        return None

    def opaque(self, path: Path, thing: Any) -> Any:
        try:
            return pickle.dumps(thing)
        except (pickle.PicklingError, TypeError):
            return None

    def key(self, key: Any) -> Any:
        """A key as it is in every run."""
        if self.parameter is not None and type(key) is int and key == id(self.parameter):
            return ("id",)
        if isinstance(key, str) and AS_TEXT in key:
            raise refusal(f"the key {key} is made from a value that is only known when it runs")
        if isinstance(key, Tensor):
            return ("parameter" if key is self.parameter else "tensor",)
        if isinstance(key, tuple):
            return tuple(map(self.key, key))
        return key.term if type(key) is Number else key

    def entries(self, path: Path, mapping: dict[Any, Any], skip: tuple[str, ...] = ()) -> Any:
        items = [(key, value) for key, value in mapping.items() if self.key(key) not in skip]
        for key, value in items:
            if (new := self.visit((*path, self.key(key)), value)) is not value:
                mapping[key] = new
        return tuple(self.key(key) for key, _ in items)

    def attributes(self, path: Path, thing: Any) -> None:
        if isinstance(thing, Cell):
            return
        if isinstance(getattr(thing, "__dict__", None), dict):
            self.entries((*path, "__dict"), vars(thing), Tensor.OURS)
        for name in (*_HOLDERS.get(type(thing), ()), *_slots(thing)):
            try:
                value = getattr(thing, name)
            except (AttributeError, ValueError):  # An empty slot or cell.
                continue
            new = self.visit((*path, name), value)
            if new is not value and type(thing) not in _HOLDERS:
                object.__setattr__(thing, name, new)


def _like(original: tuple[Any, ...], parts: list[Any]) -> tuple[Any, ...]:
    return tuple.__new__(type(original), parts)


def _slots(thing: Any) -> list[str]:
    if isinstance(thing, types.CellType):
        return ["cell_contents"]
    classes = (vars(each) for each in type(thing).__mro__ if "__slots__" in vars(each))
    members = (member for each in classes for member in each.items())
    return [name for name, member in members if isinstance(member, types.MemberDescriptorType)]


class Surroundings(Walk):
    """What the code can reach without the optimiser: its classes, globals and options."""

    def __init__(self, roots: dict[str, Any]) -> None:
        super().__init__()
        self.entries((), dict(roots))

    def number(self, path: Path, value: Any) -> Any:
        self.form[path] = value.term if type(value) is Number else repr(value)
        return value

    def inside(self, path: Path, thing: Any) -> Any:
        if isinstance(thing, type):
            module = sys.modules.get(thing.__module__)
            # A class that `exec` made in a bare namespace claims to be built in.
            is_stray = thing.__module__ == "builtins" and thing.__flags__ & _WRITTEN_IN_PYTHON
            if is_stray or is_users(vars(module) if module else {"__name__": thing.__module__}):
                members = {k: v for k, v in vars(thing).items() if k != "__slotnames__"}
                self.entries((thing.__name__, id(thing)), members)
                self.visit((*path, "__bases"), thing.__bases__)
        elif isinstance(thing, types.FunctionType) and is_users(thing.__globals__):
            self.globals_of(thing)
        elif not isinstance(thing, Cell):
            self.visit((*path, "__class"), type(thing))
        return thing.array if isinstance(thing, Cell) else super().inside(path, thing)

    def globals_of(self, function: types.FunctionType) -> None:
        used, names = _names_in(function.__code__)
        waiting = [(name, function.__globals__.get(name)) for name in used]
        waiting += [(name, sys.modules[name]) for name in names if name in sys.modules]
        modules = set()
        for name, value in waiting:
            if not isinstance(value, types.ModuleType):
                self.visit((name, id(function), len(self.form)), value)
            elif is_users(vars(value)) and value not in modules:
                modules.add(value)
                waiting += [(f"{name}.{x}", vars(value)[x]) for x in names if x in vars(value)]

    def require_unchanged(self, later: "Surroundings") -> None:
        if later.form != self.form:
            paths = (*self.form, *later.form)
            path = next(x for x in paths if self.form.get(x) != later.form.get(x))
            raise refusal(
                f"it changes {in_words(path)}, which is outside the optimiser. "
                "Keep what it must remember in self.state"
            )


@functools.lru_cache(maxsize=1024)
def _names_in(code: types.CodeType) -> tuple[list[str], list[str]]:
    """The globals that the code uses, and all its names."""
    used = {x.argval for x in dis.get_instructions(code) if x.opname.endswith("_GLOBAL")}
    names = set(code.co_names)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            used.update(_names_in(inner)[0])
            names.update(_names_in(inner)[1])
    return sorted(used), sorted(names)
