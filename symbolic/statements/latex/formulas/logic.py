"""Chains of relations, and the words that join claims."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import ZERO, Term, make
from ...text import shapes
from ...text.to_terms import related
from ..source.commands import ARROWS, RELATIONS
from . import properties, quantifiers
from .quantifiers import Link

if TYPE_CHECKING:
    from .parser import Parser

CONDITIONS = ("if", "for", "where", "when", "with", "in")
KEYWORDS = (*CONDITIONS, "is", "has", "otherwise")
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
    while sign := parser.takes(*RELATIONS):
        right = parser.sum()
        end, parser.last = parser.last, sign  # So that sides that do not fit name this line.
        found.append(Link(_related(parser, sign.text, left, right), sign.place))
        left, parser.last = right, end
    return found or [Link(left, parser.last.place)]


def _related(parser: Parser, sign: str, left: Term, right: Term) -> Term:
    sides = parser.sizes.alike([shapes.value(left), shapes.value(right)])
    sides = [left, right] if ZERO in (left, right) else sides
    is_matrix = any(shapes.lowered(side).shape for side in sides)
    if is_matrix and sign in "<≤>≥":
        raise Rejected(
            f"{sign} between matrices has several meanings. Write \\preceq for the semidefinite "
            "order, or \\forall i: x_i \\le y_i for the entries"
        )
    return related(_AS_IN_TEXT.get(sign, sign), *sides)
