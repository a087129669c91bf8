"""Hypotheses for all values: their instances at the points where their functions are met.

A point may be met at any time, also under an open index. An instance that brings in a new point is
taken only if no instance of the same hypothesis led to it, so that the instances come to an end.
"""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, product
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.scopes import guard, instantiate
from ...kernel.terms import ONE, VARIABLES, ZERO, Term, dimensions, replace, subterms
from ...verdicts.applications import inputs, order_of
from ..base.applications import applications
from ..base.steps import Step
from ..indices.networks import mentioned
from . import slopes
from .matching import Binding, matches, point_key, value_key
from .ranges import is_a_fraction

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

MOST_TRIED, MOST_KEPT, MOST_UNMATCHED = 200, 24, 12
MOST_CHAINED = 4  # Hypotheses, of which each is used at a point that the last brought in.
MOST_ORDER = 3


class Hypothesis(NamedTuple):
    """Nested "for all"s, opened at the `unknowns`. `patterns` are the applications with those."""

    step: Step
    unknowns: tuple[Term, ...]
    body: Term
    patterns: tuple[Term, ...]


class Point(NamedTuple):
    """An application, and the hypotheses whose instances led to it."""

    application: Term
    sources: frozenset[Hypothesis]
    order: int  # Of the highest derivative that was met there.


class Instances:
    """The hypotheses and the points of one branch, and which instances were tried there."""

    def __init__(self) -> None:
        self.hypotheses: dict[Hypothesis, int] = {}  # With how many instances were kept.
        self.points: dict[tuple[Hashable, ...], Point] = {}
        self.orders: dict[str, int] = {}  # The highest derivative of each function that was met.
        self.values: list[Term] = []  # For a variable that no application fixes.
        self.tried: set[Hashable] = set()
        self.recurse: Prove | None = None  # None until the statement has been read.
        self.version = 0  # It moves on with each point.
        self.is_busy = False

    def copy(self) -> Instances:
        other = copy.copy(self)
        other.hypotheses, other.points = self.hypotheses.copy(), self.points.copy()
        other.orders, other.tried = self.orders.copy(), self.tried.copy()
        return other


def add_instances(context: Context, formulas: Sequence[Term], recurse: Prove) -> None:
    """`formulas` are the goal and the plain hypotheses."""
    context.structured.stated = tuple(formulas)
    if context.structured.instances.hypotheses:
        context.settle()
    context.structured.instances.recurse = recurse
    if context.structured.instances.hypotheses:
        _start(context)


def add_universal(context: Context, step: Step) -> None:
    instances = context.structured.instances
    unknowns: list[Term] = []
    body = step.formula
    while _has_always(body):
        unknowns.append(context.structured.links.variable_of(body))
        inside, body = guard(body, unknowns[-1]), instantiate(body.arguments[0], unknowns[-1])
    # Chords have their own methods, and their instances would only bring in more points.
    if not unknowns or (len(unknowns) > 2 and is_a_fraction(unknowns[-1], inside)):
        return
    moving = sorted((x for x in applications(body) if mentioned(x, unknowns)), key=order_of)
    patterns = {(each.data[0], *inputs(each)): each for each in moving}
    plain_first = sorted(patterns.values(), key=lambda pattern: len(subterms(*inputs(pattern))))
    instances.hypotheses[Hypothesis(step, tuple(unknowns), body, tuple(plain_first))] = 0
    if instances.recurse:
        _start(context)


def _has_always(formula: Term) -> bool:
    while formula.operator == "each":
        formula = formula.arguments[0]
    return formula.operator == "always"


def _start(context: Context) -> None:
    structured, instances = context.structured, context.structured.instances
    terms, sizes = subterms(*structured.stated), dimensions(*structured.stated)
    points = [each for x in structured.stated for y in applications(x) for each in inputs(y)]
    points += [x for x in terms if x.operator in VARIABLES and x not in sizes]
    instances.values = [x for x in dict.fromkeys([*points, ONE, ZERO]) if not x.loose]
    met = [*(context.ring.atoms[atom] for atom in context.described), *context.matrices.met]
    for term in (*structured.stated, *met):
        _note(context, applications(term), frozenset())
    for each in instances.hypotheses:
        fixed = [x for x in applications(each.body) if not mentioned(x, each.unknowns)]
        _note(context, fixed, frozenset())
    _saturate(context)


def meet(context: Context, term: Term) -> None:
    """Add the instances that speak of the applications in this term."""
    instances = context.structured.instances
    if (
        instances.hypotheses
        and instances.recurse
        and _note(context, applications(term), frozenset())
    ):
        _saturate(context)


def _note(context: Context, found: Sequence[Term], sources: frozenset[Hypothesis]) -> bool:
    """Whether there is a new point among them, or a higher derivative at one."""
    instances = context.structured.instances
    before = instances.version
    for each in found:
        name, key, order = each.data[0], point_key(context, each), order_of(each)
        if key not in instances.points:
            instances.points[key] = Point(each, sources, order)
        elif order > instances.points[key].order and not sources:
            instances.points[key] = instances.points[key]._replace(order=order)
        else:
            continue
        instances.version += 1
        if not sources:
            instances.orders[name] = max(order, instances.orders.get(name, 0))
    return instances.version > before


