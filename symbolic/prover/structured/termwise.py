"""A goal about sums over one range, from a goal about an arbitrary term.

What stands outside the sums is proved apart, or is shared among the terms by their weights.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...kernel.scopes import abstract, instantiate
from ...kernel.terms import (
    ONE,
    ZERO,
    Term,
    conjuncts,
    connected,
    equal,
    make,
    number,
    product,
    rebuild,
    replace,
    subterms,
    total,
    zero_like,
)
from ..base.effort import Effort
from ..base.steps import Step, axiom, combine, difference, multiplied
from ..base.values import cached_subterms
from ..indices.networks import mentioned
from ..matrix.definiteness import Square, gram
from ..matrix.inner_products import completed_squares
from . import ranges, sums, sums_of_matrices, weights
from .weights import Ends, Weight

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

MOST_RANGES = 3
SEMIDEFINITE = "positive_semidefinite"


def gap_of(goal: Term) -> Term:
    return goal.arguments[0] if goal.operator == SEMIDEFINITE else difference(goal)


def _like(goal: Term, gap: Term) -> Term:
    zero = [] if goal.operator == SEMIDEFINITE else [zero_like(gap)]
    return make(goal.operator, gap, *zero)


def _pieces(context: Context, gap: Term) -> list[Term]:
    """The summands. In those of a scalar, the sums over sizes show as well."""
    links = context.structured.links
    if gap.shape:
        tidy = links.tidy(gap)
        return list(connected("add")(tidy) or [tidy])
    monomials = links.words.form.monomials(links.words.form.flat(gap))
    return [product([number(value), *factors]) for value, factors in monomials]


def _term_of(context: Context, piece: Term, ends: Ends, index: Term) -> Term | None:
    """What adds up to the piece, as the index runs over the range."""
    operator, arguments = piece.operator, piece.arguments
    if operator == "series":
        inside = (x.arguments[1:] for x in cached_subterms(piece) if x.operator == "series")
        is_outer = not mentioned(piece, [each for each, *_ in context.structured.indices])
        if is_outer and any(("termwise", other) in context.used for other in inside):
            return None  # A mean of the goal, which is a constant for each of its terms.
        if weights.runs_over(context, piece, ends):
            return instantiate(arguments[0], index)
        other = context.structured.links.arbitrary(ZERO)
        inner = _term_of(context, instantiate(arguments[0], other), ends, index)
        return inner and make("series", abstract(inner, other), *arguments[1:])
    for place, part in enumerate(arguments if operator in ("multiply", "transpose") else ()):
        if inner := _term_of(context, part, ends, index):
            return rebuild(piece, [*arguments[:place], inner, *arguments[place + 1 :]])
    return None


def _split(context: Context, gap: Term, ends: Ends, index: Term) -> tuple[list[Term], list[Term]]:
    """The terms of the pieces that are sums over the range, and the other pieces."""
    pairs = [(piece, _term_of(context, piece, ends, index)) for piece in _pieces(context, gap)]
    return [term for _, term in pairs if term], [piece for piece, term in pairs if not term]


def opened(context: Context, ends: Ends) -> tuple[Context, Term]:
    inner, index = ranges.opened(context, *ends)
    inner.used.add(("termwise", ends))
    return inner, index


def apart(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """Join the sums over one range. Show the relation for an arbitrary term, and for the rest."""
    links, ring = context.structured.links, context.ring
    if goal.operator == "unequal" or "termwise" in context.used:
        return None
    has_words_only = all(x.operator not in ("table", "element") for x in cached_subterms(goal))
    scalar_sums = [x for x in weights.closed_sums(ring.term(ring.of(goal))) if not x.shape]
    skips_sizes = has_words_only and weights.ranges_of(context, *scalar_sums)
    factors = [x for piece in _pieces(context, gap_of(goal)) for x in weights.factors_of(piece)]
    outermost = list(dict.fromkeys(x.arguments[1:] for x in factors if x.operator == "series"))
    # In index form, the sum over a measure may stand inside the sums of a matrix product.
    hidden = [x for x in weights.ranges_of(context, goal)[:1] if x not in outermost]
    for ends in [*hidden, *outermost[:2]] if goal.operator == "equal" else outermost[:2]:
        if ("termwise", ends) in context.used or weights.stated_weights(context, ends):
            continue
        if (is_size := links.words.size_of(*ends)) and skips_sizes:
            continue
        inner, index = opened(context, ends)
        inner.used |= {"termwise", "means"} if is_size else {"termwise"}
        inside, outside = _split(context, gap_of(goal), ends, index)
        weak = "equal" if goal.operator == "equal" else "greater_equal"
        zero = zero_like(gap_of(goal))
        each = make(weak if outside else goal.operator, links.tidy(total(inside, zero)), zero)
        rest = make(goal.operator if outside else weak, links.tidy(total(outside, zero)), zero)
        outer = context.copy()
        outer.used |= {"termwise", "means"}
        if (last := recurse(outer, rest, effort)) and (first := recurse(inner, each, effort)):
            step = sums.summed(context, index, ends, first)
            if step.formula.operator == each.operator:
                gap = step.formula.arguments[0] - step.formula.arguments[1]
                both = combine(make(goal.operator, gap + rest.arguments[0], zero), step, last)
                return combine(goal, links.alike(_like(goal, gap_of(goal)), both))
    return None


def shared(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """Each constant c counts as the sum of w·c, for weights w that add up to 1."""
    gaps = dict.fromkeys([gap_of(goal), with_means(context, gap_of(goal))])
    for ends, weight, gap in (choice for each in gaps for choice in choices(context, each)):
        inner, index = opened(context, ends)
        inside, outside = _split(context, gap, ends, index)
        if not inside or (outside and not weight):
            continue
        shares = [share_of(weight, index) * piece for piece in outside] if weight else []
        term = total([*inside, *shares])
        if step := from_term(context, goal, inner, term, weight, effort, recurse):
            return step
    return None


def choices(context: Context, gap: Term) -> Iterator[tuple[Ends, Weight | None, Term]]:
    """Each range with each weight, and the gap with 1 written for the sum of those."""
    links = context.structured.links
    found = weights.ranges_of(context, gap)
    if found and not gap.shape and (ranged := weights.about_sums(context)):
        inside = weights.ranges_of(context, links.words.form.flat(gap))
        first = (x for x in inside if any(weights.runs_over(context, y.formula, x) for y in ranged))
        found = [*first, *found]
    fresh = [ends for ends in dict.fromkeys(found) if ("termwise", ends) not in context.used]
    for ends in fresh[:MOST_RANGES]:
        stated = weights.stated_weights(context, ends)
        plain = links.tidy(replace(links.tidy(gap), {each.whole: ONE for each in stated}))
        for weight in stated:
            yield ends, weight, plain
        if not stated:
            yield ends, weights.equal_weights(context, ends), plain


def share_of(weight: Weight, index: Term) -> Term:
    return weight.at(index) if weight.value is ONE else weight.at(index) / weight.value


def with_means(context: Context, gap: Term) -> Term:
    """With the mean of z written for μ, if a hypothesis says that μ is that, or a bound on it."""
    links, means = context.structured.links, {}
    whole_numbers = subterms(*(step.formula for step in context.integers))
    stated = (part for each in context.structured.stated[1:] for part in conjuncts(each))
    for sides in (x.arguments for x in stated if x.operator in ("equal", "greater_equal")):
        for whole, name in (sides, sides[::-1]):
            is_name = (
                name.operator not in ("number", "zero", "identity") and name not in whole_numbers
            )
            is_mean = whole.operator == "series" and weights.ranges_of(context, whole)
            if is_mean and is_name and not weights.ranges_of(context, name):
                means[links.tidy(name)] = whole
    return replace(gap, means)


def from_term(
    context: Context,
    goal: Term,
    inner: Context,
    term: Term,
    weight: Weight | None,
    effort: Effort,
    recurse: Prove,
) -> Step | None:
    """The goal, if the like holds of the term, which adds up to its gap."""
    links = context.structured.links
    index, low, high, _ = inner.structured.indices[-1]
    term, factor = links.tidy(term), weight.at(index) if weight else ONE
    sign = weights.sign_of(inner, [] if factor is ONE else [factor])
    rest = weights.without(context, term, factor) if sign else None
    with context.ring.budget.share(0.6):
        each = _like(goal, rest or term)
        for square in completed_squares(inner, each) if goal.operator.startswith("greater") else ():
            inner.add(square)
        step = recurse(inner, each, effort)
        if step and sign and rest:
            step = _weighted(step, sign)
        if step and goal.operator == SEMIDEFINITE:
            step = sums_of_matrices.semidefinite_sum(context, index, (low, high), step)
        elif step:
            step = sums.summed(context, index, (low, high), step)
        return step and _concluded(context, goal, links.tidied(step))
    return None


def _weighted(step: Step, sign: Step) -> Step:
    gap, operator = gap_of(step.formula), step.formula.operator
    if operator == SEMIDEFINITE:
        return gram([Square(sign, step, make("identity", gap.rows))])
    if operator == "equal":
        return combine(_like(step.formula, sign.difference * gap), (step, sign.difference))
    return multiplied([sign, step])


def _concluded(context: Context, goal: Term, step: Step) -> Step | None:
    """From a fact that differs from the goal only by what the weights add up to."""
    outer = context.copy()
    if gap_of(goal).shape:
        for each in (goal, step.formula):
            outer.matrices.introduce(each)
        outer.settle()
        same = outer.matrices.rewritten(equal(gap_of(step.formula), gap_of(goal)))
        if goal.operator == SEMIDEFINITE:
            return same and axiom("congruence", step.formula, goal, using=[step, same])
        return same and combine(goal, step, (same, -ONE))
    outer.add(step)
    outer.settle()
    return outer.side_condition(goal, 1)
