"""The classes of function, found again in the core formulas that they unfold to."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from ...kernel.errors import Rejected
from ...kernel.scopes import abstract, guard, instantiate
from ...kernel.terms import Term, conjuncts, make
from ...kernel.theories.function_classes import Function
from ..base.effort import Effort
from ..base.quantifiers import for_all_of
from ..base.steps import Step, assume, axiom, restate
from ..context import Context

Variables = tuple[Term, ...]
Prove = Callable[[Context, Term, Effort], Step | None]


class Member(NamedTuple):
    """A convex function or, with a constant, a Lipschitz one."""

    function: Function
    constant: Term | None

    @property
    def formula(self) -> Term:
        f = self.function
        return f.chords() if self.constant is None else f.stretches(self.constant)

    @property
    def terms(self) -> tuple[Term, ...]:
        """As its axioms take them."""
        f = self.function
        return f.body, f.variable, f.region, *([] if self.constant is None else [self.constant])


def opened(context: Context, formula: Term) -> tuple[Variables, list[Term], Term]:
    """The variables of nested `always`, their guards, and the body."""
    variables, guards = [], []
    while formula.operator == "always":
        variables.append(value := context.structured.links.variable_of(formula))
        guards.append(guard(formula, value))
        formula = instantiate(formula.arguments[0], value)
    return tuple(variables), guards, formula


def member_of(variables: Variables, guards: list[Term], body: Term) -> Member | None:
    """The class that an opened formula states. What a hypothesis says of its domain is ignored."""
    relation = conjuncts(body)[-1] if conjuncts(body) else body
    if relation.operator != "greater_equal" or len(variables) not in (2, 3):
        return None
    left, right = relation.arguments
    with contextlib.suppress(Rejected, IndexError):
        if variables[2:]:
            member = Member(Function(left.arguments[0].arguments[1], variables[0], guards[0]), None)
        else:
            gap = right.arguments[0]
            gap = gap.arguments[1] if gap.shape else gap
            function = Function(gap.arguments[0], variables[0], guards[0])
            member = Member(function, left.arguments[0].arguments[0])
        stated = relation
        for value, inside in reversed(list(zip(variables, guards, strict=True))):
            stated = make("always", abstract(stated, value), abstract(inside, value))
        if member.formula is stated:
            return member
    return None


def membership(context: Context, step: Step) -> tuple[Member, Step] | None:
    """The class that a known formula states, with a proof of just what its axioms ask for."""
    variables, guards, body = opened(context, step.formula)
    if not (member := member_of(variables, guards, body)):
        return None
    if member.formula is step.formula:
        return member, step
    for value, inside in zip(variables, guards, strict=True):
        step = axiom("instance", step.formula, value, using=[step, assume(inside)])
    return member, for_all_of(variables, guards, restate(conjuncts(body)[-1], step))
