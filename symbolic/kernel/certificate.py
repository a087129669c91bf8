"""Terms and statements as JSON: a flat table whose rows refer to earlier rows."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq

from .errors import Rejected
from .terms import Statement, Term, fold, make

FORMAT = 2
FORMATS = (1, 2)  # Those that replay.
_DECIMAL_BITS = 256  # Python refuses to convert very long decimals, but never hexadecimals.


class TableWriter:
    """Gives each distinct term one row `[operator, argument rows, data]`."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._indices: dict[Term, int] = {}

    def index(self, term: Term) -> int:
        return fold(term, self._write, self._indices)

    def statement(self, statement: Statement) -> dict[str, Any]:
        return {
            "goal": self.index(statement.goal),
            "hypotheses": [self.index(formula) for formula in statement.hypotheses],
            "assumptions": [self.index(formula) for formula in statement.assumptions],
        }

    def witness(self, witness: Mapping[Term | str, Term]) -> list[list[Any]]:
        return [
            [key if isinstance(key, str) else self.index(key), self.index(value)]
            for key, value in witness.items()
        ]

    def _write(self, term: Term, arguments: list[int]) -> int:
        data = [] if term.data is None else [_encode(term.data)]
        self.rows.append([term.operator, arguments, *data])
        return len(self.rows) - 1


def _encode(data: Any) -> Any:
    if isinstance(data, fmpq):
        write = str if data.height_bits() < _DECIMAL_BITS else hex
        return write(int(data.p)) + ("" if data.q == 1 else "/" + write(int(data.q)))
    return [_encode(item) for item in data] if isinstance(data, tuple) else data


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
