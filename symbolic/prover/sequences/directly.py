"""A goal without induction: with the instances that it needs, and its ranges brought together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ...kernel.scopes import each
from ...kernel.terms import ZERO, Term, make, subterms
from ..base.effort import Effort
from ..base.steps import Step, difference, is_scalar_relation, restate
from ..context import Context
from ..goals import within
from . import ends, neighbours, products
from .chaining import by_chaining
from .coordinates import by_coordinates
from .induction import by_induction
from .instances import Reach, add_needed_instances, instance_at, recurrences
from .limits import is_of_a_measure
from .rewriting import Form, rewriting
from .summands import is_reciprocal, joined, summands
from .unrolling import by_unrolling


class Search(NamedTuple):
    """`facts` are the plain hypotheses on this branch, as typed. They say which terms matter."""

    effort: Effort
    facts: tuple[Term, ...] = ()
    reach: Reach = Reach.NEXT
    is_easy: bool = False  # Whether the lower efforts are tried first.
    is_under_a_sum: bool = False

    def knowing(self, *facts: Term) -> Search:
        return self._replace(facts=(*self.facts, *facts))


def _forms(context: Context, terms: Sequence[Term], reach: Reach) -> Iterator[Form]:
    """Those that make a difference to these terms."""
    logarithms = [part for part in subterms(*terms) if part.operator == "log"]
    if any(part.operator == "range_product" for part in subterms(*logarithms)):
        yield Form.LOGARITHMS
    if reach is Reach.BETWEEN and any(recurrences(context)) and ends.reversed_sums(context, terms):
        yield Form.REVERSED
    yield Form.AS_TYPED
    if any(part.operator == "range_product" for part in subterms(*terms)):
        yield Form.EXPONENTIALS
    split = [step.formula for step in ends.split_sums(context, terms)]
    if ends.changed_indices(context, [*terms, *split]):
        yield Form.SHIFTED
    starts = {context.ring.of(whole.arguments[1]) for whole in ends.binders(terms[0])}
    if reach is Reach.NEXT and len(starts) > 1 and ends.aligned_ranges(context, terms):
        yield Form.ALIGNED


def directly(context: Context, goal: Term, search: Search) -> Step | None:
    for form in _forms(context, [goal, *search.facts], search.reach):
        with context.ring.budget.share(0.7):
            if step := in_form(context, goal, search, form):
                return step
    return None


def evident_by_induction(
    context: Context, claim: Callable[[Term], Term], start: Term, end: Term
) -> Step | None:
    """The claim at the end, if the ends of its ranges and algebra give the base and the step."""

    def prove(inner: Context, goal: Term, *facts: Term) -> Step | None:
        return in_form(inner, goal, Search(Effort.ALGEBRA, facts, Reach.BETWEEN), Form.AS_TYPED)

    throughout = by_induction(
        context,
        each(claim, start, end),
        prove,
        lambda inner, _, before, after: prove(inner, after, before),
    )
    return throughout and instance_at(context, throughout, end)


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
    if goal.operator == "equal" and (last := by_unrolling(context, terms[0], facts, laws)):
        return laws.backward(goal, last)
    context.structured.stated = tuple(terms)
    if form is Form.LOGARITHMS and is_scalar_relation(goal):
        with context.ring.budget.share(0.8):
            if last := by_coordinates(context, terms[0], partial(within, effort=search.effort)):
                return laws.backward(goal, last)
    products.add_signs(context, terms)
    neighbours.add_squared_bounds(context, goal, facts)
    if (search.is_easy or extra) and goal.operator != "equal":
        neighbours.add_squared_norms(context, terms)
    if terms[0].operator != "equal" or any(map(is_reciprocal, subterms(terms[0]))):
        neighbours.add_bounds_on_powers(context, terms[:1])
    if extra or search.reach < Reach.NEXT:
        # These have done their work, and under each sum they would only bring in new terms.
        used = {universal for universal, _ in recurrences(context)}
        context.structured.universals = [x for x in context.structured.universals if x not in used]
        if search.effort < Effort.SQUARES:
            wholes = ends.binders(*terms, context.structured.links.tidy(terms[0]))
            own = (x.arguments[1:] for x in wholes if not is_of_a_measure(x.arguments[2]))
            context.used |= {("termwise", limits) for limits in own}
    last = _rewritten(context, terms[0], search, bool(found or extra))
    return last and laws.backward(goal, last)


def _rewritten(context: Context, goal: Term, search: Search, has_instances: bool) -> Step | None:
    least = 0 if search.is_easy else search.effort
    if goal.operator not in ("greater", "greater_equal"):
        return within(context, goal, search.effort, least)
    links, shorter = context.structured.links, _without_cancelled_sums(context, goal)
    neighbours.add_tangents(context, tidy := links.tidy(shorter))
    if has_instances or search.reach is Reach.BETWEEN:
        with context.ring.budget.share(0.6):
            chained = context.copy()

            def finish(rest: Term) -> Step | None:
                neighbours.add_tangents_of_exp(chained, rest)
                return within(chained, rest, search.effort, least)

            if step := by_chaining(chained, tidy, finish):
                return restate(goal, links.alike(shorter, step))
    step = within(context, shorter, search.effort, least)
    return step and restate(goal, step)


def _without_cancelled_sums(context: Context, goal: Term) -> Term:
    """Each sum that is met has to be described, which costs much."""
    ring, parts = context.ring, summands(difference(goal))
    atoms = set(ring.of(goal).degrees)
    kept = [
        factors
        for factors in parts
        if all(x.operator != "series" or x.shape or ring.atom(x) in atoms for x in factors)
    ]
    shorter = make(goal.operator, joined(kept, ZERO), ZERO)
    return shorter if kept != parts and ring.of(shorter) == ring.of(goal) else goal


def _is_rewritable(term: Term) -> bool:
    return not term.loose and (
        term.operator in ends.SUMS_AND_PRODUCTS or ends.is_symbolic_power(term)
    )
