"""A statement that has been read."""

from dataclasses import dataclass
from typing import Any

from ..kernel.terms import Statement, Term


@dataclass(frozen=True)
class Reading:
    """A statement, the user's object for each variable and function, and remarks on the reading."""

    statement: Statement
    originals: dict[Term | str, Any]
    notes: tuple[str, ...] = ()
