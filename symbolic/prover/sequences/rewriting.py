"""Rewriting terms together, round by round and also under their sums, by the laws of `ends`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.scopes import instantiate
from ...kernel.terms import ONE, Term, equal, make, replace, subterms, zero_like
from ..base.quantifiers import added_up
from ..base.steps import Step, by_substitution, combine, replacements, restate
from ..structured import ranges
from . import ends, logarithms, products

if TYPE_CHECKING:
    from ..context import Context

MOST_ROUNDS, MOST_DEPTH = 24, 2


class Form(Enum):
    """What is done before the ranges are brought together."""

    AS_TYPED = auto()
    SHIFTED = auto()  # Each sum takes its sequence at the index itself.
    ALIGNED = auto()  # Ranges of one length have the same limits.
    REVERSED = auto()  # Each sum of powers runs backwards, so that it grows at its first term.
    LOGARITHMS = auto()  # Each logarithm of positive factors is a sum.
    EXPONENTIALS = auto()  # Each product of positive factors is an exponential.


class Rewriting(NamedTuple):
    """The equations of each round are used all at once, from left to right."""

    rounds: list[list[Step]]

    def of(self, term: Term) -> Term:
        for laws in self.rounds:
            term = replace(term, replacements(laws))
        return term

    def backward(self, formula: Term, last: Step, kept: Sequence[Step] = ()) -> Step:
        """The formula, from a proof of what it is rewritten to."""
        stages = []
        for laws in self.rounds:
            inside = set(subterms(formula))
            if used := [step for step in laws if step.formula.arguments[0] in inside]:
                stages.append((formula, [*used, *kept]))
                formula = replace(formula, replacements([*used, *kept]))
        for stage, laws in reversed(stages):
            last = by_substitution(stage, laws, last)
        return last

    def equation(self, term: Term) -> Step:
        """That the term is what it is rewritten to."""
        same = combine(equal(new := self.of(term), new))
        return self.backward(equal(term, new), same, [same])

    def forward(self, relation: Step) -> Step:
        old = relation.difference
        new = make(relation.formula.operator, self.of(old), zero_like(old))
        return combine(new, relation, (self.equation(old), -ONE))


def rewriting(context: Context, terms: Sequence[Term], form: Form, depth: int = 0) -> Rewriting:
    rounds: list[list[Step]] = []

    def used(method: Callable[[Context, Sequence[Term]], list[Step]]) -> bool:
        nonlocal terms
        context.ring.budget.spend(10)
        if laws := method(context, terms):
            rounds.append(laws)
            terms = [replace(term, replacements(laws)) for term in terms]
        return bool(laws)

    if form is Form.SHIFTED and not depth:
        used(ends.split_sums)
        used(ends.changed_indices)
    if form is Form.ALIGNED and not depth:
        used(ends.aligned_ranges)
    if form is Form.REVERSED and not depth:
        used(ends.reversed_sums)
    shorter = partial(ends.shorter_ranges, by_name=form is Form.SHIFTED)
    while len(rounds) < MOST_ROUNDS and used(shorter):
        pass
    if form is Form.LOGARITHMS:
        used(logarithms.as_sums)
    if depth < MOST_DEPTH:
        used(lambda context, terms: _under_sums(context, terms, form, depth))
    if form is Form.EXPONENTIALS:
        used(products.as_exponentials)
    while len(rounds) < MOST_ROUNDS and used(ends.lower_powers):
        pass
    used(ends.literal_indices)
    used(ends.plain_powers)
    return Rewriting(rounds)


def _under_sums(context: Context, terms: Sequence[Term], form: Form, depth: int) -> list[Step]:
    """The terms of the sums over one range are rewritten together, at an arbitrary index."""
    groups: dict[object, list[Term]] = {}
    for whole in ends.binders(*terms):
        if whole.operator == "series" and any(_may_change(x, form) for x in subterms(whole)):
            groups.setdefault(tuple(map(context.ring.of, whole.arguments[1:])), []).append(whole)
    laws = []
    for group in groups.values():
        limits = group[0].arguments[1:]
        inner, index = ranges.opened_bare(context, *limits)
        bodies = [instantiate(whole.arguments[0], index) for whole in group]
        inside = rewriting(inner, bodies, form, depth + 1)
        for whole, body in zip(group, bodies, strict=True):
            if inside.of(body) is not body:
                both = added_up(index, limits, inside.equation(body))
                laws.append(restate(equal(whole, both.formula.arguments[1]), both))
    return laws


def _may_change(term: Term, form: Form) -> bool:
    moves = term.operator in ends.SUMS_AND_PRODUCTS or ends.is_symbolic_power(term)
    moves |= form is Form.LOGARITHMS and term.operator == "log"
    return moves and bool(term.loose)
