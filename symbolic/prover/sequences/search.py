"""The top of the search for sequences: connectives, the direct methods, and then induction."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from ...kernel.logic import negate
from ...kernel.scopes import abstract
from ...kernel.terms import FALSE, ZERO, Term, at_least, conjuncts, make, replace
from ..base.steps import (
    Step,
    assume,
    axiom,
    cases,
    combine,
    difference,
    is_scalar_relation,
    restate,
)
from ..context import Context
from ..structured import ranges
from ..structured.goals import by_last_case, for_all, part_by_part
from ..structured.ranges import shown
from . import invariants
from .closed_forms import by_closed_forms
from .coordinates import by_coordinates
from .counters import COUNT, Counter, counters, empty_starts, known_starts
from .directly import Search, directly
from .induction import by_induction, know
from .instances import Reach, instance_at, recurrences
from .limits import plain
from .rewriting import Rewriting
from .telescopes import by_summing
from .triangles import swapped

Method = Callable[[Context, Term, Search], Step | None]
MOST_STARTS = 2


def prove(context: Context, goal: Term, search: Search) -> Step | None:
    if step := context.lookup(goal):
        return step
    if context.samples.refute(goal):
        return None
    context = context.copy()
    context.settle()
    if goal.operator == "integer":
        return context.side_condition(goal)
    if goal.operator == "each":
        return ranges.for_each(context, goal, lambda inner, body: prove(inner, body, search))
    if goal.operator == "always":
        return for_all(context, goal, search.effort, lambda inner, x, _: prove(inner, x, search))
    methods: list[tuple[float, Method]]
    if goal.operator == "and":
        methods = [(0.6, _part_by_part), (1, _by_counting)]
    elif goal.operator == "or":
        methods = [(0.4, directly), (1, _implication)]
    else:
        methods = [(0.25, directly), (0.3, by_closed_forms), (0.7, _by_counting)]
        if any(recurrences(context)) or _grows_by_terms(context, goal):
            # Then the direct way is quick, or else seldom the right one.
            methods = [(0.04, directly), (0.3, by_summing), (0.2, by_closed_forms)]
            methods += [(0.8, _by_counting), (0.4, directly)]
        methods.append((1, _term_by_term))
    for fraction, method in methods:
        with context.ring.budget.share(fraction):
            if step := method(context, goal, search):
                return step
    return None


def _grows_by_terms(context: Context, goal: Term) -> bool:
    return any(invariants.only_adds(counter.claim) for counter in counters(context, goal))


def _part_by_part(context: Context, goal: Term, search: Search) -> Step | None:
    return part_by_part(context, goal, lambda inner, part: prove(inner, part, search))


def _implication(context: Context, goal: Term, search: Search) -> Step | None:
    def conclusion(inner: Context, last: Term, denied: list[Term]) -> Step | None:
        return prove(inner, last, search.knowing(*denied))

    return None if goal is FALSE else by_last_case(context, goal, conclusion)


def _term_by_term(context: Context, goal: Term, search: Search) -> Step | None:
    """With all the methods here for the arbitrary term, after any triangle has been turned."""
    if not is_scalar_relation(goal) or search.is_under_a_sum:
        return None
    laws = swapped(context, goal) or Rewriting([])
    inside = search._replace(is_under_a_sum=True)
    step = by_coordinates(context, laws.of(goal), lambda inner, term: prove(inner, term, inside))
    return step and laws.backward(goal, step)


def _by_counting(context: Context, goal: Term, search: Search) -> Step | None:
    for counter in counters(context, goal):
        for attempt in _attempts(context, goal, search, counter):
            with context.ring.budget.share(0.7):
                if step := attempt():
                    return step
    return None


def _attempts(
    context: Context, goal: Term, search: Search, counter: Counter
) -> Iterator[Callable[[], Step | None]]:
    starts = [*known_starts(context, counter, 1)[:1], *empty_starts(context, counter)]
    starts = list(dict.fromkeys(starts))[:MOST_STARTS] or [ZERO]
    induct = partial(_induct, context, goal, search, counter.end)
    if pair := invariants.in_pairs(context, counter.claim):
        yield partial(induct, pair, [plain(context, start + 1) for start in starts], 1)
    for claim, starts_empty in dict.fromkeys(invariants.invariants(context, counter, search.facts)):
        yield partial(induct, claim, starts[::-1] if starts_empty else starts, 1)
    if tops := known_starts(context, counter, -1)[:1]:
        yield partial(induct, counter.claim, tops, -1)


def _induct(
    context: Context,
    goal: Term,
    search: Search,
    end: Term,
    claim: Term,
    starts: list[Term],
    direction: int,
) -> Step | None:
    """From the first start at which the claim holds. Downwards, the induction is on −n."""
    if context.samples.refute(replace(claim, {COUNT: end})):
        return None
    if direction < 0:
        claim, end = replace(claim, {COUNT: -COUNT}), -end
    has_base = False

    def base(inner: Context, first: Term) -> Step | None:
        nonlocal has_base
        step = None if inner.samples.refute(first) else _start(inner, first, search)
        has_base = bool(step)
        return step

    def following(inner: Context, index: Term, before: Term, after: Term) -> Step | None:
        stepping = search._replace(reach=Reach.BETWEEN)
        if invariants.only_adds(claim):
            with inner.ring.budget.share(0.7):
                rise = at_least(difference(after), difference(before))
                if not inner.samples.refute(rise) and (step := directly(inner, rise, stepping)):
                    return combine(after, step, assume(before))
        know(inner, before)
        return _step(inner, after, stepping.knowing(before))

    for start in (x if direction > 0 else plain(context, -x) for x in starts):
        reached = at_least(end, start)
        is_known = shown(context, reached)
        inner = context if is_known else context.assuming(reached)
        formula = make("each", abstract(claim, COUNT), start, end)
        throughout = by_induction(inner, formula, base, following, knows=False)
        if not throughout and not has_base:
            continue
        last = throughout and instance_at(inner, throughout, end)
        step = last and _conclude(inner, goal, search, last)
        if not step or is_known:
            return step
        before = context.assuming(negate(reached))
        before.settle()
        rest = directly(before, goal, search)
        return rest and cases(goal, axiom("excluded_middle", reached), [step, rest])
    return None


def _start(context: Context, goal: Term, search: Search) -> Step | None:
    return directly(context, goal, search._replace(reach=Reach.EARLIER, is_easy=True))


def _step(context: Context, goal: Term, search: Search) -> Step | None:
    with context.ring.budget.share(0.7):
        if step := by_summing(context, goal, search):
            return step
    return directly(context, goal, search)


def _conclude(context: Context, goal: Term, search: Search, last: Step) -> Step | None:
    key = context.ring.algebra.key
    if {*map(key, conjuncts(goal))} <= {*map(key, conjuncts(last.formula))}:
        return restate(goal, last)
    context = context.copy()
    context.add(context.structured.links.tidied(last))
    return directly(context, goal, search.knowing(last.formula)._replace(is_easy=True))
