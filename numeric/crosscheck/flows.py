"""Differential equations that hold at all instances, solved when they are linear.

The solution of u′ = Mu + b is the top of exp(k·[[M, b], [0, 0]])·(c, 1), for any start c.
"""

from collections.abc import Callable, Sequence

from ...symbolic.kernel.meaning import slot
from ...symbolic.kernel.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    equal,
    fold,
    make,
    product,
    rebuild,
    replace,
    subterms,
    variable,
    zero_like,
)
from ..binders import entries_of
from .for_all import degree, new_instance, without_premises
from .sequences import Keys, label, put_in
from .textbook import square
from .written_out import instances_in, is_instance

# Gives formulas to the functions that are applied to an instance, from this formula on.
Filler = Callable[[Sequence[Term], int], list[Term]]


def with_flows(formulas: Sequence[Term], start: int, fill: Filler | None = None) -> list[Term]:
    """Uses those from `start` on. With `fill`, a field may have other functions."""
    if not any(map(_is_slope, subterms(*formulas[start:]))):
        return list(formulas)
    keys = Keys(formulas)
    opened = {at: _without_domains(formulas[at]) for at in range(start, len(formulas))}
    systems = {at: _system(equation) for at, (equation, _) in opened.items()}
    rows = [row for system in systems.values() for row in system]
    states = {keys(slope): new_instance() for slope, _ in rows}
    if not rows or len(states) < len(rows):
        return list(formulas)
    values = {
        _value_of(other, instances_in(slope)[0]): states[keys(other)]
        for slope, _ in rows
        for other, _ in rows
    }
    fields = [replace(field, values) for _, field in rows]
    field = make("matrix", *fields, data=(len(rows), 1))
    if any(
        x.operator == "apply" and keys(x) in states and instances_in(x) for x in subterms(field)
    ):
        return list(formulas)
    rest = [opened[at][1] if systems.get(at) else each for at, each in enumerate(formulas)]
    whole = [*rest, make("equal", field, field)]  # Only a formula can be filled in.
    *rest, filled = fill(whole, len(rest)) if fill else whole
    field, state = filled.arguments[0], list(states.values())
    if degree(field) not in (0, 1) or not {*instances_in(field)} <= {*state}:
        return list(formulas)
    generator = _generator(field, state)
    first = [variable(f"start of {label(*key)}#") for key in states]
    column = make("matrix", *first, ONE, data=(len(first) + 1, 1))
    bodies = {
        keys(slope): make(
            "entry", make("expm", slot(slope.data[1].index(1)) * generator) * column, data=(row, 0)
        )
        for row, (slope, _) in enumerate(rows)
    }
    place = next(at for at in systems if systems[at])
    rest[place] = all_of([rest[place], make("defined", square(generator))])
    # An exponential at time 0 would leave the start to be solved for, which is slow and inexact.
    starts = {
        term: own
        for term in subterms(*rest)
        for (slope, _), own in zip(rows, first, strict=True)
        if term.operator == "apply" and keys(term) == keys(slope) and term is _value_of(slope, ZERO)
    }
    return put_in([_by_entries(replace(each, starts), first) for each in rest], keys, bodies)


def _by_entries(formula: Term, starts: Sequence[Term]) -> Term:
    """An equation for a matrix of starts as one for each, from which a plan can compute it."""
    sides = formula.arguments if formula.operator == "equal" else ()
    for side, other in zip(sides, sides[::-1], strict=True):
        if side.operator == "matrix" and {*side.arguments} <= {*starts}:
            return all_of(map(equal, side.arguments, entries_of(other)))
    return formula


def _without_domains(formula: Term) -> tuple[Term, Term]:
    """A derivative asks that its expression is defined. If that is so at 0, it is so everywhere."""
    needs = []

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator == "if" and parts[0].operator == "defined":
            (expression,) = parts[0].arguments
            if degree(expression) is not None:
                needs.append(replace(parts[0], {x: zero_like(x) for x in instances_in(expression)}))
                return parts[1]
        if term.operator == "multiply" and ONE in parts:
            return product(part for part in parts if part is not ONE)
        return rebuild(term, parts)

    return fold(formula, visit), all_of(needs)


def _system(formula: Term) -> list[tuple[Term, Term]]:
    """Each derivative that the formula gives, and its value."""
    equation = without_premises(formula)
    if equation.operator != "equal" or len(instances_in(equation)) != 1:
        return []
    for head, field in (equation.arguments, equation.arguments[::-1]):
        slopes = head.arguments if head.operator == "matrix" else (head,)
        if all(map(_is_slope, slopes)):
            return list(zip(slopes, entries_of(field), strict=True))
    return []


def _is_slope(term: Term) -> bool:
    """Whether it is a first derivative in the one argument that moves."""
    if term.operator != "apply" or term.data[2] != "real" or sum(term.data[1]) != 1:
        return False
    pairs = zip(term.arguments, term.data[1], strict=True)
    return all(is_instance(x) if order else not instances_in(x) for x, order in pairs)


def _value_of(slope: Term, time: Term) -> Term:
    name, orders, sign = slope.data
    arguments = (time if order else x for x, order in zip(slope.arguments, orders, strict=True))
    return make("apply", *arguments, data=(name, (0,) * len(orders), sign))


def _generator(field: Term, state: Sequence[Term]) -> Term:
    """[[M, b], [0, 0]], from the field at 0 and at the unit vectors."""
    zeros, size = dict.fromkeys(state, ZERO), len(state)
    origin = replace(field, zeros)
    columns = [*(replace(field, zeros | {each: ONE}) - origin for each in state), origin]
    cells = [make("entry", column, data=(row, 0)) for row in range(size) for column in columns]
    return make("matrix", *cells, *[ZERO] * (size + 1), data=(size + 1, size + 1))
