"""Subscripts and superscripts: entries, powers, transposes and inverses."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import (
    FUNCTIONS,
    ONE,
    PI,
    ZERO,
    Term,
    make,
    normal_size,
    subterms,
    whole_number,
)
from ....kernel.variables import free_variables
from ....notation.counting import shifted
from ....notation.plain import show
from ...text import matrices, shapes
from ...text.constants import remark_on
from ...text.names import built_in
from ..source.atoms import Atom, Atoms, has_relation, spelled, split
from . import points
from .context import point_of
from .names import WHOLE
from .slots import each_entry

if TYPE_CHECKING:
    from .parser import Parser

FROM_ZERO = "entries are counted from 1 in LaTeX, and from 0 as x[i] here"


def is_transposition(above: Atoms) -> bool:
    """⊤, or a T in any font. A plain T may be a power too."""
    if len(above) != 1 or above[0].has_scripts:
        return False
    return above[0].is_sign("⊤") or above[0].is_letter("T")


def marks_a_name(parser: Parser, term: Term, atom: Atom) -> bool:
    """Whether scripts that mean no operation on the term make it another, undeclared name."""
    first = atom.above[0] if atom.above else None
    if first and (first.is_sign("*", "\\star") or first.kind in ("word", "text")):
        return first.kind == "sign" or not (
            atom.above[1:] or first.nucleus in parser.names.declared
        )
    if first and first.is_sign("[") and term is not PI:
        return True
    if term.shape is None:
        if len(atom.above) == 3 and atom.above[0].is_sign("(") and term is not PI:
            return True  # The y^{(i)} of a data set.
        is_marked = first is not None and first.is_sign("'", "+", "-") and not atom.above[1:]
        return bool(atom.below) or is_marked or bool(first and first.is_sign("'"))
    if first and first.is_sign("(") and atom.above[-1].is_sign(")") and term.rows is not ONE:
        return True
    if first and first.is_sign("'") and term.rows is term.columns:
        return True
    if not atom.below:
        return False
    if matrices.is_vector(term):
        return spelled(atom.below) == "0" or atom.below[0].kind in ("word", "text")
    return len(atom.below) == 1 and len(atom.below[0].text) != 2


def scripted(parser: Parser, term: Term, atom: Atom, is_name: bool = False) -> Term:
    """The term, with what the atom's scripts do to it."""
    below, above = atom.below, atom.above
    if below and has_relation(below):
        if above:
            raise Rejected("write the difference of the two values")
        return points.substituted(parser, term, below)
    if spelled(below) == "+" and not is_name:
        term, below = each_entry(term, lambda each: built_in("max", [each, ZERO])), ()
    if below and term is ZERO:
        return scripted(parser, sized(parser, "zero", atom), replace(atom, below=()))
    if below and term.shape:
        if is_transposition(above) and not matrices.is_vector(term):
            term, above = _raised(parser, term, above, is_name), ()
        elif above and not matrices.is_vector(term) and spelled(above)[0] in "-+†":
            raise Rejected(f"bracket what is meant: (A^{{{spelled(above)}}})_{{ij}}, or the entry")
        elif is_transposition(above) and not _is_a_number(parser, above[0]):
            raise Rejected(
                f"{spelled([replace(atom, above=())])} is one entry, so it has no transpose. "
                "Declare it as a name of its own, or as a sequence"
            )
    if below:
        term = entry(parser, term, below)
    return _raised(parser, term, above, is_name) if above else term


def entry(parser: Parser, term: Term, below: Atoms) -> Term:
    if shapes.value(term).shape is None:
        raise Rejected(f"a scalar has no entry {spelled(below)}")
    is_vector = matrices.is_vector(term) and len(split(below, ",")) == 1
    sizes = [term.rows if term.columns is ONE else term.columns] if is_vector else term.shape or ()
    place = indices(parser, below, len(sizes))
    for index, size in zip(place, sizes, strict=True):
        parser.indices.get(index, set()).add(size)
        at = whole_number(index) if index.operator == "number" else 1
        if at is None or not 1 <= at <= (whole_number(size) or at):
            raise Rejected(f"{shapes.describe(term)} has no entry {show(index)}. They start at 1")
    parser.note(FROM_ZERO)
    return matrices.entry(term, *(shifted(index, -1) for index in place))


def indices(parser: Parser, below: Atoms, count: int) -> list[Term]:
    """That many whole numbers, which commas divide, or which are one character each."""
    parts = split(below, ",")
    if len(parts) == 1 and count == 2:
        if len(below) == 1 and below[0].kind == "number":
            parts = [(replace(below[0], text=digit),) for digit in below[0].text]
        else:
            parts = [(atom,) for atom in below]
    is_run = count == 1 and len(below) == 2 and all(atom.kind == "letter" for atom in below)
    if len(parts) != count or (is_run and spelled(below) not in parser.names.declared):
        wanted = "one index" if count == 1 else "two indices, as in A_{ij} or A_{i, j+1},"
        raise Rejected(f"{wanted} must stand here, not {spelled(below)}")
    return [whole(parser, parser.scalar(part)) for part in parts]


