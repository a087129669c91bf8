"""Matrices that permute or scale coordinates, and proofs about the entries that they move."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.index_form import sides_of_delta
from ...kernel.logic import negate
from ...kernel.scopes import each, instantiate, last, unit
from ...kernel.terms import ONE, ZERO, Term, equal, make, replace, subterms
from ...kernel.theories.matrices import eye, trace
from ...kernel.theories.tables import element
from ..base.effort import Effort
from ..base.steps import (
    Step,
    assume,
    axiom,
    by_contradiction,
    by_substitution,
    chained,
    clash,
    combine,
    replacements,
    restate,
)
from . import ranges
from .goals import tidily

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

Images = Mapping[Term, tuple[Term, Step]]  # Where each open index i goes, with Peᵢ = eₖ.


class Move(NamedTuple):
    """A matrix that acts on each axis of its size. `proofs` show that it is a permutation."""

    matrix: Term
    proofs: tuple[Step, ...] = ()

    def of(self, operand: Term, power: int = 1) -> Term:
        """MᵀAM, on the axes of A that fit, for M this power of the matrix."""
        base = self.matrix if power > 0 else make("inverse", self.matrix)
        for _ in range(abs(power)):
            operand = base.T * operand if operand.rows is base.rows else operand
            operand = operand * base if operand.columns is base.rows else operand
        return operand


def after_laws(
    goal: Term, laws: Sequence[Step], prove: Callable[[Term], Step | None]
) -> Step | None:
    """The goal, from what it becomes when each law's right side is written for its left."""
    step = prove(replace(goal, replacements(laws)))
    return step and by_substitution(goal, laws, step)


class Reindexing(NamedTuple):
    """Proves a "for all" about entries of PᵀAP from those of A, which `sources` gives for it."""

    move: Move
    sources: Mapping[Term, Term]
    effort: Effort
    recurse: Prove

    def prove(self, context: Context, goal: Term, images: Images) -> Step | None:
        if goal.operator != "each":
            return after_laws(
                goal,
                self._deltas(context, goal, images),
                lambda plain: after_laws(
                    plain,
                    self._entries(context, plain, images),
                    lambda moved: tidily(context, moved, self.effort, self.recurse),
                ),
            )
        if goal.arguments[1:] != (ZERO, last(self.move.matrix.rows)):
            return ranges.for_each(context, goal, lambda inner, x: self.prove(inner, x, images))
        limits = goal.arguments[1:]
        inner, index = ranges.opened(context, *limits)
        inside = inner.structured.indices[-1][-1]
        inner.structured.depth += 1
        inner, image = ranges.opened(inner, *limits)
        body, lands = instantiate(goal.arguments[0], index), self._lands(index, image)
        if not (step := self.prove(inner, body, {**images, index: (image, assume(lands))})):
            return None
        nowhere = each(lambda k: negate(self._lands(index, k)), *limits)
        permutation = self.move.proofs[0].formula.arguments[0]
        law = axiom("permutation_columns", permutation, index, using=[*self.move.proofs, inside])
        missed = by_contradiction(negate(lands), clash(step, assume(negate(body))))
        absurdity = clash(ranges.closed(nowhere, image, missed), restate(negate(nowhere), law))
        return ranges.closed(goal, index, by_contradiction(body, absurdity))

    def _lands(self, index: Term, image: Term) -> Term:
        matrix = self.move.matrix
        return equal(matrix * _unit(matrix.rows, index), _unit(matrix.rows, image))

    def _deltas(self, context: Context, goal: Term, images: Images) -> list[Step]:
        """δᵢⱼ as an entry of PᵀIP."""
        identity, laws = eye(self.move.matrix.rows), []
        for term in subterms(goal):
            place = sides_of_delta(term)
            if place and all(index in images for index in place):
                plain, moved = (element(x, *place) for x in (identity, self.move.of(identity)))
                if same := self.recurse(context, equal(identity, moved.arguments[0]), self.effort):
                    link = axiom("congruence", plain, moved, using=[same])
                    alike = context.structured.links.alike(equal(term, plain))
                    laws.append(chained(term, moved, alike, link))
        return laws

    def _entries(self, context: Context, goal: Term, images: Images) -> list[Step]:
        """(PᵀAP)ᵢⱼ is (Peᵢ)ᵀA(Peⱼ), and so Aₖₗ."""
        size, laws = self.move.matrix.rows, []
        for term in subterms(goal):
            if term.loose or term.operator != "element" or term.arguments[0] not in self.sources:
                continue
            source, place = self.sources[term.arguments[0]], term.arguments[1:]
            axes = list(zip(place, (source.rows, source.columns), strict=True))
            if any((index in images) != (length is size) for index, length in axes):
                continue
            lands = [images[index][1] for index in place if index in images]
            forms = []
            for side in (0, 1):
                left, right = (
                    images[i][1].formula.arguments[side] if i in images else _unit(length, i)
                    for i, length in axes
                )
                forms.append(trace(left.T * source * right))
            entry = element(source, *(images[i][0] if i in images else i for i in place))
            middle = after_laws(equal(*forms), lands, combine) if lands else None
            start, end = self._same(context, term, forms[0]), self._same(context, forms[1], entry)
            if start and middle and end:
                laws.append(chained(term, entry, middle, start, end))
        return laws

    def _same(self, context: Context, one: Term, other: Term) -> Step | None:
        """Beside a δ, two terms may differ in which of its indices they use."""
        links = context.structured.links
        if links.words.form.is_zero(one - other):
            return links.alike(equal(one, other))
        step = tidily(context.copy(), equal(one - other, 0), self.effort, self.recurse)
        return step and combine(equal(one, other), step)


def _unit(size: Term, index: Term) -> Term:
    return unit(size, ONE, index, ZERO)
