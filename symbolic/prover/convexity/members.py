"""The functions that are known to be in a class, and the points at which they are met."""

from __future__ import annotations

from collections.abc import Sequence

from ...kernel.scopes import guard, instantiate
from ...kernel.terms import Term
from ...verdicts.applications import inputs
from ..base.applications import applications
from ..base.steps import Step, axiom, parts
from ..context import Context
from ..indices.networks import mentioned
from ..structured.matching import matches, point_key, value_key
from .recognition import Member, membership

MOST_OPENED = 24


class Applications:
    """Where each function is applied, or differentiated, in some terms."""

    def __init__(self, context: Context, terms: Sequence[Term]) -> None:
        self._context = context
        found = [x for term in terms for x in applications(term)]
        self._keys = {point_key(context, each) for each in found}
        closed = (x for x in found if not any(each.loose for each in inputs(x)))
        self._targets = list({(x.data[0], *inputs(x)): x for x in closed}.values())

    def __bool__(self) -> bool:
        return bool(self._targets)

    def inputs(self) -> list[Term]:
        return list(dict.fromkeys(x for target in self._targets for x in inputs(target)))

    def covers(self, formula: Term) -> bool:
        """Whether the formula has no point of its own."""
        return all(point_key(self._context, x) in self._keys for x in applications(formula))

    def values_for(self, variable: Term, body: Term) -> list[Term]:
        """Those that put a function of the body where it is met."""
        context, found = self._context, dict[object, Term]()
        for pattern in (x for x in applications(body) if mentioned(x, [variable])):
            for binding in matches(context, [pattern], self._targets, [variable], {}):
                if variable in binding:
                    found.setdefault(value_key(context, binding[variable]), binding[variable])
        return list(found.values())


def members(
    context: Context, universals: Sequence[Step], met: Applications
) -> list[tuple[Member, Step]]:
    """Also those inside a "for all", such as each loss of a family being convex."""
    found, waiting = [], list(universals)
    for step in waiting:
        context.ring.budget.spend(20)
        if member := membership(context, step):
            found.append(member)
        elif _depth(step.formula) > 2 and len(waiting) < MOST_OPENED:
            variable = context.structured.links.variable_of(step.formula)
            for value in met.values_for(variable, instantiate(step.formula.arguments[0], variable)):
                if inside := context.side_condition(guard(step.formula, value)):
                    instance = axiom("instance", step.formula, value, using=[step, inside])
                    waiting += [x for x in parts(instance) if x.formula.operator == "always"]
    return found


def _depth(formula: Term) -> int:
    """How many "for all"s are nested."""
    below = formula.arguments if formula.operator in ("always", "and") else ()
    return (formula.operator == "always") + max(map(_depth, below), default=0)
