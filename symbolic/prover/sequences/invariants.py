"""Claims that imply the goal, and may pass from one index to the next where the goal does not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...kernel.scopes import instantiate
from ...kernel.terms import (
    FUNCTIONS,
    ONE,
    ZERO,
    Term,
    all_of,
    at_least,
    conjuncts,
    equal,
    fold,
    greater,
    product,
    rebuild,
    replace,
    subterms,
    zero_like,
)
from ..base.polynomials import root_degree
from ..base.steps import difference, is_scalar_relation
from ..context import Context
from . import ends
from .counters import COUNT, Counter, empty_starts
from .instances import PROBE, matches, patterns, places, ranged, recurrences, span
from .limits import gap, plain
from .summands import Factors, denominator, joined, mentions, summands, times
from .telescopes import matching_weight


def invariants(
    context: Context, counter: Counter, facts: Sequence[Term]
) -> Iterator[tuple[Term, bool]]:
    """Formulas in `COUNT`, the likeliest first, and whether each is plainest at an empty range."""
    claim = counter.claim
    if claim.operator == "equal" and (cleared := _cleared(claim)):
        yield cleared, False
    if claim.operator in ("greater", "greater_equal"):
        yield from ((each, True) for each in _with_potential(context, counter, facts))
    yield claim, False
    if is_scalar_relation(claim) and claim.operator == "unequal":
        yield from ((greater(side * difference(claim), 0), False) for side in (1, -1))
    if claim.operator in ("greater", "greater_equal"):
        yield from ((each, False) for each in _with_last_term(context, claim))
        yield from ((each, False) for each in _through_a_bound(context, claim))


def _cleared(claim: Term) -> Term | None:
    """Without its denominators, which are known not to be 0 only at the end."""
    gap = difference(claim)
    if not (weight := denominator(parts := summands(gap), COUNT)):
        return None
    return equal(joined((times(weight, each) for each in parts), gap), zero_like(gap))


def only_adds(claim: Term) -> bool:
    """Whether it is an inequality with a growing sum that drops out of its change in one step."""
    if claim.operator not in ("greater", "greater_equal"):
        return False
    moving = ([x for x in each if mentions(x, COUNT)] for each in summands(difference(claim)))
    sums = [each[0] for each in moving if len(each) == 1 and each[0].operator == "series"]
    return any(not mentions(whole.arguments[0], COUNT) for whole in sums)


def in_pairs(context: Context, claim: Term) -> Term | None:
    """The claim at two indices in a row, if a recurrence looks two steps back."""
    if any(span(context, relation) > 1 for _, relation in recurrences(context)):
        return all_of([replace(claim, {COUNT: COUNT - 1}), claim])
    return None


def _with_potential(context: Context, counter: Counter, facts: Sequence[Term]) -> Iterator[Term]:
    """A bound Φ(0), in terms of the first iterate, is often Φ(0) − Φ(n) in truth."""
    parts = summands(difference(counter.claim))
    weight = denominator(parts, COUNT)
    parts = [times(weight, factors) for factors in parts]
    moving = joined((x for x in parts if mentions(product(x), COUNT)), ZERO)
    first = joined((x for x in parts if not mentions(product(x), COUNT)), ZERO)
    start = next(iter(empty_starts(context, counter)), ZERO)
    names = {
        name for name, _, _ in patterns(context, places(*(x for _, x in recurrences(context))))
    }

    def later(bound: Term) -> Term:
        values = {}
        for term in (x for x in subterms(bound) if x.operator in FUNCTIONS):
            arguments, skipped = list(term.arguments), 2 if term.shape else 0
            for slot, at in enumerate(arguments[skipped:]):
                is_index = (term.data[0], slot) in names and not (at.shape or at.loose)
                if is_index and gap(context, at, start) is not None:
                    arguments[skipped + slot] = plain(context, at + COUNT - start)
                    values[term] = rebuild(term, arguments)
        return fold(bound, rebuild, values)

    if later(first) is first:  # It may be in terms of a radius, or of a name for the first iterate.
        for fact in (x for x in facts if x.operator in ("equal", "greater_equal")):
            for name, value in (fact.arguments, fact.arguments[::-1])[
                : 1 + (fact.operator == "equal")
            ]:
                if later(name) is name and later(value) is not value and name.operator != "number":
                    squared = {name**2: value.arguments[0]} if root_degree(value) == 2 else {}
                    first = replace(first, {name: value, **squared})
    if later(first) is not first:
        yield at_least(moving + first, later(first))


def _latest(context: Context, parts: Sequence[Factors]) -> list[Factors]:
    """The summands with the later member of a sequence that they take at two indices."""
    found = [list(patterns(context, places(*factors))) for factors in parts]
    every = [each for own in found for each in own]

    def is_later(name: object, offset: Term) -> bool:
        return any(name == x and (gap(context, offset, at) or 0) > 0 for x, _, at in every)

    pairs = zip(parts, found, strict=True)
    return [factors for factors, own in pairs if any(is_later(x, at) for x, _, at in own)]


def _with_last_term(context: Context, claim: Term) -> Iterator[Term]:
    """Summation by parts: keep the last member of a weighted difference, which the goal drops."""
    slack = difference(claim)
    for factors in summands(slack):
        sums = [factor for factor in factors if factor.operator == "series"]
        if len(sums) != 1 or not mentions(sums[0].arguments[2], COUNT):
            continue
        body, _, high = sums[0].arguments
        outside = product(factor for factor in factors if factor is not sums[0])
        options = [summands(instantiate(body, PROBE))]
        for _, relation in recurrences(context):
            parts = summands(difference(relation)) if relation.operator != "equal" else []
            if (weight := matching_weight(context, parts, sums[0])) is not None:
                options.append([times((-ONE, *weight), each) for each in parts])
        for parts in options:
            if latest := _latest(context, parts):
                yield at_least(slack, outside * replace(joined(latest, ZERO), {PROBE: high}))


def _through_a_bound(context: Context, claim: Term) -> Iterator[Term]:
    """Gronwall: if u(n) is bounded by a sum of its past, it is that bound which stays small."""
    ring = context.ring
    for universal in ranged(context):
        formula = universal.formula
        for index in dict.fromkeys(matches(context, formula, places(claim))):
            for part in conjuncts(instantiate(formula.arguments[0], index)):
                has_past = any(mentions(x.arguments[2], COUNT) for x in ends.binders(part))
                if part.operator not in ("greater", "greater_equal") or not has_past:
                    continue
                rest = ring.of(claim) - ring.of(part)
                if any(atom not in rest.degrees for atom in ring.of(claim).degrees):
                    yield at_least(ring.term(rest), 0)
