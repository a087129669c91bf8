"""The keywords of an optimiser: constants, schedules and options."""

import difflib
import inspect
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


def name_of(code: Any) -> str:
    name = getattr(getattr(code, "func", code), "__name__", "<")
    return "the optimiser" if name.startswith("<") else name


def check_names(code: Any, given: Mapping[str, Any], *positional: Any) -> None:
    """Raises `TypeError` if the function or class cannot be called with these keywords."""
    try:
        signature = inspect.signature(code)
    except ValueError:
        return
    parameters = list(signature.parameters.values())[len(positional) :]
    names = [x.name for x in parameters if x.kind in (x.POSITIONAL_OR_KEYWORD, x.KEYWORD_ONLY)]
    if all(each.kind is not each.VAR_KEYWORD for each in parameters):
        for name in (name for name in given if name not in names):
            near = difflib.get_close_matches(name, names, 1)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise TypeError(
                f"{name_of(code)} has no keyword {name}.{hint} "
                f"Its keywords are: {', '.join(names) or 'none'}"
            )
    try:
        signature.bind(*positional, **given)
    except TypeError as error:
        raise TypeError(f"{name_of(code)} is {error}. Give it as a keyword") from None
