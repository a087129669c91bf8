"""Homogeneous formulas: the positive scales come out of a scalar, and drop out of a relation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...kernel.meaning import meaning
from ...kernel.scopes import for_each, last
from ...kernel.terms import ZERO, Term, all_of, conjuncts, replace, subterms
from ..base.steps import Step, assume, restate
from .entries import Index, at_images
from .indexed import Indexed
from .schemas import NoLaw, at_index, letters, weakened

if TYPE_CHECKING:
    from .laws import Laws


def rescaled(
    laws: Laws, goal: Term, body: Indexed, place: Sequence[Index], known: Step | None = None
) -> Step:
    """A goal in the scales and in g's entries. `known` is the body in g's chart, if a formula."""
    scaled = [x for x in place if laws.motions.nature(x.size) == "scaling"]
    signs = [laws.entries.is_positive(x) for x in scaled]
    own = [at_images(laws.in_g(x), place) for x in (*body.entries, *body.constants)]
    values = [*dict.fromkeys([*map(laws.entries.scale, scaled), *own])]
    names = dict(zip(values, letters(values), strict=True))
    in_g = at_images(laws.in_g(body.body), place)
    needs = conjuncts(meaning(replace(in_g, names)).domain)
    back = {name: value for value, name in names.items()}
    found = [_at_place(laws, replace(need, back), in_g, place) for need in needs]
    using = [*signs, *filter(None, [*found, known])]
    premise = all_of(replace(step.formula, names) for step in using)
    if not scaled or any(x.shape for x in subterms(replace(goal, names))):
        raise NoLaw
    return laws.schemas.instance(
        replace(goal, names),
        values,
        lambda x: laws.facts.from_only(x, assume(premise)),
        premise,
        using,
    )


def _at_place(laws: Laws, need: Term, body: Term, place: Sequence[Index]) -> Step | None:
    """A part of the body's domain, from the hypothesis that it is defined at every index."""
    for part in conjuncts(meaning(body).domain):
        if part.operator != need.operator or (part is not need and need.operator != "or"):
            continue
        whole, used = part, [x for x in place if x.image is not ZERO and x.image in subterms(part)]
        for index in reversed(used):
            whole = _throughout(whole, index)
        step = laws.facts.stated(whole)
        for index in used:
            step = step and at_index(step, index.image)
        if step := step and weakened(step, need):
            return restate(need, step)
    return None


def _throughout(formula: Term, index: Index) -> Term:
    return for_each(lambda i: replace(formula, {index.image: i}), ZERO, last(index.size))
