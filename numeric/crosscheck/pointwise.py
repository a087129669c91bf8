"""Bounds on a function's values at every point, such as ‖g(z)‖ ≤ G for all z.

If the values allowed form a convex set, it is enough that they hold where the function is used:
a smooth average of those values then gives a function that meets them everywhere.
"""

from collections.abc import Sequence

from ...symbolic.kernel.terms import ONE, ZERO, Term, rebuild, replace, subterms, whole_number
from ..binders import entries_of
from .for_all import degree, new_instance, without_premises
from .interpreter import ORDERS, high_and_low
from .sequences import Keys
from .written_out import instances_in


def at_the_points_used(
    others: Sequence[Term], universal: Sequence[Term]
) -> tuple[list[Term], list[Term]]:
    """Both lists, with such bounds taken from those that must hold at all instances."""
    formulas = [*others, *universal]
    keys = Keys(formulas)
    applications = [term for term in subterms(*formulas) if term.operator == "apply"]
    bounds = {x: parts for x in universal if (parts := _bounded(without_premises(x), keys))}
    while True:
        rest = [formula for formula in universal if formula not in bounds]
        # A derivative, or any other demand at all points, could tell the average from the values.
        barred = {keys(x) for x in applications if any(x.data[1])}
        barred |= {keys(x) for x in _moving(*rest)}
        kept = {x: parts for x, parts in bounds.items() if barred.isdisjoint(map(keys, parts))}
        if len(kept) == len(bounds):
            break
        bounds = kept
    bounded = {keys(x) for parts in bounds.values() for x in parts}
    free = {*subterms(*others)}
    uses = (x for x in applications if x in free or not instances_in(x))
    points = dict.fromkeys(_point(x, keys) for x in uses if keys(x) in bounded)
    found = []
    for formula, parts in bounds.items():
        size = len(_point(parts[0], keys))
        for point in [each for each in points if len(each) == size] or [(ZERO,) * size]:
            moved = {x: _moved(x, point, keys) for x in parts}
            found.append(replace(without_premises(formula), moved))
    return [*others, *found], rest


def _moving(*roots: Term) -> list[Term]:
    return [term for term in subterms(*roots) if term.operator == "apply" and instances_in(term)]


def _point(term: Term, keys: Keys) -> tuple[Term, ...]:
    return tuple(x for x, fixed in zip(term.arguments, keys(term)[1], strict=True) if not fixed)


def _moved(term: Term, point: Sequence[Term], keys: Keys) -> Term:
    entries = iter(point)
    return rebuild(term, [fixed or next(entries) for fixed in keys(term)[1]])


def _bounded(formula: Term, keys: Keys) -> list[Term]:
    """The applications, if the formula only keeps their values at one point in a convex set."""
    parts = _moving(formula)
    points = {_point(each, keys) for each in parts}
    if formula.operator not in ORDERS or len(points) != 1:
        return []
    if not {*points.pop()} <= {*entries_of(*instances_in(formula))}:
        return []
    values = {each: new_instance() for each in parts}
    form = replace(formula, values)
    high, low = high_and_low(form)
    is_alone = {*instances_in(form)} == {*values.values()}
    return parts if is_alone and _is_affine(high) and _is_convex(low) else []


def _is_affine(term: Term) -> bool:
    return degree(term) in (0, 1)


def _is_convex(term: Term) -> bool:
    operator, parts = term.operator, term.arguments
    if operator == "power" and parts[1] is ONE:
        return _is_convex(parts[0])
    is_square = operator == "power" and whole_number(parts[1]) == 2
    if is_square or operator in ("norm", "abs") or (operator == "dot" and parts[0] is parts[1]):
        return _is_affine(parts[0])
    return _is_affine(term)
