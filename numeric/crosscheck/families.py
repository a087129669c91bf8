"""Formulas for unknown functions. Their constants are variables, and are drawn like any others.

Each body is a term in `slot(0)`, `slot(1)`..., with one slot for each entry of the inputs.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from ...symbolic.kernel.meaning import slot
from ...symbolic.kernel.terms import (
    FUNCTIONS,
    HALF,
    ONE,
    VARIABLES,
    ZERO,
    Term,
    at_least,
    greater,
    make,
    number,
    subterms,
    total,
    unequal,
    variable,
)
from ..binders import entry_name, places, work_out
from .demands import Bounds, Demand, inputs
from .for_all import only_tested
from .textbook import square

_QUADRATIC, _HUBER, _WAVE = "a quadratic", "a smoothed Huber function", "a cosine wave"
_ROUNDING = ONE / 16  # Of the Huber function's corners.


class Member(NamedTuple):
    """A function for which the `bounds` are true, if its constants meet the `conditions`."""

    name: str  # As it is written out.
    description: str
    body: Term
    bounds: Bounds
    conditions: tuple[Term, ...]


def _constant(role: str, owner: str, *shape: int) -> Term:
    name = f"{role} of {owner}#"
    return make("matrix_variable", *map(number, shape), data=name) if shape else variable(name)


def _column(entries: Sequence[Term]) -> Term:
    return make("matrix", *entries, data=(len(entries), 1))


def positive(name: str, entries: Sequence[Term]) -> Term:
    return make("apply", *entries, data=(name, (0,) * len(entries), "positive"))


def turning(owner: str, entries: Sequence[Term], row: int) -> Term:
    """One entry of an affine map that is monotone, and often nearly a rotation's generator."""
    spin, push = (_constant(role, owner, len(entries), len(entries)) for role in ("spin", "push"))
    matrix = spin - spin.T + square(_constant("share", owner)) / 4 * push * push.T
    image = matrix * _column(entries) + _constant("level", owner, len(entries), 1)
    return make("entry", image, data=(row, 0))


def polynomial(owner: str, entries: Sequence[Term], degree: int, is_positive: bool) -> Term:
    """Any one of degree 0, 1 or 2. A positive one is a square, and a positive constant."""
    point, size, level = _column(entries), len(entries), _constant("level", owner)
    tilt = make("dot", _constant("tilt", owner, size, 1), point)
    if is_positive:
        rise = [square(tilt + _constant("shift", owner))] if degree else []
        return total([make("exp", level), *rise])
    bend = make("dot", point, _constant("bend", owner, size, size) * point)
    return total([level, tilt, bend][: degree + 1])


def member(
    demands: Sequence[Demand], known: set[Term], counts: Mapping[Term, Term], turn: int
) -> Member:
    """One function for all its demands. Those of their constants that are `known` steer it."""
    function = demands[0].function
    owner = function.data[0]
    name = entry_name(function, 0, 0) if function.operator == "mapping" else owner
    slots, shapes = map(slot, count()), [work_out(x, counts).shape for x in inputs(function)]
    groups = [[next(slots) for _ in places(*shape or (ONE, ONE))] for shape in shapes]
    floors = [each.constant for each in demands if each.field == "floor"]
    level = _constant("level", owner)
    subject = next((each.slot for each in demands if each.slot is not None), None)
    is_signed = function.operator == "apply" and function.data[2] != "real"
    if subject is None:
        entries = [entry for group in groups for entry in group]
        if all(each is ZERO for each in floors):
            bounds = Bounds(ZERO, ZERO, ZERO, ZERO, is_attained=False)
            return Member(name, "", positive(name, entries), bounds, ())
        body = level + positive(f"{owner} less its level", entries)
        signs = (at_least(level, 0),) if is_signed else ()
        return Member(name, "", body, Bounds(ZERO, ZERO, ZERO, level, is_attained=False), signs)

    def hints(field: str) -> list[Term]:
        found = (x.constant for x in demands if x.field == field and x.constant in known)
        return [work_out(each, counts) for each in found]

    own = groups.pop(subject)
    centre = _minimiser(function, floors, counts) or _constant("centre", owner, len(own), 1)
    if others := [entry for group in groups for entry in group]:
        centre += _constant("drift", owner, len(own), len(others)) * _column(others)
    fields = {each.field for each in demands}
    has_floor, is_gentle = bool(floors) or is_signed, "slope" in fields
    # A class that bounds the curvature only from below is one of convex functions.
    kinds = [each.field for each in demands]
    is_convex = kinds.count("least") > kinds.count("most")
    # A quadratic with a floor is convex, and one with a bounded slope too is constant.
    families = [_HUBER if is_gentle and has_floor else _QUADRATIC, _HUBER if is_convex else _WAVE]
    shape = families[turn % 2]
    lows = hints("least") or [-_size(_constant("least curvature", owner))]
    lows += [ZERO] if has_floor or (is_convex and not hints("least")) else []
    least = ZERO if is_gentle or shape == _WAVE else make("max", *lows)
    most = make("min", *hints("most") or [least + _size(_constant("curvature", owner))])
    offset, conditions = _column(own) - centre, [only_tested(at_least(most, least))]
    if shape != _QUADRATIC:
        rise, bounds = _ridge(owner, offset, least, most, shape == _WAVE, conditions)
    else:
        most = ZERO if is_gentle else most
        rise, bounds = _bowl(owner, offset, least, most, has_floor, conditions)
    conditions += [only_tested(at_least(least, 0))] if has_floor else []
    conditions += [greater(level, 0)] if is_signed else []
    return Member(name, f"{owner} is {shape}", level + rise, bounds, tuple(conditions))


