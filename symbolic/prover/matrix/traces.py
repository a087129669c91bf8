"""Traces of words: rewriting inside them, from every starting point, and their evident signs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from flint import fmpq

from ...kernel.normal_form import Expansion, Word, transposed
from ...kernel.terms import ONE, Term, equal
from ...kernel.theories.matrices import trace
from ..base.polynomials import Monomial, Polynomial
from ..base.steps import combine
from . import definiteness
from .equations import Use, matrix_term, summands

if TYPE_CHECKING:
    from .facts import MatrixFacts

MOST_TRACES = 300
MOST_CLOSED = 16
MOST_CUT_EVERYWHERE = 4
LONG_WORD = 24


def rotations(word: Word) -> list[Word]:
    cycles = (word, transposed(word))
    return list(dict.fromkeys(c[cut:] + c[:cut] for c in cycles for cut in range(len(word))))


def add_facts(knowledge: MatrixFacts, atom: int) -> None:
    ring = knowledge.context.ring
    knowledge.active = True
    word = ring.algebra.traced[atom]
    for letter in word:
        knowledge.add_letter_facts(ring.atoms[letter >> 1])
    if len(knowledge.traces) < MOST_TRACES:
        knowledge.traces[atom] = -1
    closed = [each for each in rotations(word) if ring.algebra.size(each[0], 0) is ONE]
    if closed and len(knowledge.rewriter.closed_words) < MOST_CLOSED:
        knowledge.rewriter.add_closed_word(closed[0])
    for each in closed or rotations(word):
        if square := definiteness.word_square(knowledge, each, ring.algebra.size(each[0], 0)):
            definiteness.watch(knowledge, square)
            break
    _rewrite(knowledge, atom)
    knowledge.context.structured.add_trace_facts(ring.atoms[atom], word)


def _starts(knowledge: MatrixFacts, word: Word) -> list[Word]:
    """All rotations. But exponentials and powers give many rules that only reorder a word, so
    among them a long uᵀ·w·v is cut only between v and uᵀ, if no rule mentions those."""
    if len(word) > LONG_WORD:
        # Each short stretch is whole in one of the two, and what is left is rewritten in its turn.
        return [word, word[len(word) // 2 :] + word[: len(word) // 2]]
    cycles, rewriter = rotations(word), knowledge.rewriter
    closed = [each for each in cycles if rewriter.ring.algebra.size(each[0], 0) is ONE]
    reorders = any(map(knowledge.context.structured.met, ("expm", "whole_power")))
    if len(word) <= MOST_CUT_EVERYWHERE or not closed or not reorders:
        return cycles
    ends = {each[0] >> 1 for each in closed}
    ruled = {letter >> 1 for each in (*rewriter.rules, *rewriter.replaced) for letter in each}
    return cycles if ends & ruled else closed


def _rewritings(knowledge: MatrixFacts, word: Word) -> Iterator[tuple[Term, Expansion, list[Use]]]:
    for rotated in _starts(knowledge, word):
        rest, uses = knowledge.rewriter.reduce({((), rotated): fmpq(1)}, whole_words=True)
        if any(use.equation.shape for use in uses):
            yield knowledge.context.ring.algebra.size(rotated[0], 0), rest, uses


def _rewrite(knowledge: MatrixFacts, atom: int) -> None:
    context, ring = knowledge.context, knowledge.context.ring
    if atom not in knowledge.traces:
        return
    knowledge.traces[atom] = knowledge.rewriter.version
    for size, rest, uses in _rewritings(knowledge, ring.algebra.traced[atom]):
        formula = equal(ring.atoms[atom], trace(matrix_term(ring, rest, (size, size))))
        if ring.of(formula) and knowledge.once("trace", ring.of(formula)):
            step = combine(formula, *summands(ring, uses, (size, size), -1))
            context.define(step, ring.atoms[atom])


def refresh(knowledge: MatrixFacts) -> None:
    for atom, version in list(knowledge.traces.items()):
        if version != knowledge.rewriter.version and not knowledge.context.absurdity:
            _rewrite(knowledge, atom)


class TraceForms:
    """A quick normal form for traces, without proofs, that only ever moves to smaller words."""

    def __init__(self, knowledge: MatrixFacts) -> None:
        self.knowledge, self.ring = knowledge, knowledge.context.ring
        self._forms: dict[int, Polynomial] = {}

    def of(self, polynomial: Polynomial) -> Polynomial:
        pairs: list[tuple[Monomial, Any]] = []
        for monomial, value in polynomial.terms.items():
            result = Polynomial.of(times=value)
            for atom in monomial:
                result = result * self._atom(atom)
            pairs += result.terms.items()
        return Polynomial(pairs)

    def _size(self, atom: int) -> tuple[int, Word]:
        word = self.ring.algebra.traced.get(atom, ())
        return len(word), word

    def _atom(self, atom: int) -> Polynomial:
        if atom not in self._forms:
            self._forms[atom] = Polynomial.of(atom)
            own = self._size(atom)
            for size, rest, _ in _rewritings(self.knowledge, own[1]):
                value = self.ring.of(trace(matrix_term(self.ring, rest, (size, size))))
                if all(self._size(other) < own for other in value.degrees):
                    self._forms[atom] = self.of(value)
                    break
        return self._forms[atom]
