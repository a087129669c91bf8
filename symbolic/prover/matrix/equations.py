"""Matrix polynomials that are known to vanish. Their proofs are written out only when used."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...kernel.normal_form import Expansion, Monomial, Word, transposed
from ...kernel.terms import ZERO, Shape, Term, equal, make, product, total
from ..base.polynomials import Polynomial, Ring
from ..base.steps import Step, Summand, both_transposed, combine


def rank(monomial: Monomial) -> tuple[Any, ...]:
    scalars, word = monomial
    return len(word), word, len(scalars), scalars


def word_term(ring: Ring, word: Word, size: Term) -> Term:
    """`size` is that of the identity, if the word is empty."""
    return product(map(ring.algebra.letter, word), make("identity", size))


def matrix_term(ring: Ring, terms: Expansion, shape: Shape | None) -> Term:
    summands = []
    for scalars, word in sorted(terms, key=rank, reverse=True):
        factors = ring.monomial_factors(scalars, terms[scalars, word])
        letters = [word_term(ring, word, shape[0])] if shape else []
        summands.append(product([*factors, *letters]))
    return total(summands, make("zero", *shape) if shape else ZERO)


def coefficients(terms: Expansion) -> dict[Word, Polynomial]:
    grouped: dict[Word, list[Any]] = {}
    for (scalars, word), value in terms.items():
        grouped.setdefault(word, []).append((scalars, value))
    return {word: Polynomial(pairs) for word, pairs in grouped.items()}


def _whole_word(scalars: tuple[int, ...], word: Word) -> Monomial:
    return tuple(sorted(scalars)), word


class Use(NamedTuple):
    """value·scalars·left·equation·right. A scalar equation has the whole word on its left."""

    value: Any
    scalars: tuple[int, ...]
    left: Word
    equation: Equation
    right: Word

    def add_to(self, ring: Ring, terms: Expansion, whole_words: bool = False) -> None:
        monomial = _whole_word if whole_words else ring.algebra.monomial
        for (scalars, word), value in self.equation.terms.items():
            key = monomial(self.scalars + scalars, self.left + word + self.right)
            terms[key] = terms.get(key, 0) + self.value * value
            if not terms[key]:
                del terms[key]

    def summand(self, ring: Ring, shape: Shape | None) -> Summand:
        factors = ring.monomial_factors(self.scalars, self.value)
        left = [*factors, *map(ring.algebra.letter, self.left)]
        if shape and not self.equation.shape and not self.left:
            left.append(make("identity", shape[0]))
        right = product(map(ring.algebra.letter, self.right))
        return self.equation.proof(ring), product(left), right


class Equation:
    """`terms` = 0: by a given step, as a sum of `uses`, or as the transpose of `mirror`."""

    def __init__(
        self,
        terms: Expansion,
        shape: Shape | None,
        step: Step | None = None,
        uses: Sequence[Use] = (),
        mirror: Equation | None = None,
    ) -> None:
        self.terms, self.shape = terms, shape
        self._step, self._uses, self._mirror = step, uses, mirror

    @staticmethod
    def of(ring: Ring, step: Step) -> Equation:
        return Equation(ring.algebra.expand(step.difference), step.difference.shape, step)

    @staticmethod
    def sum(ring: Ring, uses: Sequence[Use], shape: Shape | None) -> Equation:
        terms: Expansion = {}
        for use in uses:
            use.add_to(ring, terms)
        return Equation(terms, shape, uses=uses)

    def transposed(self) -> Equation:
        terms = {
            (scalars, transposed(word)): value for (scalars, word), value in self.terms.items()
        }
        return Equation(terms, self.shape and self.shape[::-1], mirror=self)

    def proof(self, ring: Ring) -> Step:
        stack = [self]
        while self._step is None:
            top = stack[-1]
            sources = [top._mirror] if top._mirror else [use.equation for use in top._uses]
            waiting = [source for source in sources if source._step is None]
            if waiting:
                stack += waiting
            else:
                top._step = stack.pop()._step or top._write(ring)
        return self._step

    def _write(self, ring: Ring) -> Step:
        if self._mirror:
            return both_transposed(self._mirror.proof(ring))
        formula = equal(
            matrix_term(ring, self.terms, self.shape), matrix_term(ring, {}, self.shape)
        )
        return combine(formula, *summands(ring, self._uses, self.shape))


def summands(ring: Ring, uses: Iterable[Use], shape: Shape | None, side: int = 1) -> list[Summand]:
    return [use._replace(value=side * use.value).summand(ring, shape) for use in uses]
