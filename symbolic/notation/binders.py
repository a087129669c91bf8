"""The core's nameless binders, opened into the notation that names its variables."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from ..kernel.errors import Rejected
from ..kernel.scopes import fresh, instantiate, last
from ..kernel.terms import (
    BINDERS,
    FUNCTIONS,
    NAMING,
    ONE,
    SCOPES,
    VARIABLES,
    ZERO,
    Term,
    fold,
    make,
    rebuild,
    replace,
    subterms,
    whole_number,
)

_NAMED = {
    **{"series": "sum", "range_product": "product", "each": "for_range"},
    **{"table": "tabulate", "always": "forall"},
}
_LETTERS = {"index": "ijklpqrs", "value": "uvw", "matrix": "UVW", "slot": "ξζ"}
SLOPES = (*BINDERS, "hessian")
Rewrite = Callable[[Term], Term | None]  # An equal term, or None to leave it.


class Binders:
    """Opens the binders of one term. Their variables get letters once all is rewritten."""

    def __init__(self) -> None:
        self._variables: dict[Any, Term] = {}
        self._kinds: dict[Term, str] = {}
        self._ends: dict[Term, Term] = {}  # Of the indices that start at 0.

    def variable(self, kind: str, key: Any, like: Term = ZERO) -> Term:
        """A new variable, which is the same one for the same key and shape."""
        if (kind, key, like.shape) not in self._variables:
            new = self._variables[kind, key, like.shape] = fresh(like)
            self._kinds[new] = kind
        return self._variables[kind, key, like.shape]

    def is_new(self, variable: Term) -> bool:
        return variable in self._kinds

    def runs_over(self, index: Term, size: Term) -> bool:
        return self._ends.get(index) in (last(size), -1 + size)

    def is_inside(self, index: Term, size: Term) -> bool:
        """Whether the index is sure to be one of 0, ..., size − 1."""
        if (value := whole_number(index)) is not None:
            return 0 <= value < (whole_number(size) or 1)
        return self.runs_over(index, size)

    def rewrite(self, root: Term, improve: Rewrite, recognise: Rewrite | None = None) -> Term:
        """With names for all binders, and `improve` applied to each subterm, leaves first.

        `recognise` sees each subterm before that, while the binders inside it are still nameless.
        """
        opened: dict[Any, tuple[Term, str, list[Term]]] = {}

        def children(place: Any) -> list[Any]:
            term, depth = place
            if place not in opened:
                term = (recognise and recognise(term)) or term
                opened[place] = term, *self._opened(term, depth)
            _, operator, arguments = opened[place]
            return [(part, depth + (operator in _NAMED.values())) for part in arguments]

        def visit(place: Any, parts: list[Term]) -> Term:
            term, operator, _ = opened[place]
            is_opened = operator != term.operator
            named = make(operator, *parts) if is_opened else rebuild(term, parts)
            with suppress(Rejected):  # The better form may pass a limit that this one does not.
                return improve(named) or named
            return named

        start: Any = root, 0
        return fold(start, visit, children=children)

    def _opened(self, term: Term, depth: int) -> tuple[str, list[Term]]:
        """The operator and arguments that stand for the term."""
        if term.operator in SCOPES and not term.loose:
            with suppress(Rejected):  # A body may use its variable at two shapes.
                return _NAMED[term.operator], self._named(term, depth)
        return term.operator, list(term.arguments)

    def _named(self, binder: Term, depth: int) -> list[Term]:
        body, *limits = binder.arguments
        if binder.operator == "always":
            like = _bound_by(binder)
            kind = "matrix" if like.shape and like.columns is not ONE else "value"
            value = self.variable(kind, depth, like)
            return [instantiate(body, value), value, instantiate(limits[0], value)]
        if binder.operator != "table":
            index = self._index(depth, *limits)
            return [instantiate(body, index), index, *limits]
        sizes = binder.rows, binder.columns
        indices = [self._index((depth, axis), ZERO, last(size)) for axis, size in enumerate(sizes)]
        used = [ZERO if size is ONE else index for index, size in zip(indices, sizes, strict=True)]
        return [instantiate(body, *used), *indices, *sizes]

    def _index(self, place: Any, low: Term, high: Term) -> Term:
        index = self.variable("index", (place, low, high))
        if low is ZERO:
            self._ends[index] = high
        return index

    def lettered(self, root: Term, taken: Collection[str]) -> Term:
        """With an unused letter for each new variable."""
        terms = dict.fromkeys(subterms(root) if self._kinds else ())
        kinds = {term: kind for term, kind in self._kinds.items() if term in terms}
        used = {*taken, *names_among(terms)}
        letters = {kind: (x for x in _letters(kind) if x not in used) for kind in _LETTERS}
        names = {
            term: make(term.operator, *term.arguments, data=next(letters[kind]))
            for term, kind in kinds.items()
        }
        return replace(root, names) if names else root


def binds(term: Term) -> bool:
    return term.operator in (*NAMING, *SLOPES)


def names_among(terms: Collection[Term]) -> set[str]:
    """Those of the variables and the functions."""
    variables = {term.data for term in terms if term.operator in VARIABLES}
    return variables | {term.data[0] for term in terms if term.operator in FUNCTIONS}


def _letters(kind: str) -> Iterator[str]:
    return (f"{letter}{lap or ''}" for lap in count() for letter in _LETTERS[kind])


def _bound_by(quantifier: Term) -> Term:
    """A term with the shape of the variable that an `always` binds."""
    matrices = {
        term.shape: term for term in subterms(quantifier) if term.operator == "bound_matrix"
    }
    for like in (ZERO, *matrices.values()):
        with suppress(Rejected):
            for part in quantifier.arguments:
                instantiate(part, fresh(like))
            return like
    raise Rejected("no value fits the bound variable")
