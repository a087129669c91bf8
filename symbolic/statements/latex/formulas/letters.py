"""What a name stands for: a variable, a function at a point, or a constant."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import sympy

from ....kernel.terms import ONE, PI, ZERO, Term, make, variable
from ....notation.counting import shifted
from ...text import shapes
from ..source.atoms import Atom, spelled
from ..source.commands import CONDITIONS
from . import built_ins, derivatives, functions, means
from .names import Declaration, Undeclared, is_bold_number, letters_in_scripts
from .scripts import indices, marks_a_name, scripted, sized

if TYPE_CHECKING:
    from .parser import Parser


def named(parser: Parser) -> Term:
    atom = parser.atoms[parser.position]
    if atom.kind == "word" and atom.text in CONDITIONS and not parser.declared_name():
        parser.stuck()
    if known := built_ins.spelled_out(parser):
        return known
    if found := parser.declared_name():
        declaration, match = found
        if declaration.term is None:
            return functions.applied(parser, declaration, match)
        rest = replace(parser.atoms[match.end - 1], below=match.below, above=match.above)
        if not marks_a_name(parser, declaration.term, rest):
            parser.take(match.end - parser.position)
            return scripted(parser, declaration.term, rest, is_name=True)
    elif spelled([replace(atom, above=())]) in parser.bound and atom.below:
        term = parser.bound[spelled([replace(atom, above=())])]
        return scripted(parser, term, replace(parser.take(), below=()), is_name=True)
    elif atom.nucleus in parser.bound:
        if not marks_a_name(parser, parser.bound[atom.nucleus], atom):
            return scripted(parser, parser.bound[atom.nucleus], parser.take(), is_name=True)
    elif atom.kind == "sign":
        return derivatives.after_a_sign(parser)
    elif known := (
        means.moment(parser)
        or built_ins.called(parser)
        or derivatives.jacobian_of_a_function(parser)
        or _constant(parser, atom)
    ):
        return known
    _introduce(parser, atom)
    return named(parser)


def _introduce(parser: Parser, atom: Atom) -> None:
    """Where names are open, this one becomes a real number."""
    marks = 0
    while marks < len(atom.above) and atom.above[marks].is_sign("*", "\\star", "'"):
        marks += 1
    name = (replace(atom, above=atom.above[:marks]),)
    is_plain = not atom.font.startswith(("mathb", "bold")) and "vec" not in atom.accents
    if not parser.names.are_open or not is_plain or spelled(name) in parser.names.declared:
        raise Undeclared(atom)
    symbol = sympy.Symbol(spelled(name), real=True)
    new = Declaration("scalar", symbol, variable(symbol.name), labels=letters_in_scripts(name))
    parser.names = parser.names.adding(name, new)


def _constant(parser: Parser, atom: Atom) -> Term | None:
    is_plain = atom.kind == "letter" and not atom.accents and atom.font in ("", "mathrm", "mathit")
    if atom.text == "I" and not set(atom.accents) - {"vec"} and atom.font != "mathcal":
        declared = parser.names.declared.values()
        has_matrices = any(x.sizes or (x.term and x.term.shape) for x in declared)
        if parser.names.are_open and is_plain and not has_matrices:
            return None
        return _sized(parser, "identity")
    if atom.kind == "word" and atom.text in ("Id", "Identity") and not parser.peek(1):
        return _sized(parser, "identity")
    if is_bold_number(atom) and atom.text in ("0", "1"):
        return _sized(parser, "ones" if atom.text == "1" else "zero")
    if is_bold_number(atom):
        return scripted(parser, parser.constants.literal(atom.text), parser.take())
    if is_plain and atom.text == "δ" and atom.below and not parser.names.are_open:
        if len(atom.below) < 2:
            return None
        pair = [shifted(index, -1) for index in indices(parser, parser.take().below, 2)]
        return scripted(parser, make("delta", *pair), replace(atom, below=()))
    after = [each.text for each in parser.atoms[parser.position + 1 : parser.position + 4]]
    if atom.text == "π" and after[::2] in (["(", ")"], ["(", "|"], ["(", ","]):
        return None  # A policy, more likely than a multiple of π.
    if is_plain and atom.text in ("e", "π") and not marks_a_name(parser, PI, atom):
        return scripted(parser, shapes.E if atom.text == "e" else PI, parser.take())
    return None


def _sized(parser: Parser, operator: str) -> Term:
    atom = parser.take()
    if not atom.below and operator == "zero":
        return ZERO
    term = sized(parser, operator, atom) if atom.below else None
    size = parser.sizes.of(atom)
    term = term or (make(operator, size) if operator == "identity" else make(operator, size, ONE))
    return scripted(parser, term, replace(atom, below=()))
