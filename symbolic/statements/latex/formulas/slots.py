"""The variables that the reader binds itself."""

from collections.abc import Callable

from ....kernel.terms import ZERO, Term, make, variable
from ...text import binders, shapes


def slot(like: Term, place: int = 0) -> Term:
    """A variable of that shape for a binder of ours. No paper can name it."""
    return _like(like, "ξ" + "′" * (place + 1))


def stand_in(value: Term) -> Term:
    """A variable to differentiate in, in place of that value of a function or a sequence."""
    return _like(value, f"ξ_{value.data[0]}′")


def is_a_stand_in(name: Term) -> bool:
    return bool(name.data.startswith("ξ_") and name.data.endswith("′"))


def _like(like: Term, name: str) -> Term:
    return make("matrix_variable", *like.shape, data=name) if like.shape else variable(name)


def each_entry(term: Term, function: Callable[[Term], Term]) -> Term:
    if shapes.lowered(shapes.value(term)).shape is None:
        return function(shapes.lowered(term))
    entry = slot(ZERO)
    return binders.entrywise(function(entry), entry, term)
