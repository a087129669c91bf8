"""A goal without induction: with the instances that it needs, and its ranges brought together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...kernel.terms import Term, subterms
from ..base.effort import Effort
from ..base.steps import Step
from ..context import Context
from ..goals import prove_goal
from ..structured.goals import tidily
from . import ends, products
from .instances import Reach, add_needed_instances, recurrences
from .rewriting import Form, rewriting


class Search(NamedTuple):
    """`facts` are the plain hypotheses on this branch, as typed. They say which terms matter."""

    effort: Effort
    facts: tuple[Term, ...] = ()
    reach: Reach = Reach.NEXT
    is_easy: bool = False  # Whether the lower efforts are tried first.

    def knowing(self, *facts: Term) -> Search:
        return self._replace(facts=(*self.facts, *facts))


def within(context: Context, goal: Term, effort: Effort, least: int = 0) -> Step | None:
    """By the least effort that does it, each on a copy so that a failure leaves nothing behind."""
    for each in Effort:
        if least <= each <= effort and (step := tidily(context.copy(), goal, each, prove_goal)):
            return step
    return None


def forms(context: Context, terms: Sequence[Term]) -> Iterator[Form]:
    """Those that make a difference to these terms."""
    yield Form.AS_TYPED
    if any(part.operator == "range_product" for part in subterms(*terms)):
        yield Form.EXPONENTIALS
    split = [step.formula for step in ends.split_sums(context, terms)]
    if ends.changed_indices(context, [*terms, *split]):
        yield Form.SHIFTED


def directly(context: Context, goal: Term, search: Search) -> Step | None:
    for form in forms(context, [goal, *search.facts]):
        with context.ring.budget.share(0.7):
            if step := in_form(context, goal, search, form):
                return step
    return None


def in_form(
    context: Context, goal: Term, search: Search, form: Form, extra: Sequence[Step] = ()
) -> Step | None:
    """`extra` has relations that the context is to know only once they are rewritten."""
    context, facts = context.copy(), list(search.facts)
    tidied, pending = context.structured.links.tidied, [step.formula for step in extra]
    laws = rewriting(context, [goal, *pending, *facts], form)
    found = add_needed_instances(context, [*map(laws.of, [goal, *facts])], search.reach)
    facts += [step.formula for step in found if step.formula.operator not in ("each", "always")]
    if any(map(_is_rewritable, subterms(*facts[len(search.facts) :]))):
        laws = rewriting(context, [goal, *pending, *facts], form)
    for term in filter(_is_rewritable, subterms(*facts)):
        if laws.of(term) is not term:
            context.add(tidied(laws.equation(term)))
    for step in extra:
        context.add(tidied(laws.forward(step)))
    terms = [laws.of(term) for term in (goal, *pending, *facts)]
    if laws.rounds:
        add_needed_instances(context, terms, Reach.BETWEEN)
    products.add_signs(context, terms)
    if extra or search.reach < Reach.NEXT:
        # These have done their work, and under each sum they would only bring in new terms.
        used = {universal for universal, _ in recurrences(context)}
        context.structured.universals = [x for x in context.structured.universals if x not in used]
    last = within(context, terms[0], search.effort, 0 if search.is_easy else search.effort)
    return last and laws.backward(goal, last)


def _is_rewritable(term: Term) -> bool:
    return not term.loose and (
        term.operator in ends.SUMS_AND_PRODUCTS or ends.is_symbolic_power(term)
    )
