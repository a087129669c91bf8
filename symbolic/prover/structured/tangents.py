"""A goal that is not linear in its means, term by term: its tangent at them adds up to 0."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

from ...kernel.derivatives import differentiate
from ...kernel.errors import Rejected
from ...kernel.scopes import instantiate
from ...kernel.terms import ONE, Term, equal, fold, replace, total, unequal
from ..base.effort import Effort
from ..base.steps import Step, axiom, by_cases
from ..base.values import closed_subterms
from ..indices.networks import mentioned
from .termwise import choices, from_term, gap_of, opened, share_of, with_means
from .weights import Ends

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove


def around_the_mean(context: Context, goal: Term, effort: Effort, recurse: Prove) -> Step | None:
    """F(m) is the mean of F(m) + F′(m)·(z − m), where m is the mean of z."""
    links = context.structured.links
    for ends, weight, gap in choices(context, with_means(context, gap_of(goal))):
        names = {whole: links.arbitrary(whole) for whole in _outer_sums(gap, ends)}
        named, values = replace(gap, names), {name: whole for whole, name in names.items()}
        if not weight or not names:
            continue
        inner, index = opened(context, ends)
        share, slopes = share_of(weight, index), []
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
        if step := from_term(context, goal, inner, term, weight, effort, recurse):
            return step
    return None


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
    split = axiom("excluded_middle", corner)

    def in_case(case: Term) -> Step | None:
        branch = context.assuming(case)
        branch.used.add(split.formula)
        return recurse(branch, goal, effort)

    return None if split.formula in context.used else by_cases(goal, split, in_case)
