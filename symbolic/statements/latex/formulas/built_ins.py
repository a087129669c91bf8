"""The functions that need no declaration, such as log, tr and diag."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import CLASSES, VARIABLES, Term, make, signature, whole_number
from ....notation.spellings import SPELLINGS
from ...text import binders, matrices, shapes
from ...text.names import built_in
from ..source.atoms import Atom, Atoms, spelled
from ..source.commands import LARGE
from . import means, norms, properties
from .scripts import scripted
from .slots import each_entry, slot

if TYPE_CHECKING:
    from .parser import Parser

_OPERATORS = {
    name.lower(): operator
    for operator, spelling in SPELLINGS.items()
    if spelling.form in ("call", "property") or operator == "pseudoinverse"
    for name in spelling.text
}
_OPERATORS |= {"logdet": "logdet", "sqrtm": "sqrtm"}
_LONGEST = max(map(len, _OPERATORS))
_OF_A_MATRIX = {"exp": "e^A for the matrix's", "log": "\\log\\det A", "abs": "\\det A or a norm"}


def is_known(word: str) -> bool:
    return word.lower() in _OPERATORS or word in CLASSES


def run_of_letters(atoms: Atoms, start: int) -> int:
    """The length of a known function that is typed with no backslash, as in tr(A), or 0."""
    word = ""
    for at in range(start, min(len(atoms) - 1, start + _LONGEST)):
        atom = atoms[at]
        if atom.kind != "letter" or atom.accents or atom.font != atoms[start].font:
            break
        word += atom.text
        if atoms[at + 1].is_sign("(", "[", "\\{") and (
            is_known(word) or word.lower() in means.SPREADS
        ):
            return len(word)
        if atom.has_scripts:
            break
    return 0


def spelled_out(parser: Parser) -> Term | None:
    length = run_of_letters(parser.atoms, parser.position)
    run = parser.atoms[parser.position : parser.position + length]
    word = "".join(atom.text for atom in run)
    if not length or word in parser.names.declared:
        return None
    known = {*parser.names.declared, *parser.bound}
    if all(atom.nucleus in known for atom in run):
        raise Rejected(f"is {word} the function, or a product? Write \\operatorname{{{word}}}")
    head = parser.take(length)
    if word.lower() in means.SPREADS:
        return means.after_its_head(parser, replace(head, kind="word", text=word))
    return _call(parser, word, head)


def called(parser: Parser) -> Term | None:
    atom = parser.atoms[parser.position]
    if (
        atom.is_letter("δ")
        and not atom.has_scripts
        and _is_a_pair(parser.atoms, parser.position + 1)
    ):
        return _call(parser, "delta", parser.take())
    if atom.kind == "text" and atom.text == "whole power":
        parser.take()
        base, exponent = parser.listed()
        return scripted(parser, make("power_of", base, exponent), parser.last)
    if atom.kind != "word" or atom.accents or not is_known(atom.text):
        return None
    return _call(parser, atom.text, parser.take())


def _is_a_pair(atoms: Atoms, start: int) -> bool:
    depth = 0
    for atom in atoms[start:]:
        depth += atom.nesting
        if depth < 1 or (depth == 1 and atom.is_sign(",")):
            return atom.is_sign(",") and atoms[start].is_sign("(")
    return False


def _call(parser: Parser, word: str, head: Atom) -> Term:
    if word in CLASSES:
        return properties.class_of_a_function(parser, word)
    operator = _OPERATORS[word.lower()]
    if head.below and operator != "log":
        raise Rejected(
            f"{spelled([head])} cannot be stated. Name its value, and say in a `given` what is "
            "known of it"
        )
    is_each = bool(parser.takes("."))
    is_bracketed = parser.sees("(", "[", "\\{")
    arguments = parser.listed() if is_bracketed else [_operand(parser, word, operator)]
    closer = parser.last if is_bracketed else replace(head, below=(), above=())
    if operator == "log" and closer.above:
        raise Rejected(f"bracket what is meant: (\\{word} x)^2, or \\{word}(x^2)")
    is_a_power = operator == "trace" and closer.above and not head.above
    if is_a_power and not parser.names.are_open and not _is_a_plain_power(arguments[0], closer):
        raise Rejected(f"bracket what is meant: ({word}(A))^k, or {word}(A^k)")
    term = _value(parser, word, operator, arguments, is_each)
    if head.below:
        term = shapes.multiplied([term, built_in("log", [parser.scalar(head.below)]) ** -1])
    if head.above:
        order = sum(atom.is_sign("'") for atom in head.above)
        if order == len(head.above) and not arguments[1:] and not head.below:
            term = each_entry(arguments[0], lambda point: _slope(word, point, order))
        elif (whole_number(parser.scalar(head.above)) or 0) < 1:
            raise Rejected(
                f"{spelled([head])} has several meanings. Write a fraction, or arc{word}"
            )
        else:
            term = scripted(parser, term, replace(head, below=()))
    return scripted(parser, term, closer)


def _is_a_plain_power(matrix: Term, closer: Atom) -> bool:
    """tr(A)² is the trace's square, but in tr(AB)⁻¹ the bracket may be the inverse's."""
    return matrix.operator in VARIABLES and not closer.above[0].is_sign("-")


def _slope(word: str, point: Term, order: int) -> Term:
    name = slot(point)
    slope = binders.derivative(built_in(word.lower(), [name]), *[name] * order)
    return make("substitute", slope, name, point)


def _operand(parser: Parser, word: str, operator: str) -> Term:
    """With no bracket, one factor. What follows it must be another function, or a sign."""
    start, second = parser.peek() or parser.take(), parser.peek(1)
    if operator in ("log", "logdet") and parser.sees("|"):
        factors = [norms.barred(parser, is_a_determinant=True)]
    else:
        factors = [parser.factor()]
    is_a_multiple = start is parser.last and start.kind == "number"
    if is_a_multiple and second and (second.is_letter("π") or _is_an_angle(operator, second)):
        factors.append(parser.factor())  # log 2π, or sin 2θ.
    while operator == "trace" and factors[0].shape and _goes_on(parser):
        factors.append(parser.factor())  # tr AB. As tr(A) B it would be no scalar, and not fit.
    following = parser.peek()
    is_nested = operator == "log" and start.text in ("exp", "det") and parser.starts_a_factor()
    is_a_second_log = following is not None and following.text in ("log", "ln")
    if parser.sees("/") or _goes_on(parser) or (is_nested and not is_a_second_log):
        raise Rejected(f"where does the argument of {word} end? Put ( ) around it")
    return parser.sizes.multiplied(factors) if factors[1:] else factors[0]


def _goes_on(parser: Parser) -> bool:
    atom = parser.peek()
    is_apart = atom is None or atom.kind == "word" or atom.is_sign(*LARGE, "∇")
    return (
        parser.starts_a_factor()
        and not is_apart
        and not run_of_letters(parser.atoms, parser.position)
    )


def _is_an_angle(operator: str, atom: Atom) -> bool:
    return operator in ("sin", "cos", "tan") and atom.kind == "letter"


def _value(parser: Parser, word: str, operator: str, arguments: list[Term], is_each: bool) -> Term:
    name = SPELLINGS[operator].text[0] if operator in SPELLINGS else operator
    pattern = signature(operator) if operator in SPELLINGS else ("m", "s")
    matrices_in = [each for each in arguments if shapes.lowered(shapes.value(each)).shape]
    if operator == "diagonal_matrix" and matrices_in and not matrices.is_vector(arguments[0]):
        raise Rejected(
            f"{word} of a matrix may be a column or a matrix. Write \\operatorname{{diagonal}}(A) "
            "for the column, or I \\odot A for the matrix"
        )
    if operator in ("trace", "determinant") and len(arguments) == 1:
        if arguments[0].shape:
            parser.sizes.fit(arguments[0].rows, arguments[0].columns)
        elif not parser.names.are_open:
            return arguments[0]
    if operator == "log" and arguments[1:]:
        raise Rejected("write the base below, as in \\log_2 x")
    if pattern[0][0] != "s" or pattern[1] != "s" or len(matrices_in) != 1:
        return built_in(name, arguments)
    matrix = matrices_in[0]
    if operator in _OF_A_MATRIX and matrix.rows is matrix.columns and not is_each:
        raise Rejected(
            f"{word} of a square matrix has several meanings. Write {_OF_A_MATRIX[operator]}, "
            f"or \\{word}.(A) for each entry"
        )
    if operator in ("max", "min") and not arguments[1:]:
        raise Rejected(f"the {word} of a matrix's entries cannot be stated. Name it")
    return each_entry(
        matrix, lambda entry: built_in(name, [entry if x is matrix else x for x in arguments])
    )
