"""Derivatives, written as fractions or with ∇ and ∂."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ....kernel.errors import Rejected
from ....kernel.terms import FUNCTIONS, ONE, VARIABLES, Term, make, subterms
from ....kernel.terms import replace as with_values
from ....kernel.variables import free_variables
from ....notation.plain import show
from ...limits import MOST_ORDER
from ...text import binders, shapes
from ..source.atoms import Atom, Atoms, spelled, split
from . import functions, operands, points
from .context import names_in
from .names import Declaration, Match
from .scripts import is_transposition, scripted
from .slots import slot, stand_in

if TYPE_CHECKING:
    from .parser import Parser

_LAYOUT = "the derivative of a column in a column was read with a row for each output"


class _Step(NamedTuple):
    """What varies: a variable, an entry of one, or a term of a sequence."""

    target: Term
    is_transposed: bool = False


def _is_differential(atom: Atom) -> bool:
    return atom.is_sign("∂") or (atom.is_letter("d") and atom.font in ("", "mathrm", "mathit"))


def _count(above: Atoms) -> int | None:
    text = spelled(above) or "1"
    return int(text) if text.isdecimal() and len(text) < 3 and 0 < int(text) <= MOST_ORDER else None


def as_a_fraction(parser: Parser, atom: Atom) -> Term | None:
    """The derivative, with its operand if that follows. None for a plain fraction."""
    above, below = atom.parts
    if not (above and below[1:] and _is_differential(above[0]) and _is_differential(below[0])):
        return None
    if above[0].below or below[0].has_scripts or not (below[1].is_name or below[1].kind == "group"):
        return None
    named = parser.names.match(below, 0)
    if named and (named.end > 1 or any(each.is_sign("+", "-") for each in below)):
        return None
    starts = [at for at, each in enumerate(below) if _is_differential(each) and at != 1]
    pieces = [below[a + 1 : b] for a, b in zip(starts, [*starts[1:], len(below)], strict=True)]
    steps = [step for piece in reversed(pieces) for step in _steps(parser, piece)]
    if _count(above[0].above) != len(steps):
        raise Rejected("the order of this derivative differs above and below the line")
    if above[1:]:
        found = parser.inside(above[1:], _bare_function)
        if found and parser.sees("(") and not atom.has_scripts:
            return _of_a_function(parser, *found, steps)
        body = _at_its_own_inputs(parser, found[0], steps) if found else None
        return scripted(parser, _taken(parser, body or parser.value(above[1:]), steps), atom)
    if atom.has_scripts:
        raise Rejected("put this script after the whole derivative, in brackets")
    bar = parser.take() if parser.sees("at") else None
    slope = _of_what_follows(parser, steps, lambda body: _taken(parser, body, steps))
    return points.substituted(parser, slope, bar.below) if bar else slope


def _bare_function(parser: Parser) -> tuple[Declaration, Match] | None:
    found = parser.declared_name()
    parser.position = len(parser.atoms)
    is_bare = found and found[0].term is None and found[1].end == len(parser.atoms)
    return found if found and is_bare and not (found[1].below or found[1].above) else None


def _at_its_own_inputs(
    parser: Parser, function: Declaration, steps: Sequence[_Step]
) -> Term | None:
    """The f of ∂f/∂x is f(x, y), if a hypothesis defines it in those very letters."""
    point = parser.context.own_inputs(function.name)
    known = {each.term for each in parser.names.declared.values()}
    is_own = point and known.issuperset(point) and all(_whole(x.target) in point for x in steps)
    return functions.at(function, point) if point and is_own else None


def _whole(target: Term) -> Term:
    return target.arguments[0] if target.operator in ("entry", "element") else target


def _of_a_function(
    parser: Parser, function: Declaration, match: Match, steps: Sequence[_Step]
) -> Term:
    """∂f/∂x (a): the derivative in an argument, at a point."""
    point = functions.inputs(parser, function, ())
    names = [step.target for step in steps]
    if len(point) == 1 and point[0].operator in ("add", "matrix_add"):
        raise Rejected(
            f"is this bracket the point, or a factor? Write {match.spelling}'(...) or "
            f"\\nabla {match.spelling}(...) for the point, and \\cdot before a factor"
        )
    if len(point) == 1 and len(set(names)) == 1 and names[0].shape == point[0].shape:
        name = slot(point[0])
        steps = [step._replace(target=name) for step in steps]
        term = make(
            "substitute", _taken(parser, functions.at(function, [name]), steps), name, *point
        )
    elif all(point.count(name) == 1 for name in names):
        term = _taken(parser, functions.at(function, point), steps)
    else:
        raise Rejected(f"which argument of {match.spelling} varies? Write \\partial_1 f(x, y)")
    return scripted(parser, term, parser.last)


def _steps(parser: Parser, atoms: Atoms) -> list[_Step]:
    """x, x² or xᵀ, from below the line."""
    if not atoms:
        raise Rejected("a variable is missing after a ∂")
    last = atoms[-1]
    named = parser.names.match(atoms, 0)
    marks = named.above if named and named.end == len(atoms) else last.above
    count, is_transposed = _count(marks), is_transposition(marks)
    if count or is_transposed:
        atoms = (*atoms[:-1], replace(last, above=last.above[: len(last.above) - len(marks)]))
    return [_Step(_target(parser, atoms), is_transposed)] * (count or 1)


def _target(parser: Parser, atoms: Atoms) -> Term:
    target = parser.value(atoms)
    if _whole(target).operator not in (*VARIABLES, *FUNCTIONS):
        raise Rejected(f"a derivative is in a variable, and {spelled(atoms)} is none. Name it")
    return target


def _taken(parser: Parser, body: Term, steps: Sequence[_Step]) -> Term:
    body = shapes.value(body)
    for step in steps:
        _require_inside(parser, body, step.target)
    if len(steps) == 2 and steps[0].target is steps[1].target and steps[0].target.shape:
        return _in(body, steps[0].target, lambda x, name: binders.in_matrix("hessian", x, name))
    for target, is_transposed in steps:
        if target.operator in ("entry", "element"):
            whole, *place = target.arguments
            slope = _in(body, whole, lambda x, name: binders.in_matrix("gradient", x, name))
            body = make(target.operator, slope, *place, data=target.data)
        elif not target.shape:
            body = _in(body, target, binders.derivative)
        elif shapes.lowered(body).shape is None:
            body = _in(body, target, lambda x, name: binders.in_matrix("gradient", x, name))
            body = body.T if is_transposed else body
        elif body.columns is target.columns is ONE:
            if not is_transposed:
                parser.note(_LAYOUT)
            body = _in(body, target, lambda x, name: binders.in_matrix("jacobian", x, name))
        else:
            sides = f"{shapes.describe(body)} in {shapes.describe(target)}"
            raise Rejected(f"the derivative of {sides} is no matrix. Take a trace or an entry")
    return body


def _in(body: Term, target: Term, take: Callable[[Term, Term], Term]) -> Term:
    if target.operator in VARIABLES:
        return take(body, target)
    name = stand_in(target)
    body = with_values(body, {target: name})
    if any(x.operator in FUNCTIONS and x.data[0] == target.data[0] for x in subterms(body)):
        raise Rejected(
            f"this derivative is in {show(target)}, but other values of {target.data[0]} occur "
            "in it, which may depend on that. Use a function"
        )
    return make("substitute", take(body, name), name, target)


def _require_inside(parser: Parser, body: Term, target: Term) -> None:
    whole = _whole(target)
    if whole not in (free_variables(body) if whole.operator in VARIABLES else subterms(body)):
        raise Rejected(
            f"this derivative is in {show(whole)}, which its expression lacks. Declare what "
            f"depends on it as a function, and write that with its argument, as in f({show(whole)})"
        )
    used = names_in(body)
    for spelling, declaration in parser.names.declared.items():
        if whole.data in declaration.labels and declaration.name in used:
            raise Rejected(
                f"{spelling} is declared as one name, so it does not vary with {whole.data}. "
                "Declare it without the subscript, as a function"
            )


def _of_what_follows(parser: Parser, steps: Sequence[_Step], take: Callable[[Term], Term]) -> Term:
    found = parser.declared_name() if parser.peek() else None
    if found and found[0].kind == "function" and not (found[1].below or found[1].above):
        following = parser.peek(found[1].end - parser.position)
        is_bare = following is None or not following.is_sign("(", "[", ".")
        if is_bare and (body := _at_its_own_inputs(parser, found[0], steps)):
            parser.take(found[1].end - parser.position)
            return take(body)
    names = {_whole(step.target) for step in steps}
    return operands.applied_to_what_follows(
        parser, "derivative", lambda term: not names.isdisjoint(subterms(term)), take
    )


def after_a_sign(parser: Parser) -> Term:
    """∇f(y), ∇²f(y), ∇ₓ(...), ∂ₓ(...), and ∇₁f(x, y) or ∂₁f(x, y) for the first argument."""
    signs = [parser.take()]
    while parser.sees("∂") and signs[0].text == "∂" and spelled(signs[0].below).isdecimal():
        signs.append(parser.take())
    sign, order = signs[0], _count(signs[0].above)
    if order is None or (sign.text == "∇" and order > 2) or (sign.text == "∂" and not sign.below):
        raise Rejected(f"{spelled([sign])} is not known. Write \\nabla f(x), or a fraction")
    if sign.below and not spelled(sign.below).isdecimal():
        steps = [_Step(each) for each in _listed(parser, sign.below, order)]
        return _of_what_follows(parser, steps, lambda body: _gradient(parser, body, steps, sign))
    found = parser.declared_name() if parser.peek() else None
    if found and found[0].term is None and found[0].kind != "sequence":
        return _in_an_argument(parser, *found, signs)
    if sign.below:
        raise Rejected(f"a declared function must follow {spelled([sign])}")
    return operands.applied_to_what_follows(
        parser, "gradient", lambda _: True, lambda body: _in_its_variable(parser, body, sign, order)
    )


def _listed(parser: Parser, below: Atoms, order: int) -> list[Term]:
    """The variables of ∇_x, ∇²_x, ∇²_{xx} or ∂²_{x,y}."""
    parts = split(below, ",")
    if (
        len(below) == order == 2
        and not (parser.names.match(below, 0) or Match("", 0, (), ())).end > 1
    ):
        parts = [below[:1], below[1:]]
    if len(parts) not in (1, order):
        raise Rejected(f"{spelled(below)} must be one variable")
    return [_target(parser, part) for part in reversed(parts)] * (order // len(parts))


def _gradient(parser: Parser, body: Term, steps: Sequence[_Step], sign: Atom) -> Term:
    is_mixed = len({step.target for step in steps}) > 1
    if sign.text == "∇" and steps[0].target.shape and (shapes.lowered(body).shape or is_mixed):
        raise Rejected(
            f"this ∇ of {shapes.describe(body)} has two layouts. Write "
            "\\frac{\\partial y}{\\partial x^\\top}, which has a row for each output"
        )
    return _taken(parser, body, steps)


def _in_its_variable(parser: Parser, body: Term, sign: Atom, order: int) -> Term:
    """A bare ∇ is clear only if one matrix varies, and each function is taken at it."""
    names = [each for each in free_variables(body) if each.shape]
    points_ = (x.arguments[2:] for x in subterms(body) if x.operator == "mapping")
    if len(names) != 1 or any(point != (names[0],) for point in points_):
        raise Rejected("which variable is this gradient in? Write it below, as in \\nabla_x")
    return _gradient(parser, body, [_Step(names[0])] * order, sign)


def _in_an_argument(parser: Parser, function: Declaration, match: Match, signs: list[Atom]) -> Term:
    head = replace(parser.take(match.end - parser.position), below=(), above=match.above)
    if head.above and not is_transposition(head.above):
        raise Rejected(f"{spelled([parser.last])} cannot follow {signs[0].text}. Declare it")
    point = functions.inputs(parser, function, match.below)
    count = len(point) - len(split(match.below, ",")) * bool(match.below)
    steps: list[tuple[str, int]] = []
    for sign in reversed(signs):
        place, order = int(spelled(sign.below)[:9] or 1) - 1, _count(sign.above) or 0
        if not order or not 0 <= place < count or (count > 1 and not sign.below):
            raise Rejected(f"say which argument of {match.spelling} varies, as in \\nabla_x")
        is_scalar = point[place].shape is None
        kind = "gradient" if order == 1 else "hessian"
        steps += [("derivative", place)] * order if is_scalar else [(kind, place)]
        if not is_scalar and order > 2:
            raise Rejected("a third derivative in a vector is no matrix")
    slope = functions.slope_at(function, point, *steps)
    return scripted(parser, scripted(parser, slope, head) if slope.shape else slope, parser.last)


def jacobian_of_a_function(parser: Parser) -> Term | None:
    """J[ψ](y), as it is printed."""
    atom, bracket = parser.atoms[parser.position], parser.peek(1)
    if atom.nucleus != "\\mathrm{J}" or atom.above or not (bracket and bracket.is_sign("[")):
        return None
    parser.take(2)
    found = parser.declared_name() if parser.peek() else None
    if not found or found[0].term is not None:
        raise Rejected("write \\mathrm{J}[f](x), with a declared function")
    parser.take(found[1].end - parser.position)
    if not parser.takes("]"):
        parser.stuck()
    point, place = functions.inputs(parser, found[0], ()), spelled(atom.below) or "1"
    if place not in map(str, range(1, len(point) + 1)) or (point[1:] and not atom.below):
        raise Rejected(f"say which argument of {found[1].spelling} varies")
    slope = functions.slope_at(found[0], point, ("jacobian", int(place) - 1))
    return scripted(parser, slope, parser.last)
