"""Declared functions and sequences at a point, and their derivatives there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import Term, make, number
from ...errors import StatementError
from ...limits import MOST_ORDER
from ...symbols import Symbols
from ...text import binders, shapes
from ..source.atoms import Atom, Atoms, spelled, split
from . import bars
from .names import Declaration, Match, Undeclared
from .scripts import indices, is_transposition, scripted, whole
from .slots import slot

if TYPE_CHECKING:
    from .parser import Parser


def at(function: Declaration, inputs: Sequence[Term]) -> Term:
    try:
        return Symbols().application(function.original, list(inputs), *function.sizes)
    except StatementError as error:
        raise Rejected(str(error)) from None


def slope_at(function: Declaration, inputs: Sequence[Term], *steps: tuple[str, int]) -> Term:
    """Each step is a kind of derivative, and the input that it is in."""
    slots = {place: slot(inputs[place], place) for _, place in steps}
    term = at(function, [slots.get(place, each) for place, each in enumerate(inputs)])
    if term.operator == "apply":
        orders = tuple(
            sum(1 + (kind == "hessian") for kind, moved in steps if moved == place)
            for place in range(len(inputs))
        )
        return make("apply", *inputs, data=(term.data[0], orders, term.data[2]))
    for kind, place in steps:
        if not slots[place].shape:
            term = binders.derivative(term, slots[place], number(1 + (kind == "hessian")))
        elif kind == "derivative":
            raise Rejected(f"{function.name} takes a matrix, so write \\nabla {function.name}")
        elif kind != "jacobian" and shapes.lowered(term).shape:
            raise Rejected(
                f"the value of {function.name} is no scalar, so its \\nabla has two layouts. "
                "Write \\frac{\\partial y}{\\partial x^\\top}, which has a row for each output"
            )
        else:
            term = binders.in_matrix(kind, term, slots[place])
    pairs = (each for place, name in slots.items() for each in (name, inputs[place]))
    return make("substitute", term, *pairs)


def inputs(parser: Parser, function: Declaration, below: Atoms) -> list[Term]:
    """What is in the bracket that comes next, and then what is in the function's subscript."""
    if not parser.sees("(", "["):
        raise Rejected(f"{function.name} is a function. Write it with its argument, as in f(x)")
    if below and below[0].kind in ("word", "text"):
        raise Undeclared(parser.last)
    extra = [parser.value(part) for part in split(below, ",")] if below else []
    for index in extra:
        parser.indices.get(index, set()).add(None)
    listed = bars.arguments(parser, function.name)
    return [shapes.lowered(shapes.value(each)) for each in (*listed, *extra)]


def applied(parser: Parser, function: Declaration, match: Match) -> Term:
    atom = replace(parser.take(match.end - parser.position), below=match.below, above=match.above)
    is_called = parser.sees("(", "[") and not atom.below
    is_indexed = atom.has_scripts or not parser.sees("(")
    if (function.kind, is_indexed) == ("sequence", True) or (
        function.kind == "either" and not (is_called or parser.sees("."))
    ):
        return _term_of_a_sequence(parser, function, atom)
    order = _order(parser, atom)
    if parser.sees(".") and not atom.below:
        return _each_entry(parser, function, order)
    point = inputs(parser, function, atom.below)
    if function.kind == "sequence":
        point = [whole(parser, each) for each in point]
    if order and len(point) - len(split(atom.below, ",")) * bool(atom.below) > 1:
        raise Rejected(f"say which argument of {function.name} varies, with \\partial")
    term = slope_at(function, point, *[("derivative", 0)] * order) if order else at(function, point)
    if atom.above and not order:
        if not term.shape or not (is_transposition(atom.above) or spelled(atom.above) == "-1"):
            raise Rejected(f"{spelled([atom])}(x) has several meanings. Put the power after (x)")
        if spelled(atom.above) == "-1" and term.rows is not term.columns:
            raise Rejected(f"the inverse function of {function.name} cannot be stated. Declare it")
        term = scripted(parser, term, replace(atom, below=()))
    return scripted(parser, term, parser.last)


def _each_entry(parser: Parser, function: Declaration, order: int) -> Term:
    """f.(A)."""
    parser.take()
    entry, (matrix, *others) = slot(number(0)), inputs(parser, function, ())
    if others:
        raise Rejected(f"{function.name}.(A) takes one matrix")
    steps = [("derivative", 0)] * order
    body = slope_at(function, [entry], *steps) if order else at(function, [entry])
    return scripted(parser, binders.entrywise(body, entry, matrix), parser.last)


def _order(parser: Parser, atom: Atom) -> int:
    above = atom.above
    if above and all(each.is_sign("'") for each in above):
        order = len(above)
    elif len(above) == 3 and above[0].is_sign("(") and above[1].text.isdecimal():
        order = int(above[1].text[:9])
        if order < 3:
            raise Undeclared(parser.last)  # f^{(1)} is more often the first of several.
    else:
        return 0
    if order > MOST_ORDER:
        raise Rejected(f"the order of a derivative is {MOST_ORDER} at most")
    return order


def _term_of_a_sequence(parser: Parser, sequence: Declaration, atom: Atom) -> Term:
    """x_t, x^{(t)} or x^t, and then an entry: x_{t,i} or x^{(t)}_i."""
    below, above = atom.below, atom.above
    close = next((at for at, each in enumerate(above) if each.is_sign(")", "]")), 0)
    if any(each.is_sign("*", "\\star", "'") for each in (*above[:1], *below[:1])):
        raise Undeclared(parser.last)
    if above and above[0].is_sign("(", "[") and close and not above[close].has_scripts:
        step, above = above[1:close], above[close + 1 :]
        if above and not is_transposition(above):
            raise Rejected(f"bracket {sequence.name}^{{(t)}} before its power")
    elif below:
        step = split(below, ",")[0]
        below = below[len(step) + 1 :]
    elif above and not is_transposition(above) and sequence.sizes:
        is_square = sequence.sizes[0] is sequence.sizes[1]
        if above[0].is_sign("-") or (is_square and spelled(above) == "2"):
            raise Rejected(f"is this a power, or a step? Write {sequence.name}_t for a term")
        step, above = above, ()
    else:
        raise Rejected(f"{sequence.name} is a sequence. Write {sequence.name}_t for a term of it")
    if step and step[0].kind in ("word", "text") and spelled(step) not in parser.names.declared:
        raise Undeclared(parser.last)
    index = indices(parser, step, 1)[0] if len(step) == 2 else whole(parser, parser.scalar(step))
    for each in parser.indices:
        if each is index or each in index.arguments:
            parser.indices[each].add(None)
    return scripted(parser, at(sequence, [index]), replace(atom, below=below, above=above))
