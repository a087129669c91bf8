"""The record of an operator, and the table that the theories fill.

No field has a default, so an operator that lacks its domain fails on import. Numbers, variables,
sums, products, relations, connectives and binders have no record: they are written out where they
matter.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .terms import Shape, Term

REFUSED = None


@dataclass(frozen=True)
class _Record:
    name: str
    # The arguments as a pattern over s(calar), m(atrix) and f(ormula), then the result. The result
    # "*" is a matrix if any argument is, and "1" is the sort of the first.
    signature: tuple[str, str]

    def __post_init__(self) -> None:
        if _is_frozen or _table.setdefault(self.name, self) is not self:  # type: ignore[arg-type]
            raise RuntimeError(f"{self.name} must be one operator, of a module in `theories`")


@dataclass(frozen=True)
class Definition(_Record):
    """Notation. `meaning` replaces it by `body(*arguments)`, so no step of a proof mentions it."""

    body: Callable[..., Term]


@dataclass(frozen=True)
class Operator(_Record):
    """A primitive, which only axioms describe. Outside its domain its value is 0."""

    shape: Callable[..., Shape | None]  # From the arguments. It rejects those that do not fit.
    domain: Callable[..., Term]  # What the arguments must meet for it to be defined and real.
    smooth: Callable[..., Term] | None  # What more they must meet for it to be smooth near them.
    derivative: Callable[[Term, list[Term | None]], Term] | None  # From its arguments' slopes.
    value: Callable[..., Any]  # From its arguments' exact values or balls. None if it cannot tell.
    entries: Callable[..., Any] | None  # From the term, and its matrix arguments' entries.


_table: dict[str, Operator | Definition] = {}
_is_frozen = False
OPERATORS: Mapping[str, Operator | Definition] = MappingProxyType(_table)


def freeze() -> None:
    global _is_frozen
    _is_frozen = True


def primitive(name: str) -> Operator:
    """The record of an operator that is neither notation nor written out."""
    record = OPERATORS[name]
    if not isinstance(record, Operator):
        raise TypeError(f"{name} is notation, and must be unfolded first")
    return record
