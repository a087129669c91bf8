"""One optimiser, built on a traced parameter, whose state can be looked at and replaced."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch

from ...symbolic.kernel.terms import ONE, ZERO, Term
from ...symbolic.statements.errors import StatementError
from .. import arrays, operations, scalars
from ..arrays import Array
from ..errors import Unreadable
from ..factories import name_of
from ..keywords import Keywords
from ..traced_rule import gradient, parameters
from . import schedules
from .session import Session
from .state import Path, Surroundings, Walk
from .tensors import Cell, array_of, tensor, write
from .traced_numbers import Number, as_number
from .watch import watched

Leaves = dict[Path, Array]


@dataclass
class Code:
    """What is being read, and what every instance of it must agree on."""

    factory: Any
    keywords: Keywords
    layer: bool
    routes: dict[Any, Any] = field(default_factory=dict)
    before: Surroundings | None = None

    def surroundings(self) -> Surroundings:
        """They must never change, or one run would leave a trace in the next."""
        now = Surroundings({name_of(self.factory): self.factory, **self.keywords.given})
        self.before = self.before or now
        self.before.require_unchanged(now)
        return self.before


def _exact(value: Any) -> Any:
    """A plain number as a traced one, so that Python's arithmetic on it does not round."""
    if isinstance(value, int | float) and type(value) is not bool:
        with contextlib.suppress(Unreadable):
            return as_number(value)
    return value


class _State(dict[Any, Any]):
    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, _exact(value))


class Instance:
    """`answer` settles each `if` on a traced value, and may be changed between steps."""

    def __init__(self, code: Code, answer: Callable[[Term], bool]) -> None:
        self.code, self.answer = code, answer
        self.parameter = tensor(parameters(code.layer))
        self.parameter.requires_grad = True
        given = code.keywords.filled(lambda x: Number(x.term), lambda x: Number(x.at(ZERO)))
        self.optimiser = self._call(lambda: code.factory([self.parameter], **given))
        if not isinstance(self.optimiser, torch.optim.Optimizer):
            raise StatementError(
                f"{name_of(code.factory)} must give a torch.optim.Optimizer, not a "
                f"{type(self.optimiser).__name__}"
            )
        code.routes = schedules.routes(code.keywords, self.optimiser)
        if isinstance(state := getattr(self.optimiser, "state", None), defaultdict):
            state.default_factory = (
                _State if state.default_factory is dict else state.default_factory
            )
        self._shared = code.surroundings().seen

    def _call(self, code: Callable[[], Any]) -> Any:
        return watched(code, Session(self.answer))

    def _walk(self, change: Callable[[Path, Any], Any]) -> Walk:
        walk = Walk(self.parameter, self._shared, change)
        walk.visit(("parameter",), self.parameter)
        walk.visit(("self",), self.optimiser)
        return walk

    def look(self) -> tuple[dict[Path, Any], Leaves, Leaves]:
        """The form of the state, its values, and what each tensor was made as."""
        walk = self._walk(lambda path, leaf: _exact(leaf))
        cells = {path: leaf for path, leaf in walk.leaves.items() if isinstance(leaf, Cell)}
        values = {path: cell.array for path, cell in cells.items()}
        for path, leaf in walk.leaves.items():
            if type(leaf) in (Number, bool):
                values[path] = Array(as_number(leaf).term)
            elif path not in cells:
                walk.form[path] = repr(leaf)
        return walk.form, values, {path: cell.born for path, cell in cells.items()}

    def load(self, values: Mapping[Path, Array]) -> None:
        def change(path: Path, leaf: Any) -> Any:
            if path not in values:
                return _exact(leaf)
            if isinstance(leaf, Cell):
                leaf.array = values[path]
                return leaf
            term = values[path].term
            if type(leaf) is bool:  # A real one, since `is True` cannot be traced.
                return term is ONE or (term is not ZERO and self.answer(scalars.holds(term)))
            return Number(term, as_number(leaf).kind)

        self._walk(change)

    def step(self, count: Term) -> Array:
        """How far one step moves free parameters, with a free gradient."""
        start = parameters(self.code.layer)
        write(self.parameter, start)
        self.parameter.grad = tensor(gradient(self.code.layer))
        self._schedule(count)
        self._call(lambda: self.optimiser.step())
        self._schedule(ZERO)
        self.code.surroundings()
        end = array_of(self.parameter)
        if end.shape != start.shape:
            raise Unreadable("it changes the shape of the parameters")
        term = _moved_from(start.term, end.term)
        if term is None:
            return arrays.entrywise(operations.subtract, end, start)
        return Array(term, start.shape, start.axes)

    def _schedule(self, count: Term) -> None:
        given = self.code.keywords.values
        schedules.follow(self.optimiser, self.code.routes, given, lambda x: Number(x.at(count)))


def _moved_from(start: Term, end: Term, depth: int = 12) -> Term | None:
    """`end` − `start`, if `start` is plainly a part of that sum, and so cancels."""
    if end is start:
        return operations.scaled(ZERO, start)
    if depth and end.shape and end.operator == "add":
        for part, other in (end.arguments, end.arguments[::-1]):
            if rest := _moved_from(start, part, depth - 1):
                return operations.add(rest, other)
    elif depth and end.shape and end.operator == "multiply" and not end.arguments[0].shape:
        factor, part = end.arguments
        if rest := _moved_from(start, part, depth - 1):
            is_decay = factor.operator == "add" and factor.arguments[:-1] == (ONE,)
            change = factor.arguments[1] if is_decay else operations.subtract(factor, ONE)
            return operations.add(operations.scaled(change, start), operations.scaled(factor, rest))
    return None