def whole(parser: Parser, index: Term) -> Term:
    known = () if parser.names.are_open else {*parser.names.of_kind(*WHOLE), *parser.indices}
    for name in free_variables(index):
        if not parser.names.are_open and name not in known:
            raise Rejected(f"{show(name)} is an index here, so declare it as an integer")
    return index


def _is_a_number(parser: Parser, letter: Atom) -> bool:
    declared = parser.names.declared.get(letter.nucleus)
    is_declared = declared is not None and declared.term is not None and not declared.term.shape
    return is_declared or letter.nucleus in parser.bound


def _raised(parser: Parser, term: Term, above: Atoms, is_name: bool) -> Term:
    term, mark = shapes.value(term), spelled(above)
    if above[0].is_sign("⊙") and above[1:]:
        exponent = parser.scalar(above[1:])
        return each_entry(term, lambda each: parser.constants.power(each, exponent))
    is_inverted = above[0].is_sign("-") and is_transposition(above[1:])
    if is_transposition(above) or is_inverted:
        if transposed := _transposed(parser, term, above[-1], is_inverted, is_name):
            return transposed
    elif above[0].is_sign("'", "+", "†", "*", "\\star") and (not above[1:] or mark[0] == "'"):
        if term.shape is None or mark not in ("'", "+", "†"):
            raise Rejected(f"the mark {mark} has no known meaning on {shapes.describe(term)}")
        if mark == "'" and not is_name and _has_a_curve(parser, term):
            raise Rejected("is this ' a transpose or a derivative? Write ^\\top, or a fraction")
        if mark == "†":
            parser.note("† was read as the pseudo-inverse")
        return term.T if mark == "'" else make("pseudoinverse", term)
    elif term.shape and any(is_transposition((x,)) and not _is_a_number(parser, x) for x in above):
        raise Rejected("bracket the transpose, as in (A^{-1})^\\top")
    exponent = shapes.lowered(parser.value(above))
    if term is shapes.E and exponent.shape:
        if exponent.rows is exponent.columns:
            return make("expm", exponent)
        return each_entry(exponent, lambda each: make("exp", each))
    if term.shape and term.rows is not term.columns:
        raise Rejected(
            f"{shapes.describe(term)} has no power. Write \\|x\\|^2 for a squared length, "
            "or x \\odot x for the squares of its entries"
        )
    power = parser.constants.power(term, exponent)
    if note := remark_on(power):
        parser.note(note)
    return power


def _has_a_curve(parser: Parser, term: Term) -> bool:
    """Whether a function of one number is in it."""
    declared = {each.name for each in parser.names.declared.values() if each.kind != "sequence"}
    uses = (x for x in subterms(term) if x.operator in FUNCTIONS and x.data[0] in declared)
    return any(len(point) == 1 and not point[0].shape for point in map(point_of, uses))


def _transposed(
    parser: Parser, term: Term, mark: Atom, is_inverted: bool, is_name: bool
) -> Term | None:
    """None if it is a power."""
    may_be_a_power = mark.kind == "letter" and mark.font in ("", "mathit")
    if term.operator == "number" and term is not ZERO and not may_be_a_power:
        raise Rejected("this transposes a number. Bracket what is meant, as in (A^{-1})^\\top")
    if term.shape is None:
        if parser.is_operand and not is_name and not is_inverted:
            return term  # It is for the gradient that is being taken.
        if may_be_a_power and (not parser.names.are_open or _is_a_number(parser, mark)):
            return None
        if is_name or is_inverted or may_be_a_power:
            raise Rejected(f"a scalar has no transpose. {shapes.DECLARE}")
        return term
    if may_be_a_power and term.rows is term.columns and _is_a_number(parser, mark):
        raise Rejected("T is a number here. Write ^\\top for the transpose, or ^{1T} for a power")
    return (make("inverse", matrices.square(term, "an inverse")) if is_inverted else term).T


def sized(parser: Parser, operator: str, atom: Atom) -> Term:
    """I, 𝟏 or 0, with its size below it."""
    sizes = [normal_size(parser.scalar(part)) for part in split(atom.below, "×", ",")]
    if sizes[2:] or (operator == "identity" and sizes[0] is not sizes[-1]):
        raise Rejected(f"{spelled([atom])} has no such size")
    return (
        make(operator, sizes[0]) if operator == "identity" else make(operator, *[*sizes, ONE][:2])
    )
