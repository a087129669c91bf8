"""A goal about sums over one range, from a goal about an arbitrary term.

What stands outside the sums is proved apart, or is shared among the terms by their weights. A goal
that is not linear in the sums also gets its tangent at their values, which adds up to 0.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...kernel.derivatives import differentiate
from ...kernel.errors import Rejected
from ...kernel.scopes import abstract, instantiate
from ...kernel.terms import (
    ONE,
    ZERO,
    Term,
    conjuncts,
    connected,
    equal,
    fold,
    make,
    number,
    product,
    rebuild,
    replace,
    subterms,
    total,
    unequal,
    zero_like,
)
from ..base.effort import Effort
from ..base.steps import Step, axiom, cases, combine, difference, multiplied
from ..base.values import cached_subterms, closed_subterms
from ..indices.networks import mentioned
from ..matrix.definiteness import Square, gram
from . import ranges, sums, sums_of_matrices, weights
from .weights import Ends, Weight

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

MOST_RANGES = 3
SEMIDEFINITE = "positive_semidefinite"


def _gap(goal: Term) -> Term:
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


def _opened(context: Context, ends: Ends) -> tuple[Context, Term]:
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
    factors = [x for piece in _pieces(context, _gap(goal)) for x in weights.factors_of(piece)]
    for ends in list(dict.fromkeys(x.arguments[1:] for x in factors if x.operator == "series"))[:2]:
        if ("termwise", ends) in context.used or weights.stated_weights(context, ends):
            continue
        if (is_size := links.words.size_of(*ends)) and skips_sizes:
            continue
        inner, index = _opened(context, ends)
        inner.used |= {"termwise", "means"} if is_size else {"termwise"}
        inside, outside = _split(context, _gap(goal), ends, index)
        weak = "equal" if goal.operator == "equal" else "greater_equal"
        each = make(weak if outside else goal.operator, links.tidy(total(inside)), ZERO)
        rest = make(goal.operator if outside else weak, links.tidy(total(outside)), ZERO)
        outer = context.copy()
        outer.used |= {"termwise", "means"}
        if (last := recurse(outer, rest, effort)) and (first := recurse(inner, each, effort)):
            step = sums.summed(context, index, ends, first)
            if step and step.formula.operator == each.operator:
                gap = step.formula.arguments[0] - step.formula.arguments[1]
                both = combine(make(goal.operator, gap + rest.arguments[0], ZERO), step, last)
                return combine(goal, links.alike(_like(goal, _gap(goal)), both))
    return None


def shared(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """Each constant c counts as the sum of w·c, for weights w that add up to 1."""
    gaps = dict.fromkeys([_gap(goal), _with_means(context, _gap(goal))])
    for ends, weight, gap in (choice for each in gaps for choice in _choices(context, each)):
        inner, index = _opened(context, ends)
        inside, outside = _split(context, gap, ends, index)
        if not inside or (outside and not weight):
            continue
        shares = [_share(weight, index) * piece for piece in outside] if weight else []
        term = total([*inside, *shares])
        if step := _from_term(context, goal, inner, term, weight, effort, recurse):
            return step
    return None


def around_the_mean(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """F(m) is the mean of F(m) + F′(m)·(z − m), where m is the mean of z."""
    links = context.structured.links
    for ends, weight, gap in _choices(context, _with_means(context, _gap(goal))):
        names = {whole: links.arbitrary(whole) for whole in _outer_sums(gap, ends)}
        named, values = replace(gap, names), {name: whole for whole, name in names.items()}
        if not weight or not names:
            continue
        inner, index = _opened(context, ends)
        share, slopes = _share(weight, index), []
        with contextlib.suppress(Rejected):  # It may have no derivative.
            slopes = [
                differentiate(named, name, instantiate(whole.arguments[0], index) - share * name)
                for whole, name in names.items()
            ]
        if not slopes or not _is_curved(context, named, list(values)):
            continue
        term = replace(total([share * named, *slopes]), values)
        if corner := _corner(context, links.tidy(term), index):
            return _by_cases(context, goal, corner, effort, recurse)
        if step := _from_term(context, goal, inner, term, weight, effort, recurse):
            return step
    return None


def _choices(context: Context, gap: Term) -> Iterator[tuple[Ends, Weight | None, Term]]:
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


def _share(weight: Weight, index: Term) -> Term:
    return weight.at(index) if weight.value is ONE else weight.at(index) / weight.value


def _with_means(context: Context, gap: Term) -> Term:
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


def _outer_sums(gap: Term, ends: Ends) -> list[Term]:
    """The sums over the range that are in no other such sum."""

    def is_one(term: Term) -> bool:
        return term.operator == "series" and term.arguments[1:] == ends and not term.loose

    seen: dict[Term, None] = {}
    fold(gap, lambda *_: None, seen, lambda x: () if is_one(x) else x.arguments)
    return [term for term in seen if is_one(term)]


def _is_curved(context: Context, gap: Term, names: list[Term]) -> bool:
    """Whether it is more than a constant plus something linear in the names."""
    doubled, gone = ({name: times * name for name in names} for times in (2, 0))
    bend = replace(gap, doubled) - 2 * gap + replace(gap, gone)
    return bool(context.ring.algebra.expand(bend))


def _corner(context: Context, term: Term, index: Term) -> Term | None:
    """That a root's argument is 0, where that is in doubt and the tangent divides by it."""
    for part in closed_subterms(term):
        base, exponent = part.arguments if part.operator == "power" else (ONE, ONE)
        is_root = exponent.operator == "number" and exponent.data < 0 and exponent.data.q > 1
        if (
            is_root
            and not mentioned(base, [index])
            and not context.side_condition(unequal(base, 0))
        ):
            return equal(base, 0)
    return None


def _by_cases(
    context: Context, goal: Term, corner: Term, effort: Effort, recurse: Prove
) -> Step | None:
    split, branches = axiom("excluded_middle", corner), []
    if split.formula in context.used:
        return None
    for case in split.formula.arguments:
        branch = context.assuming(case)
        branch.used.add(split.formula)
        if not (step := recurse(branch, goal, effort)):
            return None
        branches.append(step)
    return cases(goal, split, branches)


def _from_term(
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
        step = recurse(inner, _like(goal, rest or term), effort)
        if step and sign and rest:
            step = _weighted(step, sign)
        if step and goal.operator == SEMIDEFINITE:
            step = sums_of_matrices.semidefinite_sum(context, index, (low, high), step)
        elif step:
            step = sums.summed(context, index, (low, high), step)
        return step and _concluded(context, goal, links.tidied(step))
    return None


def _weighted(step: Step, sign: Step) -> Step:
    gap, operator = _gap(step.formula), step.formula.operator
    if operator == SEMIDEFINITE:
        return gram([Square(sign, step, make("identity", gap.rows))])
    if operator == "equal":
        return combine(_like(step.formula, sign.difference * gap), (step, sign.difference))
    return multiplied([sign, step])


def _concluded(context: Context, goal: Term, step: Step) -> Step | None:
    """From a fact that differs from the goal only by what the weights add up to."""
    outer = context.copy()
    if _gap(goal).shape:
        for each in (goal, step.formula):
            outer.matrices.introduce(each)
        outer.settle()
        same = outer.matrices.rewritten(equal(_gap(step.formula), _gap(goal)))
        if goal.operator == SEMIDEFINITE:
            return same and axiom("congruence", step.formula, goal, using=[step, same])
        return same and combine(goal, step, (same, -ONE))
    outer.add(step)
    outer.settle()
    return outer.side_condition(goal, 1)
