"""Values for a formula's variables at which its function applications are ones that were met."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from ...kernel.terms import Term, number, replace
from ...verdicts.applications import inputs
from ..indices.networks import mentioned
from ..matrix.equations import matrix_term

if TYPE_CHECKING:
    from ..context import Context

Binding = dict[Term, Term]


def value_key(context: Context, value: Term) -> Hashable:
    """The same for values that are alike, and None for all that move with a binder."""
    if value.loose:
        return None
    terms = context.ring.algebra.expand(context.structured.links.tidy(value))
    return value.shape, frozenset((monomial, c.p, c.q) for monomial, c in terms.items())


def point_key(context: Context, application: Term) -> tuple[Hashable, ...]:
    """A function and its derivatives at one point have the same key."""
    return application.data[0], *(value_key(context, each) for each in inputs(application))


def matches(
    context: Context,
    patterns: Sequence[Term],
    targets: Sequence[Term],
    unknowns: Sequence[Term],
    binding: Binding,
) -> Iterator[Binding]:
    """Each way to go on matching patterns with targets until no more unknowns can be had."""
    left = [each for each in unknowns if each not in binding]
    is_final = True
    for pattern in (each for each in patterns if mentioned(each, left)):
        for target in (each for each in targets if each.data[0] == pattern.data[0]):
            context.ring.budget.spend(3)
            wider = _match_all(context, inputs(pattern), inputs(target), unknowns, binding)
            if wider and len(wider) > len(binding):
                is_final = False
                rest = patterns[patterns.index(pattern) + 1 :]
                yield from matches(context, rest, targets, unknowns, wider)
    if is_final:
        yield binding


def _match_all(
    context: Context,
    patterns: Sequence[Term],
    targets: Sequence[Term],
    unknowns: Sequence[Term],
    binding: Binding,
) -> Binding | None:
    if len(patterns) != len(targets):
        return None
    for pattern, target in sorted(
        zip(patterns, targets, strict=True), key=lambda pair: pair[0] not in unknowns
    ):
        if (wider := _match(context, pattern, target, unknowns, binding)) is None:
            return None
        binding = wider
    return binding


def _match(
    context: Context, pattern: Term, target: Term, unknowns: Sequence[Term], binding: Binding
) -> Binding | None:
    """What moves with a binder of the pattern matches anything."""
    if pattern.shape != target.shape or "f" in (pattern.sort, target.sort):
        return None
    left = [each for each in mentioned(pattern, unknowns) if each not in binding]
    if pattern.loose and not left:
        return binding
    if not pattern.loose and not target.loose:
        known = replace(pattern, binding)
        if not left:
            return binding if value_key(context, known) == value_key(context, target) else None
        if len(left) == 1 and (value := _solved(context, known, left[0], target)):
            return {**binding, left[0]: value}
    if not left or (pattern.operator, pattern.data) != (target.operator, target.data):
        return None
    return _match_all(context, pattern.arguments, target.arguments, unknowns, binding)


def _solved(context: Context, pattern: Term, unknown: Term, target: Term) -> Term | None:
    """The unknown, if the pattern is a literal multiple of it plus something else."""
    if pattern is unknown:
        return target
    if pattern.shape != unknown.shape:
        return None
    ring = context.ring
    (own,) = ring.algebra.expand(unknown)
    terms = dict(ring.algebra.expand(pattern))
    if not (times := terms.pop(own, None)):
        return None
    rest = matrix_term(ring, terms, pattern.shape)
    if mentioned(rest, [unknown]):
        return None
    return matrix_term(ring, ring.algebra.expand(number(1 / times) * (target - rest)), rest.shape)