def _saturate(context: Context) -> None:
    instances = context.structured.instances
    if instances.is_busy:  # A guard or a slope is being proved. The outer call will see to it.
        return
    instances.is_busy = True
    try:
        before = None
        while before != (before := (instances.version, len(instances.hypotheses))):
            for hypothesis in list(instances.hypotheses):
                _instantiate(context, hypothesis)
    finally:
        instances.is_busy = False


def _instantiate(context: Context, hypothesis: Hypothesis) -> None:
    instances = context.structured.instances
    names = {pattern.data[0] for pattern in hypothesis.patterns}
    points = [point for key, point in instances.points.items() if key[0] in names]
    targets = [point.application for point in points]
    values = [*instances.values, *_terms_of_sequences(context)]
    orders = tuple(point.order for point in points)
    if not context.matrices.once("matched", hypothesis, orders, len(values)):
        return
    choices = []
    for binding, is_matched in islice(_bindings(context, hypothesis, targets, values), MOST_TRIED):
        context.ring.budget.spend(10)
        key = hypothesis, *(value_key(context, binding[x]) for x in hypothesis.unknowns)
        if key in instances.tried:
            continue
        found = [replace(pattern, binding) for pattern in hypothesis.patterns]
        known = [_known(context, each) for each in found]
        sources = frozenset().union(*(point.sources for point in known if point))
        may_grow = is_matched and hypothesis not in sources and len(sources) < MOST_CHAINED
        if (all(known) or may_grow) and not _is_elsewhere(context, hypothesis, found, known):
            choices.append((known.count(None), key, binding, is_matched, found, sources))
    for _, key, binding, is_matched, found, sources in sorted(choices, key=lambda x: x[0]):
        most = MOST_KEPT if is_matched else MOST_UNMATCHED * (1 + len(context.structured.indices))
        if key not in instances.tried and instances.hypotheses[hypothesis] < most:
            instances.tried.add(key)
            if _add_instance(context, hypothesis, [binding[x] for x in hypothesis.unknowns]):
                instances.hypotheses[hypothesis] += 1
                _note(context, found, sources | {hypothesis})


def _is_elsewhere(
    context: Context, hypothesis: Hypothesis, found: Sequence[Term], known: Sequence[Point | None]
) -> bool:
    """Whether a bound has a derivative at this point, where the statement has it only at others."""
    orders = context.structured.instances.orders
    return hypothesis.body.operator == "greater_equal" and any(
        point and point.order < order_of(each) <= orders.get(each.data[0], 0)
        for each, point in zip(found, known, strict=True)
    )


def _known(context: Context, application: Term) -> Point | None:
    """An input that moves with a binder of the hypothesis may have been met with any value."""
    points, key = context.structured.instances.points, point_key(context, application)
    if key in points or None not in key:
        return points.get(key)
    for other, point in points.items():
        if all(own is None or own == each for own, each in zip(key, other, strict=False)):
            return point
    return None


def _terms_of_sequences(context: Context) -> list[Term]:
    """Such as the value of a random variable at the open index."""
    indices = [index for index, *_ in context.structured.indices]
    found = (point.application for point in context.structured.instances.points.values())
    return [x for x in found if not x.loose and not order_of(x) and set(inputs(x)) <= set(indices)]


def _bindings(
    context: Context, hypothesis: Hypothesis, targets: Sequence[Term], values: Sequence[Term]
) -> Iterator[tuple[Binding, bool]]:
    """Values for all the unknowns, and whether matching alone gave them."""
    unknowns, patterns = hypothesis.unknowns, hypothesis.patterns
    for binding in matches(context, patterns, targets, unknowns, {}):
        left = [each for each in unknowns if each not in binding]
        is_inside = any(mentioned(pattern, left) for pattern in patterns)
        # With many unknowns, only the identity of a symmetry is tried, for the sake of its slope.
        is_costly = is_inside and len(unknowns) > 2
        if is_costly and hypothesis.body.operator == "greater_equal":
            continue
        options = [ONE, ZERO] if is_costly else values
        for chosen in product(*([x for x in options if x.shape == each.shape] for each in left)):
            yield {**binding, **dict(zip(left, chosen, strict=True))}, not left


def _add_instance(context: Context, hypothesis: Hypothesis, values: list[Term]) -> bool:
    instances = context.structured.instances
    if not instances.recurse or not (step := slopes.instance(context, hypothesis.step, values)):
        return False
    context.add(context.structured.links.tidied(step))
    order = max((instances.orders.get(x.data[0], 0) for x in hypothesis.patterns), default=0)
    if hypothesis.body.operator == "greater_equal":
        order = min(order, 1) if len(values) == 1 else 0
    elif not context.structured.indices:
        order = max(order, 1)
    slopes.add_slopes(context, hypothesis.step, values, min(order, MOST_ORDER), instances.recurse)
    return True
