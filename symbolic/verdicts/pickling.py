"""Importing this lets terms be pickled."""

import copyreg
from typing import Any

from ..kernel.certificate import read_table
from ..kernel.terms import Term
from .table_writer import TableWriter


def _last_term(rows: list[Any]) -> Term:
    return read_table(rows)[-1]


def _as_table(term: Term) -> tuple[Any, ...]:
    table = TableWriter()
    table.index(term)
    return _last_term, (table.rows,)


# As a flat table, so that a deep term pickles, and comes back as the one term that it is.
copyreg.pickle(Term, _as_table)