def _size(x: Term) -> Term:
    return make("abs", x)


def _minimiser(function: Term, floors: Sequence[Term], counts: Mapping[Term, Term]) -> Term | None:
    """The point b, as a column, if f(b) is a floor of f."""
    for floor in floors:
        for term in (x for x in subterms(floor) if x.operator in FUNCTIONS):
            if term.data == function.data and len(inputs(term)) == 1:
                (point,) = inputs(term)
                if point.operator in (*VARIABLES, "number", "zero"):
                    point = work_out(point, counts)
                    return make("vec", point.T) if point.shape else _column([point])
    return None


def _between(least: Term, most: Term, share: Term) -> Term:
    """Often at an end, where a bound is tight."""
    return least + (most - least) * make("min", _size(share), ONE)


def _bowl(
    owner: str, offset: Term, least: Term, most: Term, has_floor: bool, conditions: list[Term]
) -> tuple[Term, Bounds]:
    """A quadratic. Its axes are those of the space in a mirror. With a floor, it has no tilt."""
    size = len(places(*offset.shape or ()))
    mirror, tilt = (_constant(role, owner, size, 1) for role in ("mirror", "tilt"))
    conditions.append(unequal(square(mirror), 0))
    turned = offset - 2 * make("dot", mirror, offset) / square(mirror) * mirror
    shares = (_constant(f"share {index + 1}", owner) for index in range(size))
    spectrum = _column([_between(least, most, share) for share in shares])
    rise = HALF * make("dot", turned, make("hadamard", spectrum, turned))
    # The slope is asked for only if `least` and `most` are 0.
    bounds = Bounds(least, most, make("norm", tilt), _constant("level", owner))
    return rise if has_floor else rise + make("dot", tilt, offset), bounds


def _ridge(
    owner: str, offset: Term, least: Term, most: Term, is_wave: bool, conditions: list[Term]
) -> tuple[Term, Bounds]:
    """A round bowl of the least curvature, and a profile along one axis that adds the rest."""
    axis = _constant("axis", owner, len(places(*offset.shape or ())), 1)
    width = _constant("width", owner)
    conditions += [unequal(square(axis), 0), greater(width, 0)]
    along = make("dot", axis, offset) / (make("norm", axis) * width)
    bend = _between(ZERO, most - least, _constant("share", owner))
    profile = 1 - make("cos", along) if is_wave else _huber(along)
    rise = HALF * least * square(offset) + bend * width**2 * profile
    bounds = Bounds(-bend if is_wave else least, most, bend * width, _constant("level", owner))
    return rise, bounds


def _huber(x: Term) -> Term:
    """It is 0 at 0. Its slope is between −1 and 1, and its curvature between 0 and 1."""

    def area(u: Term) -> Term:
        """Twice the integral of √(u² + ε²)."""
        return u * (u**2 + _ROUNDING**2) ** HALF + _ROUNDING**2 * make("asinh", u / _ROUNDING)

    return (area(x + 1) - area(x - 1) - 2 * area(ONE)) / 4
