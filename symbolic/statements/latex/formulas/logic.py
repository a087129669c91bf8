"""Chains of relations, and the words that join claims."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import ZERO, Term, make
from ...text import matrices, shapes
from ..source.atoms import outermost, split
from ..source.commands import ARROWS, CONDITIONS, RELATIONS
from . import properties, quantifiers
from .context import head_of, whole_of
from .quantifiers import Link

if TYPE_CHECKING:
    from .parser import Parser

KEYWORDS = (*CONDITIONS, "is", "has", "otherwise")
_SETS = "a number can be in an interval, or in a list such as \\{0, 1\\}. Declare a shape instead"
_AS_IN_TEXT = {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="}


def formula_or_value(parser: Parser) -> Term:
    return together(links(parser))


def together(found: list[Link]) -> Term:
    return make("and", *(shapes.claim(x.formula) for x in found)) if found[1:] else found[0].formula


def links(parser: Parser) -> list[Link]:
    sides, arrows = [_alternatives(parser)], []
    while arrow := parser.takes(*ARROWS):
        arrows.append(arrow)
        sides.append(_alternatives(parser))
    claims = [shapes.claim(together(side)) for side in sides] if arrows else []
    return [
        Link(make("implies" if arrow.text == "⇒" else "iff", *pair), arrow.place)
        for arrow, pair in zip(arrows, pairwise(claims), strict=True)
    ] or sides[0]


def _alternatives(parser: Parser) -> list[Link]:
    options = [_conjunction(parser)]
    while parser.takes("or"):
        options.append(_conjunction(parser))
    if len(options) == 1:
        return options[0]
    return [Link(make("or", *(shapes.claim(together(x)) for x in options)), options[0][0].place)]


def _conjunction(parser: Parser) -> list[Link]:
    found = _chain(parser)
    while parser.takes("and"):
        found += _chain(parser)
    return found


def _chain(parser: Parser) -> list[Link]:
    if parser.sees("∀"):
        return quantifiers.quantified(parser)
    if denial := parser.takes("not"):
        with parser.nested():
            return [Link(make("not", shapes.claim(together(_chain(parser)))), denial.place)]
    left, found = parser.sum(), list[Link]()
    if phrase := properties.in_words(parser, left):
        return [Link(phrase, parser.last.place)]
    if sign := parser.takes("∈"):
        return [Link(_membership(parser, shapes.value(left)), sign.place)]
    while sign := parser.takes(*RELATIONS):
        right = parser.sum()
        end, parser.last = parser.last, sign  # So that sides that do not fit name this line.
        subject = left if sign.text == "=" and not found and head_of(whole_of(left)) else None
        found.append(Link(_related(parser, sign.text, left, right), sign.place, subject))
        left, parser.last = right, end
    return found or [Link(left, parser.last.place)]


def _membership(parser: Parser, member: Term) -> Term:
    """In an interval, or in a set whose members are listed."""
    rest = parser.atoms[parser.position :]
    end = next((at for at, atom in outermost(rest) if at and atom.nesting < 0), 0)
    parts = split(rest[1:end], ",")
    if not end or rest[end].has_scripts or shapes.lowered(member).shape or rest[0].nesting < 1:
        raise Rejected(_SETS)
    opener, closer = rest[0], parser.take(end + 1)
    values = [parser.scalar(part) for part in parts]
    if (opener.text, closer.text) == ("\\{", "\\}"):
        options = [_related(parser, "=", member, value) for value in values]
        return make("or", *options) if options[1:] else options[0]
    if len(values) != 2 or opener.text not in "([" or closer.text not in ")]":
        raise Rejected(_SETS)
    return make(
        "and",
        _related(parser, "≥" if opener.text == "[" else ">", member, values[0]),
        _related(parser, "≤" if closer.text == "]" else "<", member, values[1]),
    )


def _related(parser: Parser, sign: str, left: Term, right: Term) -> Term:
    sides = parser.sizes.alike([shapes.value(left), shapes.value(right)])
    sides = [left, right] if ZERO in (left, right) else sides
    is_matrix = any(shapes.lowered(side).shape for side in sides)
    if is_matrix and sign in "<≤>≥":
        raise Rejected(
            f"{sign} between matrices has several meanings. Write \\preceq for the semidefinite "
            "order, or \\forall i: x_i \\le y_i for the entries"
        )
    return matrices.related(_AS_IN_TEXT.get(sign, sign), *sides)
