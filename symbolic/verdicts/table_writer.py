"""Terms and statements as the flat table of JSON that `kernel.certificate` reads."""

from collections.abc import Mapping
from typing import Any

from flint import fmpq

from ..kernel.terms import Statement, Term, fold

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
