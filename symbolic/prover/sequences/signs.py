"""Sequences that keep the sign which they start with."""

from __future__ import annotations

from ...kernel.scopes import abstract
from ...kernel.terms import ZERO, Term, make, subterms
from ..base.effort import Effort
from ..base.steps import Step
from ..context import Context
from .directly import Search, in_form
from .induction import by_induction
from .instances import PROBE, Reach, patterns, places, recurrences
from .limits import plain
from .rewriting import Form


def add_lasting_signs(context: Context) -> None:
    """For each scalar sequence that an equation defines, in the order of the hypotheses."""

    def base(inner: Context, goal: Term) -> Step | None:
        inner.settle()
        return inner.side_condition(goal, 0)

    def step(inner: Context, index: Term, before: Term, after: Term) -> Step | None:
        return in_form(inner, after, Search(Effort.LINEAR, (before,), Reach.BETWEEN), Form.AS_TYPED)

    for universal, relation in list(recurrences(context)):
        if relation.operator != "equal" or universal.formula.operator != "each":
            continue
        members = [x for x in relation.arguments if x.operator == "apply" and len(x.arguments) == 1]
        for member in members[:1]:
            own = [x for x in subterms(relation) if x.operator == "apply" and x.data == member.data]
            offsets = [at for _, sign, at in patterns(context, places(*own)) if sign > 0] or [ZERO]
            offsets.sort(key=lambda offset: context.ring.of(offset).constant)
            _, low, high = universal.formula.arguments
            limits = plain(context, low + offsets[0]), plain(context, high + offsets[-1])
            for kind in ("greater", "greater_equal"):
                body = abstract(make(kind, make("apply", PROBE, data=member.data), ZERO), PROBE)
                if lasting := by_induction(context, make("each", body, *limits), base, step):
                    context.add(lasting)
                    break
