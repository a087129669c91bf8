"""Binders whose variables are named apart: no name is bound again inside its own scope."""

from collections.abc import Callable, Sequence

from ..symbolic.kernel.scopes import fresh
from ..symbolic.kernel.terms import NAMING, ONE, Term, fold, make, named_by, subterms


def names_of(term: Term) -> Sequence[Term]:
    return named_by(term.operator, term.arguments) if term.operator in NAMING else ()


def closed_parts(binder: Term) -> list[Term]:
    """The largest parts of the body that have one value throughout the binder's range."""
    body = binder.arguments[0]
    inner = {name for term in (binder, *subterms(body)) for name in names_of(term)}

    def visit(term: Term, below: list[frozenset[Term]]) -> frozenset[Term]:
        return frozenset(inner & {term}).union(*below).difference(names_of(term))

    free: dict[Term, frozenset[Term]] = {}
    fold(body, visit, free)
    reached: dict[Term, None] = {}
    fold(body, lambda *_: None, reached, lambda term: term.arguments if free[term] else ())
    return [term for term in reached if not free[term] and term.operator != "number"]


def tabulated(entry: Callable[[Term, Term], Term], rows: Term, columns: Term) -> Term:
    row, column = fresh(), fresh()
    return make("tabulate", entry(row, column), row, column, rows, columns)


def unit_column(size: Term, index: Term) -> Term:
    return tabulated(lambda row, column: make("delta", row, index), size, ONE)
