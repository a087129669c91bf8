"""The keywords of an optimiser: constants, schedules and options."""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy
from sympy.core.function import UndefinedFunction

from ..symbolic.kernel.terms import Term, replace
from ..symbolic.learning.rules.recurrence import COUNTER
from ..symbolic.learning.rules.rule import is_taken
from ..symbolic.statements.errors import StatementError
from ..symbolic.statements.from_sympy import Reader
from ..symbolic.statements.symbols import Symbols
from ..symbolic.statements.vocabulary.functions import function
from .floats import exact


@dataclass(frozen=True)
class Constant:
    """A float or a SymPy scalar, which a tracer must follow through the code."""

    term: Term


@dataclass(frozen=True)
class Schedule:
    """A function of the step's number. Its term is in `COUNTER`."""

    term: Term

    def at(self, count: Term) -> Term:
        return replace(self.term, {COUNTER: count})


class Keywords:
    """`values` has a `Constant` or a `Schedule` for each such keyword, also inside tuples.

    `originals` has the user's SymPy object for each variable, and for each function's name.
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.given = dict(given)
        self._reader = Reader(Symbols(is_taken))
        self._count = sympy.Dummy("count′", integer=True, nonnegative=True)
        self.values = {name: self._read(name, value) for name, value in given.items()}
        self.originals = {
            key: value
            for key, value in self._reader.symbols.originals.items()
            if value is not self._count
        }

    def _read(self, name: str, value: Any) -> Any:
        if type(value) in (tuple, list):
            return type(value)(self._read(name, part) for part in value)
        if isinstance(value, sympy.Integer):
            return int(value)
        if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral | sympy.Expr):
            return Constant(exact(value)) if math.isfinite(value) else value
        if isinstance(value, function | UndefinedFunction | sympy.Lambda):
            if isinstance(value, sympy.Lambda) and len(value.variables) != 1:
                raise StatementError(f"the schedule {name} must take only the step's number")
            term = self._scalar(name, value(self._count))
            return Schedule(replace(term, {self._reader.read(self._count): COUNTER}))
        if isinstance(value, sympy.Basic | sympy.MatrixBase):
            return Constant(self._scalar(name, value))
        return value

    def _scalar(self, name: str, value: Any) -> Term:
        term = self._reader.read(value)
        if term.sort != "s":
            raise StatementError(f"{name} must be a scalar, but it is {value}")
        return term

    def filled(
        self, constant: Callable[[Constant], Any], schedule: Callable[[Schedule], Any]
    ) -> dict[str, Any]:
        """The keywords to call the real code with."""

        def fill(value: Any) -> Any:
            if type(value) in (tuple, list):
                return type(value)(map(fill, value))
            if isinstance(value, Constant):
                return constant(value)
            return schedule(value) if isinstance(value, Schedule) else value

        return {name: fill(value) for name, value in self.values.items()}
