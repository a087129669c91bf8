"""Absolute values, determinants and norms in bars, and inner products in angle brackets."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import HALF, ONE, Term, make
from ....kernel.variables import free_variables, functions
from ...text import matrices, shapes
from ...text.names import built_in
from ..source.atoms import Atom, Atoms, everywhere, spelled
from ..source.commands import CLOSERS
from .scripts import scripted

if TYPE_CHECKING:
    from .parser import Parser

_ORDERS = {"1": "1", "2": "2", "op": "2", "*": "*", "\\star": "*", "nuc": "*"}
_ORDERS |= {"\\ell1": "1", "\\ell2": "2"}
_ORDERS |= dict.fromkeys(("F", "Fro", "fro", "Frob", "HS"), "F")


def barred(parser: Parser, is_a_determinant: bool = False) -> Term:
    """`is_a_determinant` says that a square matrix in single bars can mean nothing else."""
    opener = parser.take()
    if opener.has_scripts:
        opener.refuse(f"{spelled([opener])} has a script before its content")
    is_double = opener.text == "|" and parser.sees("|")
    if is_double:
        parser.take()
    term, closer = _content(parser, opener)
    if is_double and parser.sees("|") and not closer.has_scripts:
        return _norm(parser, term, parser.take())
    if is_double:  # The second bar was an inner one, as in ||a| - |b||.
        inner = Atom("term", "", closer.place, term=_absolute(parser, term, closer, False))
        atoms, parser.position = parser.atoms, parser.position - 1
        parser.atoms = (*atoms[: parser.position], inner, *atoms[parser.position + 1 :])
        try:
            term, closer = _content(parser, opener)
        finally:
            parser.atoms = atoms
    if opener.text == "‖":
        return _norm(parser, term, closer)
    return _absolute(parser, term, closer, is_a_determinant)


def _content(parser: Parser, opener: Atom) -> tuple[Term, Atom]:
    with parser.enclosed(*[opener.text] * (not opener.side)):
        term = shapes.value(parser.sum())
    following = parser.peek()
    if following is None:
        opener.refuse(f"a {opener.text} is not closed")
    if following.is_sign(*CLOSERS.values(), ","):
        opener.refuse(
            f"a {opener.text} is not closed. One alone can part the arguments of a declared "
            "function, if they have no other bar outside brackets. A mean takes no condition"
        )
    if not parser.sees(opener.text):
        parser.stuck(f"cannot stand inside {opener.text} {opener.text}")
    return term, parser.take()


def _absolute(parser: Parser, term: Term, closer: Atom, is_a_determinant: bool) -> Term:
    if closer.below:
        raise Rejected("a norm has two bars on each side, as in \\|x\\|_2")
    if not shapes.lowered(term).shape:
        return scripted(parser, built_in("abs", [term]), closer)
    if term.rows is term.columns and (is_a_determinant or _has_no_other_reading(parser, term)):
        return scripted(parser, make("determinant", term), closer)
    raise Rejected(
        f"bars around {shapes.describe(term)} have several meanings. Write \\|x\\| or \\det A, "
        "or give A as positive_definite"
    )


def _has_no_other_reading(parser: Parser, matrix: Term) -> bool:
    """Bars are a determinant around a grid of numbers, and around definite matrices alone."""
    parts = {each for each in free_variables(matrix) if each.shape}
    is_definite = bool(parts) and parts <= parser.context.definite and not functions(matrix)
    return is_definite or matrix in parser.context.definite or matrix.operator == "matrix"


def _norm(parser: Parser, term: Term, closer: Atom) -> Term:
    closer, below = replace(closer, below=()), closer.below
    order = _order(below)
    if shapes.lowered(term).shape is None:
        if parser.names.are_open and not term.shape:
            raise Rejected(f"a norm needs a vector. Write |x| for a number. {shapes.DECLARE}")
        if below and order not in ("1", "2", "F"):
            raise Rejected(f"a scalar has no norm {spelled(below)}")
        return scripted(parser, built_in("abs", [term]), closer)
    if weight := _weight(parser, term, below):
        square = shapes.lowered(parser.sizes.multiplied([term.T, weight, term]))
        is_squared = spelled(closer.above) == "2"
        return square if is_squared else scripted(parser, square**HALF, closer)
    if below and (order is None or (order == "*" and matrices.is_vector(term))):
        raise Rejected(
            f"the norm {spelled(below)} of {shapes.describe(term)} cannot be stated. Those of a "
            "vector are 1, 2 and a matrix's. Those of a matrix are F, 2 and *"
        )
    if not matrices.is_vector(term) and order in (None, "1"):
        raise Rejected("a matrix has many norms. Write \\|A\\|_F, \\|A\\|_2 or \\|A\\|_*")
    return scripted(parser, matrices.norm(term, order), closer)


def _order(below: Atoms) -> str | None:
    return _ORDERS.get("".join(atom.text for atom in everywhere(below)))


def _weight(parser: Parser, vector: Term, below: Atoms) -> Term | None:
    """The A of ‖x‖_A."""
    if not below or vector.columns is not ONE or below[0].is_sign("∞"):
        return None
    if _order(below) and not parser.names.match(below, 0):
        return None
    weight = parser.value(below)
    return weight if weight.shape else None


def inner_product(parser: Parser, parts: list[Term]) -> Term:
    closer = parser.last
    if len(parts) != 2:
        raise Rejected("an inner product has two sides, as in \\langle x, y \\rangle")
    left, right = map(shapes.value, parts)
    if left.shape and (weight := _weight(parser, left, closer.below)):
        term = shapes.scalar(parser.sizes.multiplied([left.T, weight, right]))
    elif closer.below and _order(closer.below) not in ("F", "2"):
        raise Rejected(f"the inner product {spelled(closer.below)} cannot be stated")
    else:
        term = parser.inner_product(left, right)
    return scripted(parser, term, replace(closer, below=()))
