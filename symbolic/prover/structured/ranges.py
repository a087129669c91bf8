"""An arbitrary index: opening one, what is known of it, and closing a proof over it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.scopes import between, guard, instantiate, last
from ...kernel.terms import (
    ONE,
    ZERO,
    Term,
    at_least,
    conjuncts,
    make,
    number,
    subterms,
    whole_number,
)
from ..base.quantifiers import generalised, is_over_integers
from ..base.steps import Step, all_proved, assume, axiom, evaluated
from ..scalar import differences

if TYPE_CHECKING:
    from ..context import Context

MOST_WRITTEN_OUT = 16


def is_a_fraction(value: Term, inside: Term) -> bool:
    """Whether the guard is that of the point on a chord."""
    return not value.shape and inside is make("and", at_least(value, 0), at_least(ONE, value))


def shown(context: Context, *formulas: Term) -> list[Step] | None:
    """Proofs that indices are whole and in order. This is asked often, so it tries little."""
    proofs = []
    parts = [part for formula in formulas for part in conjuncts(formula)]
    for part in sorted(parts, key=lambda part: part.operator == "integer"):
        step, is_open = None, True
        if part.operator == "greater_equal" and not context.absurdity:
            step, is_open = differences.decide(context.system, part)
        if is_open and not context.samples.refute(part):
            step = context.side_condition(part, 1)
        if not step:
            return None
        proofs.append(step)
    return proofs


def opened_bare(context: Context, low: Term, high: Term) -> tuple[Context, Term]:
    """A copy of the context, with an arbitrary index in this range."""
    index, inside = context.structured.links.new_index(low, high)
    inner = context.copy()
    inner.system.samples = context.samples.at_an_index(index, low, high)
    inner.add(inside)
    return inner, index


def opened(context: Context, low: Term, high: Term) -> tuple[Context, Term]:
    """Like `opened_bare`, with the instances of the known "for all"s at that index."""
    inner, index = opened_bare(context, low, high)
    _enter(inner, index, low, high, assume(between(index, low, high)))
    return inner, index


def opened_below(context: Context, size: Term) -> tuple[Context, Term]:
    return (context.copy(), ZERO) if size is ONE else opened(context, ZERO, last(size))


def closed(formula: Term, index: Term, body: Step) -> Step:
    """A "for all", from its body at the index that was opened for it."""
    if index is ZERO:
        return axiom("range_written_out", formula, using=[body])
    return generalised(formula, index, body)


def for_each(
    context: Context, formula: Term, prove: Callable[[Context, Term], Step | None]
) -> Step | None:
    """`prove` is asked for the body at each literal index, or else at an arbitrary one."""
    body, low, high = formula.arguments
    if (indices := _literal(context, low, high)) is None:
        inner, index = opened(context, low, high)
        step = prove(inner, instantiate(body, index))
        return closed(formula, index, step) if step else None
    proofs = all_proved(lambda index: prove(context.copy(), instantiate(body, index)), indices)
    return None if proofs is None else axiom("range_written_out", formula, using=proofs)


def literal(low: Term, high: Term, most: int = MOST_WRITTEN_OUT) -> list[Term] | None:
    """The indices of a short range with literal limits."""
    start, end = whole_number(low), whole_number(high)
    if start is None or end is None or end - start >= most:
        return None
    return [number(index) for index in range(start, end + 1)]


def _literal(context: Context, low: Term, high: Term) -> list[Term] | None:
    """A range over a size is written out only where the matrices are."""
    is_size = context.structured.links.words.size_of(low, high)
    return literal(
        low, high, 1 if is_size and not context.matrices.by_entries else MOST_WRITTEN_OUT
    )


def _enter(context: Context, index: Term, low: Term, high: Term, inside: Step) -> None:
    context.structured.indices.append((index, low, high, inside))
    for universal in list(context.structured.universals):
        _instantiate(context, universal, index, low, high, inside)


def _instantiate(
    context: Context, universal: Step, index: Term, low: Term, high: Term, inside: Step
) -> None:
    formula, ring = universal.formula, context.ring
    if not is_over_integers(formula) or not context.matrices.once("instance", formula, index):
        return
    ends = formula.arguments[1:] if formula.operator == "each" else ()
    is_same = [*map(ring.of, ends)] == [ring.of(low), ring.of(high)]
    if using := [inside] if is_same else shown(context, guard(formula, index)):
        instance = axiom("instance", formula, index, using=[universal, *using])
        context.add(context.structured.links.tidied(instance))


def add_universal(context: Context, step: Step) -> None:
    context.structured.universals.append(step)
    if step.formula.operator != "each":
        return
    _, low, high = step.formula.arguments
    known = [(x, low, high, evaluated(between(x, low, high))) for x in literal(low, high) or ()]
    for each in (*context.structured.indices, *known):
        _instantiate(context, step, *each)


def admit_indices(context: Context, *formulas: Term) -> None:
    """Take note of the user's own indices that are known to lie inside their matrices."""
    links = context.structured.links
    for term in subterms(*formulas):
        sizes = term.arguments[0].shape if term.operator == "element" else None
        for index, size in zip(term.arguments[1:], sizes or (), strict=False):
            if index.loose or index.operator == "number" or links.knows(index):
                continue
            context.settle()
            if inside := context.side_condition(between(index, ZERO, last(size)), 1):
                links.admit(index, ZERO, last(size), inside)
                _enter(context, index, ZERO, last(size), inside)
