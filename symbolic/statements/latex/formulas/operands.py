"""How far a derivative or a mean reaches, when no bracket says."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.scopes import fresh
from ....kernel.terms import Term, replace
from ...text import shapes
from ..source.atoms import spelled
from .scripts import is_transposition

if TYPE_CHECKING:
    from .parser import Parser


def applied_to_what_follows(
    parser: Parser, what: str, varies: Callable[[Term], bool], take: Callable[[Term], Term]
) -> Term:
    """To the next factor or the whole term: whichever makes sense, unless both do and differ."""
    was_operand, parser.is_operand = parser.is_operand, True
    try:
        if parser.takes("-"):
            return take(-shapes.value(parser.term()))
        return _applied(parser, what, varies, take)
    finally:
        parser.is_operand = was_operand


def _applied(
    parser: Parser, what: str, varies: Callable[[Term], bool], take: Callable[[Term], Term]
) -> Term:
    start, first = parser.peek(), shapes.value(parser.factor())
    position, last = parser.position, parser.last
    is_transposed = is_transposition(last.above)
    if is_transposed and first.shape is None and last.nesting < 0:
        slope = take(first)
        if not slope.shape and last.above[0].kind == "letter":
            raise Rejected("bracket what this T is for: the function, or its derivative")
        return slope.T if slope.shape else slope
    is_inverted = last.nesting < 0 and spelled(last.above).startswith("-") and not first.shape
    if is_inverted and take(first).operator == "hessian":
        raise Rejected("bracket what is inverted: the function, or its Hessian")
    is_dotted = last.nesting < 0 and not last.has_scripts and parser.sees("⋅", "×", "⊙", "⊗")
    following = parser.peek(1)
    is_one_of_two = following is not None and following.is_sign("(") and last.is_sign(")")
    is_bracket = start is not None and start.nesting > 0 and not is_one_of_two
    if not parser.continues_a_term() or (is_dotted and is_bracket):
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
    is_constant = not varies(rest)
    if is_dotted and is_constant:
        parser.position, parser.last = position, last
        return take(first)
    if is_transposed or is_constant:
        return wide
    raise Rejected(f"how many of these factors does the {what} cover? Put [ ] around them")
