"""What each atom is, as equations and signs over simpler atoms.

Each function here returns whether it is finished with the atom, or should be asked again when
more is known.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.logic import negate
from ...kernel.terms import Term
from ..base.steps import axiom
from . import angles
from .exp_log import exp_facts, log_facts, tanh_facts
from .powers import power_facts
from .rewriting import normalise_arguments

if TYPE_CHECKING:
    from ..context import Context


def add_facts(context: Context, term: Term) -> bool:
    if term.operator != "if":
        for argument in term.arguments:
            context.introduce(argument)
    return FACTS.get(term.operator, normalise_arguments)(context, term)


def _choice(context: Context, term: Term) -> bool:
    condition = term.arguments[0]
    for name, formula in (("if_true", condition), ("if_false", negate(condition))):
        if step := context.side_condition(formula):
            context.define(axiom(name, term, using=[step]), term)
            return True
    return False


FACTS: dict[str, Callable[[Context, Term], bool]] = {
    **{"if": _choice, "exp": exp_facts, "log": log_facts, "power": power_facts, "tanh": tanh_facts},
    **dict.fromkeys(("sin", "cos"), angles.add_facts),
}
