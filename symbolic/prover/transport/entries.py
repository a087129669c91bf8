"""The entries of a moved matrix: (PᵀX)ᵢⱼ is Xₖⱼ where Peᵢ = eₖ, and sᵢXᵢⱼ where P = diag(s)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...kernel.logic import negate
from ...kernel.scopes import between, each, instantiate, last, table, unit
from ...kernel.terms import ONE, ZERO, Term, equal, greater, make, product, replace, subterms
from ...kernel.theories.matrices import eye, trace
from ...kernel.theories.tables import diagonal_matrix, element, hadamard
from ..base.quantifiers import generalised
from ..base.steps import Step, assume, axiom, by_contradiction, clash, restate
from .facts import Facts
from .plan import Kind, Motions
from .schemas import Schemas, at_index, index_at, letters, linked, rewritten


class Index(NamedTuple):
    """An arbitrary index in f's chart, and its image in g's, which only a permutation changes."""

    own: Term
    image: Term
    size: Term


FIRST = Index(ZERO, ZERO, ONE)


class Entries:
    """Steps about entries. They assume that each index is in range, and lands on its image."""

    def __init__(self, motions: Motions, facts: Facts, schemas: Schemas) -> None:
        self._motions, self._facts, self._schemas = motions, facts, schemas
        self._inverses: dict[Term, Step] = {}

    def for_all(
        self, goal: Term, size: Term, moves: bool, depth: int, prove: Callable[[Index, Term], Step]
    ) -> Step:
        """A "for all" over an axis, from its body."""
        if size is ONE:
            body = instantiate(goal.arguments[0], ZERO)
            return axiom("range_written_out", goal, using=[prove(FIRST, body)])
        own = index_at(depth)
        is_permuted = moves and self._motions.nature(size) == "permutation"
        index = Index(own, index_at(depth, "image") if is_permuted else own, size)
        step = prove(index, instantiate(goal.arguments[0], own))
        return generalised(goal, own, self._with_an_image(index, step) if is_permuted else step)

    def _with_an_image(self, index: Index, step: Step) -> Step:
        """The step without its assumptions about the image: were it false, there would be none."""
        matrix, lands = self._motions.of[index.size].matrix, self._lands(index)
        facts = make("orthogonal", matrix), equal(hadamard(matrix, matrix), matrix)
        using = [*map(self._facts.shown, facts), _inside(index.own, index.size)]
        some = axiom("permutation_columns", matrix, index.own, using=using)
        none = each(lambda k: negate(self._lands(index._replace(image=k))), ZERO, last(index.size))
        missed = by_contradiction(negate(lands), clash(step, assume(negate(step.formula))))
        absurdity = clash(generalised(none, index.image, missed), restate(negate(none), some))
        return by_contradiction(step.formula, absurdity)

    def _lands(self, index: Index) -> Term:
        matrix = self._motions.of[index.size].matrix
        return equal(matrix * _unit(index.size, index.own), _unit(index.size, index.image))

    def alike(self, formula: Term, indices: Sequence[Index]) -> Step:
        """An equation whose sides have the same index form."""
        sizes = {x: index.size for index in indices for x in index[:2] if x is not ZERO}
        used = [x for x in subterms(formula) if x in sizes]
        limits = [part for x in used for part in (x, ZERO, last(sizes[x]))]
        terms = formula, *map(eye, self._facts.sizes), *limits
        return Step(formula, "by_indices", terms, tuple(_inside(x, sizes[x]) for x in used))

    def of_moved(self, matrix: Term, kind: Kind, place: Sequence[Index]) -> Step:
        """The entry of the moved matrix, as its scales times the matrix's entry at the images."""
        [letter] = letters([matrix])
        powers = zip(place, kind, strict=True)
        scales = [self.scale(x) ** k for x, k in powers if k and x.own is x.image]
        start = element(self._motions.moved(letter, kind), *(x.own for x in place))
        end = product([*scales, element(letter, *(x.image for x in place))])

        def prove(law: Term) -> Step:
            inverses = [x.rows for x in subterms(law) if x.operator == "inverse"]
            return rewritten(law, [*map(self._by_reciprocals, inverses)], reindex)

        def reindex(law: Term) -> Step:
            left, right = law.arguments
            lands = [assume(self._lands(x)) for x in place if x.own is not x.image]
            if not lands:
                return self.alike(law, place)
            # (PᵀXQ)ᵢⱼ is (Peᵢ)ᵀX(Qeⱼ).
            row, column = (
                _unit(size, x.own) if x.own is x.image else self._lands(x).arguments[0]
                for x, size in zip(place, (letter.rows, letter.columns), strict=True)
            )
            middle = product([*scales, trace(row.T * letter * column)])
            landed = rewritten(equal(middle, right), lands, lambda x: self.alike(x, place))
            return linked(self.alike(equal(left, middle), place), landed)

        return self._schemas.instance(equal(start, end), [matrix], prove)

    def scale(self, index: Index) -> Term:
        return element(self._scales(index.size), index.own, ZERO)

    def _scales(self, size: Term) -> Term:
        return next(x for x in subterms(self._motions.of[size].matrix) if x.shape == (size, ONE))

    def is_positive(self, index: Index) -> Step:
        """That the index's scale is."""
        return at_index(self._signs(index.size), index.own)

    def _signs(self, size: Term) -> Step:
        scales = self._scales(size)
        return self._facts.shown(
            each(lambda i: greater(element(scales, i, ZERO), 0), ZERO, last(size))
        )

    def _by_reciprocals(self, size: Term) -> Step:
        """diag(s)⁻¹ = diag(1/s)."""
        if size not in self._inverses:
            matrix, scales = self._motions.of[size].matrix, self._scales(size)
            reciprocals = table(lambda i, j: element(scales, i, j) ** -1, size, ONE)
            law = equal(make("inverse", matrix), diagonal_matrix(reciprocals))
            definite = self._facts.shown(make("positive_definite", matrix))
            self._inverses[size] = self._facts.from_only(law, self._signs(size), definite)
        return self._inverses[size]


def _inside(index: Term, size: Term) -> Step:
    return assume(between(index, ZERO, last(size)))


def _unit(size: Term, index: Term) -> Term:
    return unit(size, ONE, index, ZERO)


def at_images(term: Term, indices: Sequence[Index]) -> Term:
    return replace(term, {index.own: index.image for index in indices})
