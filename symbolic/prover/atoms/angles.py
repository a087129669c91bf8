"""Sines and cosines as polynomials in the sines and cosines of a few unit angles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flint import fmpq

from ...kernel.terms import ONE, PI, ZERO, Term, at_least, equal, make, number, product, total
from ...kernel.theories.elementary import cos, sin
from ..base.steps import axiom, evaluated, parts
from .multiples import multiples

if TYPE_CHECKING:
    from ..context import Context

_SPECIAL = (fmpq(1, 2), fmpq(1, 3), fmpq(1, 4))


def add_special(context: Context) -> None:
    for step in parts(axiom("special_angles")):
        context.define(step, step.formula.arguments[0])


def add_facts(context: Context, term: Term) -> bool:
    """For a sine or a cosine: write it through simpler angles, or give its range."""
    ring, (angle,) = context.ring, term.arguments
    reduced = context.system.rules.reduce(ring.of(angle))
    turns: Any = 0 if reduced.denominator else reduced.numerator.terms.get((ring.atom(PI),), 0)
    if turns and (12 * turns).q == 1:
        rest = ring.term(reduced.numerator - ring.of(number(turns) * PI))
        if rest is ZERO and turns in _SPECIAL:
            add_special(context)
            return _rewrite(context, term, number(turns) * PI)
        piece = _piece(turns) if rest is ZERO else turns
        side, piece = (1 if piece > 0 else -1), abs(piece)
        return _split(
            context, term, rest + number(turns - side * piece) * PI, side, number(piece) * PI
        )
    pairs = multiples(context, "angle", angle)
    if not pairs:
        context.define(
            evaluated(equal(make(term.operator, ZERO), int(term.operator == "cos"))), term
        )
        return _rewrite(context, term, ZERO)
    *others, (unit, count) = pairs
    if others or count != 1:
        side = 1 if count > 0 else -1
        piece = abs(count) if others else max(1, abs(count) // 2)
        rest = total([*(n * each for each, n in others), (count - side * piece) * unit])
        return _split(context, term, rest, side, piece * unit)
    _rewrite(context, term, unit)
    return _unit_angle(context, unit)


def _piece(turns: Any) -> Any:
    """A part of this multiple of π that leaves a simpler one."""
    for unit in _SPECIAL:
        if (turns / unit).q == 1:
            return unit * max(1, abs((turns / unit).p) // 2) * (1 if turns > 0 else -1)
    return _SPECIAL[0] if (6 * turns).q == 1 else _SPECIAL[2]


def _rewrite(context: Context, term: Term, angle: Term) -> bool:
    target = make(term.operator, angle)
    if context.ring.of(target) != context.ring.of(term) and (
        same := context.congruent(term, target)
    ):
        context.define(same, term)
    return True


def _split(context: Context, term: Term, rest: Term, side: int, piece: Term) -> bool:
    law = parts(axiom("angle_sum", rest, number(side), piece))[term.operator == "cos"]
    target, value = law.formula.arguments
    context.introduce(value)
    context.system.add(law, context.ring.atom(target))
    return _rewrite(context, term, target.arguments[0])


def _unit_angle(context: Context, unit: Term) -> bool:
    ring = context.ring
    for value in (sin(unit), cos(unit)):
        context.add(axiom("function_range", value))
    context.define(axiom("pythagoras", unit), sin(unit))
    ((monomial, value), *more) = ring.of(unit).terms.items()
    factors = [ring.atoms[atom] for atom in monomial]
    if more:
        return True
    if PI in factors:
        factors.remove(PI)
        count = product([number(value), *factors])
        if step := context.side_condition(make("integer", count)):
            context.define(parts(axiom("whole_turns", count, using=[step]))[0], sin(unit))
    elif len(factors) == 1 and factors[0].operator in ("asin", "atan"):
        (inner,), name = factors[0].arguments, factors[0].operator
        inside = [at_least(inner, -1), at_least(ONE, inner)] if name == "asin" else []
        if not (step := context.side_condition(make("and", *inside))):
            return False
        for law in parts(axiom(f"sine_of_{name}", inner, using=[step])):
            context.define(law, law.formula.arguments[0])
    return True
