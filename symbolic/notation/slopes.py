"""Gradients, Hessians and Jacobians of functions, which the core takes entry by entry."""

from ..kernel.terms import (
    ONE,
    ZERO,
    Term,
    entries_moved,
    inputs_of,
    make,
    product,
    replace,
    subterms,
)
from .binders import Binders
from .tables import factors_of


def single_term(series: Term, binders: Binders) -> Term | None:
    """A `sum` that is one of its terms: from 0 to 0, or of δ(k, i) times a partial derivative."""
    body, index, low, high = series.arguments
    if low is high is ZERO:
        return product(factors_of(replace(body, {index: ZERO})))
    factors = factors_of(body)
    moving = [factor for factor in factors if index in subterms(factor)]
    if [factor.operator for factor in moving] != ["delta", "mapping"]:
        return None
    delta, partial = moving
    if delta.arguments[0] is not index or index in subterms(
        *inputs_of(partial), delta.arguments[1]
    ):
        return None
    chosen = delta.arguments[1]
    inputs = inputs_of(partial)
    sizes = (size for each in inputs for size in each.shape or ())
    if not any(binders.runs_over(index, x) and binders.is_inside(chosen, x) for x in sizes):
        return None
    return replace(product(x for x in factors if x is not delta), {index: chosen})


def along_a_gradient(series: Term, binders: Binders) -> Term | None:
    """A `sum` of each partial derivative times an entry of a column, as their inner product."""
    body, index, low, _ = series.arguments
    factors = factors_of(body)
    moving = [factor for factor in factors if index in subterms(factor)]
    rest = [factor for factor in factors if factor not in moving]
    if low is not ZERO or len(moving) != 2 or any(factor.shape for factor in rest):
        return None
    columns = []
    for factor in moving:
        is_partial = factor.operator == "mapping" and factor.shape == (ONE, ONE)
        entry = named_slope(make("trace", factor), binders) if is_partial else factor
        if not entry or entry.operator != "element" or entry.arguments[1:] != (index, ZERO):
            return None
        column = entry.arguments[0]
        is_whole = column.columns is ONE and binders.runs_over(index, column.rows)
        if not is_whole or index in subterms(column):
            return None
        columns.append(column)
    first, second = sorted(columns, key=lambda column: column.operator != "substitute")
    if first.operator != "substitute":
        return None
    return product([*rest, first.T * second if series.shape else make("dot", first, second)])


def named_slope(term: Term, binders: Binders) -> Term | None:
    """W′(t) for a mapping, or an entry of ∇f(y), ∇²f(y) or a Jacobian for an entry of one."""
    mapping = term if term.operator == "mapping" else term.arguments[0]
    if mapping.operator != "mapping" or not (moved := entries_moved(mapping)):
        return None
    inputs = inputs_of(mapping)
    for slot, *place in moved:
        if not all(map(binders.is_inside, place, inputs[slot].shape or (ONE, ONE))):
            return None
    names, point = list(inputs), []
    for slot in dict.fromkeys(slot for slot, *_ in moved):
        names[slot] = binders.variable("slot", slot, inputs[slot])
        point += [names[slot], inputs[slot]]
    value = make("mapping", *mapping.arguments[:2], *names, data=(mapping.data[0], ()))
    for slot, *_ in moved:
        value = value if inputs[slot].shape else make("derivative", value, names[slot])
    entries = [(names[slot], i, j) for slot, i, j in moved if inputs[slot].shape]
    if term is mapping:
        return None if entries else make("substitute", value, *point)
    place = list(term.arguments[1:]) or [ZERO, ZERO]
    if value.columns is not ONE or (term.operator == "trace" and value.rows is not ONE):
        return None
    if value.rows is ONE and place == [ZERO, ZERO] and entries:
        name, *place = entries.pop(0)
        value = make("gradient", make("trace", value), name)
    if entries:
        name, index, _ = entries.pop()
        if entries or not value.columns is name.columns is ONE or place[1] is not ZERO:
            return None
        value, place = hessian(make("jacobian", value, name)), [place[0], index]
    return make("element", make("substitute", value, *point), *place)


def hessian(jacobian: Term) -> Term:
    column, variable = jacobian.arguments
    is_second = column.operator == "gradient" and column.arguments[1] is variable
    return make("hessian", *column.arguments) if is_second else jacobian
