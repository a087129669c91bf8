"""Reading terms and statements from JSON: a flat table whose rows refer to earlier rows."""

from typing import Any

from flint import fmpq

from .errors import Rejected
from .terms import Statement, Term, make

FORMAT = 2
FORMATS = (1, 2)  # Those that replay.


def _decode(operator: str, data: Any = None) -> Any:
    if operator == "number":
        return fmpq(*(int(part, 0) for part in data.split("/")))
    if isinstance(data, bool | float):  # These would pass for the integers that they equal.
        raise Rejected("an index must be an integer")
    return tuple(_decode("", item) for item in data) if isinstance(data, list) else data


def earlier(items: list[Any], index: Any) -> Any:
    """`items[index]`, without Python's negative indices."""
    if type(index) is not int or not 0 <= index < len(items):
        raise Rejected("a reference points at no earlier row")
    return items[index]


def read_table(rows: list[Any]) -> list[Term]:
    terms: list[Term] = []
    for operator, arguments, *data in rows:
        parts = [earlier(terms, index) for index in arguments]
        terms.append(make(operator, *parts, data=_decode(operator, *data)))
    return terms


def read_statement(stored: dict[str, Any], terms: list[Term]) -> Statement:
    return Statement(
        earlier(terms, stored["goal"]),
        tuple(earlier(terms, index) for index in stored["hypotheses"]),
        tuple(earlier(terms, index) for index in stored["assumptions"]),
    )


def read_witness(pairs: list[Any], terms: list[Term]) -> dict[Term | str, Term]:
    return {
        key if isinstance(key, str) else earlier(terms, key): earlier(terms, value)
        for key, value in pairs
    }
