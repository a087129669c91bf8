"""What each atom is, as equations and signs over simpler atoms.

Each function here returns whether it is finished with the atom, or should be asked again when
more is known.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.logic import negate
from ...kernel.terms import ZERO, Term, equal, greater, make, number
from ..base.polynomials import Polynomial
from ..base.steps import axiom, evaluated
from . import angles
from .exp_log import exp_facts, log_facts, tanh_facts
from .powers import power_facts
from .rewriting import normalise_arguments

if TYPE_CHECKING:
    from ..context import Context


def add_facts(context: Context, term: Term) -> bool:
    if term.operator == "range_product":  # Its facts are found in `sequences`.
        return True
    if term.operator != "if":
        for argument in term.arguments:
            context.introduce(argument)
    return FACTS[term.operator](context, term)


def _choice(context: Context, term: Term) -> bool:
    condition = term.arguments[0]
    for name, formula in (("if_true", condition), ("if_false", negate(condition))):
        if step := context.side_condition(formula):
            context.define(axiom(name, term, using=[step]), term)
            return True
    return False


def _plain(context: Context, term: Term) -> bool:
    """A sign or a range, and a value at 0 or 1."""
    operator, ring = term.operator, context.ring
    if operator == "apply" and term.data[2] != "real" and not any(term.data[1]):
        context.add(axiom("declared_sign", term))
    if operator == "pi":
        context.add(evaluated(greater(term, 0)))
    if operator in ("atan", "asin", "erf"):
        context.add(axiom("function_range", term))
    if operator == "floor":
        context.add(axiom("floor_bounds", *term.arguments))
    if not normalise_arguments(context, term) and operator in ("atan", "asin", "erf", "floor"):
        argument = ring.of(term.arguments[0])
        if operator == "floor" and not argument.degrees:
            context.define(evaluated(equal(term, number(argument.constant.floor()))), term)
        elif operator != "floor" and not argument:
            context.define(evaluated(equal(make(operator, ZERO), 0)), term)
        elif operator != "floor" and argument.content() < 0:
            context.define(axiom("odd_function", term), term)
        elif operator in ("atan", "asin") and argument == Polynomial.of():
            angles.add_special(context)
    return True


# Each primitive function of numbers. Those of matrices are in `matrix.facts`.
FACTS: dict[str, Callable[[Context, Term], bool]] = {
    **{"if": _choice, "exp": exp_facts, "log": log_facts, "power": power_facts, "tanh": tanh_facts},
    **dict.fromkeys(("sin", "cos"), angles.add_facts),
    **dict.fromkeys(
        ("apply", "unknown", "undefined", "pi", "atan", "asin", "erf", "floor"), _plain
    ),
}
