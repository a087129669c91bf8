"""Functions that a hypothesis gives outright, as in "for all y, f(y) = exp(y)"."""

from __future__ import annotations

from ....kernel.meaning import slots_of, with_functions
from ....kernel.scopes import instantiate
from ....kernel.terms import BOUND, FUNCTIONS, Term, conjuncts, make
from ....kernel.variables import functions
from ....verdicts.applications import inputs, order_of


def defined_functions(required: Term) -> dict[Term | str, Term]:
    """Their bodies, which may use the statement's variables and its other functions."""
    bodies: dict[Term | str, Term] = {}
    for formula in conjuncts(required):
        if found := _definition(with_functions(formula, bodies) if bodies else formula):
            bodies = {name: with_functions(body, found) for name, body in bodies.items()} | found
    return bodies


def _definition(formula: Term) -> dict[Term | str, Term]:
    depth = 0
    while formula.operator == "always":
        formula, depth = formula.arguments[0], depth + 1
    if not depth or formula.operator != "equal":
        return {}
    for side, other in (formula.arguments, formula.arguments[::-1]):
        is_wrapped = side.operator in ("trace", "entry")
        applied = side.arguments[0] if is_wrapped else side
        if applied.operator not in FUNCTIONS or applied.data[0] in functions(other):
            continue
        places = [each.data if each.operator in BOUND else depth for each in inputs(applied)]
        is_plain = not order_of(applied)
        body = make("matrix", other, data=(1, 1)) if is_wrapped else other
        if is_plain and sorted(places) == list(range(depth)) and body.shape == applied.shape:
            slots = dict(zip(places, slots_of(applied), strict=True))
            return {applied.data[0]: instantiate(body, *(slots[i] for i in reversed(range(depth))))}
    return {}
