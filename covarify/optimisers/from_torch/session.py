"""What the stand-ins for numbers and tensors can ask of the run that they are in."""

import functools
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import NoReturn, ParamSpec, TypeVar

from ...symbolic.kernel.errors import Rejected
from ...symbolic.kernel.terms import FALSE, TRUE, Term
from ...symbolic.statements.errors import StatementError
from ..errors import Unreadable, frames_here, refusal

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Stop(BaseException):
    """Ends a run. It is no `Exception`, which the optimiser's own code might catch."""


class Session:
    """One call of the optimiser's code. `answer` says whether a formula holds, or raises."""

    def __init__(self, answer: Callable[[Term], bool]) -> None:
        self.answer = answer
        self.reason: Exception | None = None  # Kept, since a bare `except` catches even `Stop`.
        self.watched: set[int] = set()  # The ids of the globals of the optimiser's code.

    def stop(self, reason: Exception) -> NoReturn:
        self.reason = self.reason or reason
        raise Stop


SESSION: ContextVar[Session | None] = ContextVar("session", default=None)


def _session() -> Session:
    if session := SESSION.get():
        return session
    raise StatementError("this value was made while an optimiser was read, and has no number")


def refuse(reason: object) -> NoReturn:
    _session().stop(refusal(reason, frames_here()))


def decide(formula: Term) -> bool:
    """Python's `if`."""
    if formula in (TRUE, FALSE):
        return formula is TRUE
    session, watcher = _session(), sys.getprofile()
    sys.setprofile(None)  # SymPy may be asked, and it draws random numbers of its own.
    try:
        return session.answer(formula)
    except Unreadable as error:
        refuse(error)
    except Exception as error:
        session.stop(error)
    finally:
        sys.setprofile(watcher)


def guarded(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The function, with its `Unreadable` as a refusal that names the optimiser's line."""

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except (Unreadable, Rejected) as error:
            refuse(error)

    return call
