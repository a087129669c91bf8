"""The variables that the reader binds itself."""

from collections.abc import Callable

from ....kernel.terms import ZERO, Term, make, variable
from ...text import binders, shapes


def slot(like: Term, place: int = 0) -> Term:
    """A variable of that shape for a binder of ours. No paper can name it."""
    name = "ξ" + "′" * (place + 1)
    return make("matrix_variable", *like.shape, data=name) if like.shape else variable(name)


def each_entry(term: Term, function: Callable[[Term], Term]) -> Term:
    if shapes.lowered(shapes.value(term)).shape is None:
        return function(shapes.lowered(term))
    entry = slot(ZERO)
    return binders.entrywise(function(entry), entry, term)
