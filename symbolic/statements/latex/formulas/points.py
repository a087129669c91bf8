"""An expression at a point, written with a bar or a bracket that has x = a below it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import VARIABLES, ZERO, Term, make, subterms
from ....kernel.variables import free_variables
from ...text import shapes
from ..source.atoms import Atoms, spelled, split

if TYPE_CHECKING:
    from .parser import Parser

DERIVATIVES = ("derivative", "gradient", "jacobian", "hessian")


def substituted(parser: Parser, term: Term, below: Atoms) -> Term:
    pairs: list[Term] = []
    for part in split(below, ","):
        sides = split(part, "=")
        name = parser.value(sides[0])
        if len(sides) != 2 or name.operator not in VARIABLES:
            raise Rejected(f"write the point as x = a, with x a variable, not as {spelled(part)}")
        if name not in free_variables(term):
            raise Rejected(f"{spelled(sides[0])} is given a value here, but does not occur")
        point = parser.value(sides[1])
        pairs += parser.sizes.alike([name, point]) if name.shape else [name, shapes.scalar(point)]
        if pairs[-2] is not name or (point is not ZERO and pairs[-1].shape != name.shape):
            raise Rejected(
                f"{spelled(sides[0])} cannot have {shapes.describe(point)} for its value"
            )
    return make("substitute", shapes.value(term), *pairs)


def after_a_bar(parser: Parser, last: Term, earlier: Sequence[Term], is_bracketed: bool) -> Term:
    """The bar is for the last factor, which must be a derivative or a bracket."""
    bar = parser.take()
    if bar.above:
        raise Rejected("write the difference of the two values")
    term = substituted(parser, last, bar.below)
    names = set(term.arguments[1::2])
    is_a_slope = any(each.operator in DERIVATIVES for each in subterms(last))
    if not (is_a_slope or is_bracketed) or names.intersection(free_variables(*earlier)):
        raise Rejected("how much does this bar cover? Write [...]_{x = a} around it")
    return term
