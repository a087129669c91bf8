"""A "for all" at the values that put its functions where they already occur."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from ...kernel.axioms import instantiate as law_of
from ...kernel.errors import Rejected
from ...kernel.scopes import guard, instantiate
from ...kernel.terms import FUNCTIONS, Term, all_of, inputs_of, subterms
from ..base.steps import Step, axiom, is_scalar_relation, parts
from ..base.values import cached_subterms
from ..context import Context
from .recognition import Member, arbitrary, membership

MOST_INSTANCES = 80


def _inputs(application: Term) -> Sequence[Term]:
    return application.arguments if application.operator == "apply" else inputs_of(application)


def _places(variable: Term, body: Term) -> list[tuple[Term, int]]:
    """The applications that have the variable for a whole input, each with its slot."""
    applications = (x for x in cached_subterms(body) if x.operator in FUNCTIONS)
    return [(x, slot) for x in applications for slot, y in enumerate(_inputs(x)) if y is variable]


class Applications:
    """Where each function is applied, or differentiated, in some terms."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._inputs: dict[str, dict[Sequence[Term], None]] = {}
        for term in (x for x in subterms(*terms) if x.operator in FUNCTIONS):
            if not any(each.loose for each in _inputs(term)):
                self._inputs.setdefault(term.data[0], {})[_inputs(term)] = None

    def values_for(self, variable: Term, body: Term) -> list[Term]:
        def fits(pattern: Term, value: Term) -> bool:
            return pattern is value or bool(pattern.loose) or variable in cached_subterms(pattern)

        return list(
            dict.fromkeys(
                inputs[slot]
                for pattern, slot in _places(variable, body)
                for inputs in self._inputs.get(pattern.data[0], ())
                if all(map(fits, _inputs(pattern), inputs))
            )
        )


def instances(
    context: Context,
    universals: Sequence[Step],
    applications: Applications,
    names: set[str],
    points: list[Term],
) -> tuple[list[tuple[Member, Step]], list[Step]]:
    """The classes and the relations among the instances. It adds to `names` and `points`."""
    members, relations, waiting = [], [], list(universals)
    for step in waiting:
        context.ring.budget.spend(20)
        if step.formula.operator != "always":
            relations.append(context.structured.links.tidied(step))
        elif found := membership(context, step):
            members.append(found)
            f = found[0].function
            names |= {x.data[0] for x, _ in _places(f.variable, f.body)}
        elif len(waiting) < MOST_INSTANCES and (variable := arbitrary(context, step.formula)):
            body = instantiate(step.formula.arguments[0], variable)
            for value in applications.values_for(variable, body):
                waiting += _at(context, step, value)
                if variable.shape:
                    points.append(value)
    return members, [x for x in relations if x.formula.operator in _RELATIONS]


_RELATIONS = ("equal", "greater", "greater_equal")


def _at(context: Context, universal: Step, value: Term) -> Iterator[Step]:
    formula = universal.formula
    if not (inside := context.side_condition(guard(formula, value))):
        return
    step = axiom("instance", formula, value, using=[universal, inside])
    yield from parts(step)
    if is_scalar_relation(step.formula) and step.formula.operator == "greater_equal":
        with contextlib.suppress(Rejected):  # The guard is not open, or there is no derivative.
            touching, _, *needs = law_of("slope_at_minimum", (formula, value)).premises
            touches = context.system.vanishes(context.structured.links.tidy(touching))
            if touches and (smooth := context.side_condition(all_of(needs))):
                using = [context.structured.links.alike(touching, touches), universal, smooth]
                yield axiom("slope_at_minimum", formula, value, using=using)
