"""Properties of a matrix and classes of function, as calls and in words."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import CLASSES, ONE, TRUE, Term, make, variable
from ....notation.spellings import SPELLINGS
from ...text import binders, shapes
from ...text.names import built_in
from ..source.tokens import Place
from . import functions, quantifiers
from .names import Declaration

if TYPE_CHECKING:
    from .parser import Parser

# convex(f) does not say what f takes. This stands in, until the statement shows it.
ITS_INPUT = variable("?input")
_PHRASES = {
    spelling.plain.strip(): spelling.text[0]
    for spelling in SPELLINGS.values()
    if spelling.form == "property" and spelling.text
}
_NAMES = (*_PHRASES.values(), *CLASSES)
_LIKE_A_PROPERTY = re.compile(
    r"(?<![\\\w{])[A-Za-z]{4,}(?:(?:\\?_|[ -])[A-Za-z]{3,}){0,2}(?=\s*\()"
)
_BARE_WORD = re.compile(r"(?<=\s)(?:and|or)(?=\s)(?![^{}]*\})")
_AFTER_A_CONSTANT = {
    "-strongly convex in": "strongly_convex",
    "-Lipschitz in": "lipschitz",
    "-Lipschitz gradient in": "lipschitz_gradient",
}


def with_words_marked(text: str, place: Place) -> str:
    """positive_definite(A) as LaTeX, where its _ would otherwise start a subscript."""

    def marked(match: re.Match[str]) -> str:
        word = re.sub(r"\\?_|[ -]", "_", match[0].lower())
        if word not in _NAMES and (near := difflib.get_close_matches(word, _NAMES, 1, 0.7)):
            place.refuse(f"{match[0]} is no known property. Did you mean {near[0]}?")
        return f"\\operatorname{{{word}}}" if word in _NAMES else match[0]

    return _BARE_WORD.sub(r"\\text{\g<0>}", _LIKE_A_PROPERTY.sub(marked, text))


def class_of_a_function(parser: Parser, name: str) -> Term:
    """convex(f), or convex(f(y), y) for any expression."""
    usage = f"write {name}(f{', L' * (name != 'convex')}), with f declared as a function"
    if not parser.sees("(") or not parser.peek(2):
        raise Rejected(usage)
    start = parser.position
    parser.take()
    found = parser.declared_name()
    after = parser.atoms[found[1].end : found[1].end + 1] if found else ()
    if found and found[0].term is None and after and after[0].is_sign(",", ")"):
        function, match = found
        if match.below or match.above or function.kind == "sequence":
            raise Rejected(usage)
        parser.take(match.end - parser.position)
        constants = [parser.sum()] if parser.takes(",") else []
        if len(constants) != (name != "convex") or not parser.takes(")"):
            raise Rejected(usage)
        if function.sizes and name != "lipschitz":
            raise Rejected(f"{name} needs a function with a scalar value")
        body = functions.at(function, [ITS_INPUT])
        return binders.function_class(name, body, ITS_INPUT, TRUE, *constants)
    parser.position = start
    body, *rest = parser.listed()
    if len(rest) != 1 + (name != "convex"):
        raise Rejected(usage)
    over, sign = binders.signed(rest[0])
    region = quantifiers.guard(parser, binders.bound(over, body), sign)
    return binders.function_class(name, body, over, region, *rest[1:])


def with_its_input(term: Term, function: Declaration, inputs: Sequence[Term], name: str) -> Term:
    """A class of a bare function, in a variable of the shape that the function takes elsewhere."""
    point, *others = inputs
    if others:
        raise Rejected(
            f"{function.name} takes several arguments. Say which varies, as in "
            f"{term.operator}({function.name}(u, z), u{', L' * bool(term.arguments[3:])})"
        )
    over = make("matrix_variable", *point.shape, data=name) if point.shape else variable(name)
    body = functions.at(function, [over])
    return binders.function_class(term.operator, body, over, TRUE, *term.arguments[3:])


def in_words(parser: Parser, subject: Term) -> Term | None:
    """A is symmetric, or f(y) is convex in y."""
    if parser.sees_word(*_PHRASES):
        return built_in(_PHRASES[parser.take().text], [subject])
    if not parser.sees_word("is convex in", "is", "has"):
        return None
    name, constants = "convex", []
    if parser.take().text != "is convex in":
        constants = [parser.factor()]
        if not parser.sees_word(*_AFTER_A_CONSTANT):
            parser.stuck()
        name = _AFTER_A_CONSTANT[parser.take().text]
    over = parser.factor()
    if parser.takes("∈"):
        space = quantifiers.space(parser, parser.take())
        if space != over.shape and (space, over.shape) != ((ONE, ONE), None):
            raise Rejected(f"this space does not fit {shapes.describe(over)}")
    sign = TRUE
    if parser.sees_word("with"):
        parser.take()
        sign = parser.formula()
    region = quantifiers.guard(parser, binders.bound(over, subject), sign)
    return binders.function_class(name, subject, over, region, *constants)
