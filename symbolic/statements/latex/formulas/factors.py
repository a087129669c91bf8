"""One factor: a name, a number, a bracket, a fraction, a root, a norm or a matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import HALF, ZERO, Term, make, variable
from ...text import binders, matrices, shapes
from ...text.names import built_in
from ..source.atoms import Atom, Atoms, outermost, spelled
from ..source.commands import BARS, CLOSERS
from . import built_ins, derivatives, letters, means, norms, ranges
from .names import is_bold_number
from .scripts import is_transposition, scripted
from .slots import each_entry

if TYPE_CHECKING:
    from .parser import Parser

_BRACES = "braces print nothing, so this is unclear. Put ( ) around what is meant"


def factor(parser: Parser) -> Term:
    with parser.nested():
        atom = parser.peek() or parser.take()
        if atom.kind == "sign" and atom.text not in ("∇", "∂"):
            return _after_a_sign(parser, atom)
        if atom.kind in ("letter", "word", "sign") or is_bold_number(atom):
            return letters.named(parser)
        if atom.kind == "text":
            return built_ins.called(parser) or parser.stuck()
        parser.take()
        if atom.kind == "fraction" and (slope := derivatives.as_a_fraction(parser, atom)):
            return slope
        return scripted(parser, _nucleus(parser, atom), atom)


def _nucleus(parser: Parser, atom: Atom) -> Term:
    match atom.kind:
        case "number":
            return parser.constants.literal(atom.text)
        case "fraction":
            above, below = map(parser.value, atom.parts)
            if above.operator == below.operator == "number" and below is not ZERO:
                return parser.constants.fraction(above, below)
            return parser.constants.record(shapes.multiplied([above, parser.reciprocal(below)]))
        case "root":
            return _root(parser, *atom.parts)
        case "grid":
            return _cases(parser, atom) if "cases" in atom.text else _grid(parser, atom)
        case "group" if atom.has_scripts:
            return parser.inside(atom.parts[0], factor, _BRACES)
        case "group":
            is_negative = atom.parts[0][0].is_sign("-")
            term = parser.inside(atom.parts[0][is_negative:], lambda inner: inner.term(), _BRACES)
            return -shapes.value(term) if is_negative else term
    assert atom.term
    return atom.term


def _after_a_sign(parser: Parser, atom: Atom) -> Term:
    if atom.text in BARS and atom.side != "close":
        return norms.barred(parser)
    if atom.text in ("∑", "∏"):
        return ranges.over_a_range(parser)
    if atom.text == "∫":
        return means.integral(parser)
    if atom.text not in CLOSERS:
        parser.stuck("needs a value before it")
    if atom.text == "[" and (mapped := _entry_by_entry(parser)):
        return scripted(parser, mapped, parser.last)
    start, parts = parser.position, parser.listed()
    if atom.text == "⟨":
        return norms.inner_product(parser, parts)
    if parts[1:] and atom.text in "([" and is_transposition(parser.last.above):
        is_plain = not any(each.is_sign(";") for each in parser.atoms[start : parser.position])
        if is_plain and not any(shapes.lowered(part).shape for part in parts):
            return scripted(parser, matrices.grid(parts, 1), parser.last)
    if parts[1:]:
        raise Rejected("a list is no value. Write a vector with \\begin{bmatrix}")
    rounding = {"⌊": "floor", "⌈": "ceiling"}.get(atom.text)
    term = built_in(rounding, parts) if rounding else parts[0]
    return scripted(parser, term if parser.last.has_scripts else shapes.lowered(term), parser.last)


def _entry_by_entry(parser: Parser) -> Term | None:
    """[u² for u in A]."""
    atoms, start = parser.atoms, parser.position + 1
    depth, found = 0, None
    for at in range(start, len(atoms)):
        depth += atoms[at].nesting
        if depth < 0:
            break
        found = at if not depth and atoms[at].kind == "word" and atoms[at].text == "for" else found
    if found is None or depth >= 0:
        return None
    if len(atoms) < found + 4 or not atoms[found + 1].is_name or atoms[found + 2].text != "in":
        raise Rejected("write [u^2 \\text{ for } u \\text{ in } A] for a formula of each entry")
    name = spelled(atoms[found + 1 : found + 2])
    with parser.binding({name: variable(name)}):
        body = parser.value(atoms[start:found])
    matrix = parser.value(atoms[found + 3 : at])
    parser.take(at + 1 - parser.position)
    return binders.entrywise(body, variable(name), matrix)


def _root(parser: Parser, content: Atoms, degree: Atoms) -> Term:
    body = shapes.lowered(parser.value(content))
    exponent = parser.reciprocal(parser.scalar(degree)) if degree else HALF
    if body.shape and body.rows is body.columns:
        raise Rejected("this may be the matrix's root or its entries'. Write A^{1/2} for the first")
    return each_entry(body, lambda entry: parser.constants.power(entry, exponent))


def _grid(parser: Parser, atom: Atom) -> Term:
    cells = [parser.sizes.as_a_block(parser.value(x)) if x else ZERO for x in atom.parts]
    grid = matrices.grid(cells, len(cells) // atom.width)
    return built_in("det", [grid]) if atom.text[0] == "v" else grid


def _cases(parser: Parser, atom: Atom) -> Term:
    if atom.width != 2:
        raise Rejected("each row of cases has a value, an &, and a condition")
    result = make("undefined")
    for at in reversed(range(0, len(atom.parts), 2)):
        value, condition = (_bare(cell) for cell in atom.parts[at : at + 2])
        said = condition[0].text.strip(" ,.") if condition else ""
        if said in ("otherwise", "else") and not condition[1:] and at + 2 == len(atom.parts):
            result = parser.scalar(value)
            continue
        condition = condition[said in ("if", "for", "when") :]
        if any(each.is_sign(",") for _, each in outermost(condition)):
            raise Rejected("join the conditions of a case with \\text{ and } or \\text{ or }")
        formula = parser.inside(condition, lambda inner: inner.formula())
        result = make("if", formula, parser.scalar(value), result)
    return result


def _bare(cell: Atoms) -> Atoms:
    return cell[:-1] if cell and cell[-1].is_sign(",", ".", ";") else cell
