"""How far a derivative or a mean reaches, when no bracket says."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.scopes import fresh
from ....kernel.terms import Term, replace, subterms
from ...text import shapes
from .scripts import is_transposition

if TYPE_CHECKING:
    from .parser import Parser


def applied_to_what_follows(
    parser: Parser, what: str, varying: Sequence[Term] | None, take: Callable[[Term], Term]
) -> Term:
    """To the next factor, or to the whole term: whichever makes sense, unless both do and differ.

    `varying` is None if any variable may vary.
    """
    was_operand, parser.is_operand = parser.is_operand, True
    try:
        if parser.takes("-"):
            return take(-shapes.value(parser.term()))
        return _applied(parser, what, varying, take)
    finally:
        parser.is_operand = was_operand


def _applied(
    parser: Parser, what: str, varying: Sequence[Term] | None, take: Callable[[Term], Term]
) -> Term:
    first = shapes.value(parser.factor())
    position, last = parser.position, parser.last
    is_transposed = is_transposition(last.above)
    if is_transposed and first.shape is None and last.nesting < 0:
        slope = take(first)
        if not slope.shape and last.above[0].kind == "letter":
            raise Rejected("bracket what this T is for: the function, or its derivative")
        return slope.T if slope.shape else slope
    is_closed = last.nesting < 0 and not last.has_scripts
    if not parser.continues_a_term() or (is_closed and parser.sees("⋅", "×", "⊙", "⊗")):
        return take(first)
    hole = fresh(first)
    try:
        rest = parser.term(hole)
        wide = take(replace(rest, {hole: first}))
    except Rejected as error:
        parser.position, parser.last = position, last
        try:
            return take(first)
        except Rejected:
            raise error from None
    try:
        take(first)
    except Rejected:
        return wide
    inside = subterms(rest)
    if is_transposed or (varying is not None and not any(each in inside for each in varying)):
        return wide
    raise Rejected(f"how many of these factors does the {what} cover? Put [ ] around them")
