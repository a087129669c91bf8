"""What a context knows about the operators of this folder, and where their facts come from."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.normal_form import Word
from ...kernel.terms import Term
from ..base.steps import Step
from ..indices.links import Links
from ..matrix.completion import Rewriter
from . import blocks, diagonals, functions, identities, kronecker, norms, ranges, sums, tables
from .arguments import link_elements, link_to_others

if TYPE_CHECKING:
    from ..context import Context

# Each primitive that is a letter, or a scalar made of matrices.
FACTS: dict[str, Callable[[Context, Term], object]] = {
    **{"band": blocks.add_facts, "kronecker": kronecker.add_facts, "vec": kronecker.add_facts},
    **dict.fromkeys(("matrix_root", "whole_power", "expm"), functions.add_facts),
    **{"table": tables.add_facts, "element": tables.add_element_facts, "series": sums.add_facts},
    **{"spectral_norm": norms.add_facts, "mapping": link_to_others},
}


class StructuredFacts:
    """`letters` has what was met, by operator. `indices` are those that are open on this branch."""

    def __init__(self, context: Context, links: Links) -> None:
        self.context, self.links = context, links
        self.letters: dict[str, tuple[Term, ...]] = {}
        self.universals: list[Step] = []
        self.indices: list[tuple[Term, Term, Term, Step]] = []
        self.unopened: list[Term] = []  # Sums that wait until the known facts have been taken in.
        self.instances = identities.Instances()
        self.stated: tuple[Term, ...] = ()  # The goal and the plain hypotheses, as they were typed.
        self.depth = 0  # How many indices were opened only to learn about an atom or a table.

    def copy(self, context: Context) -> StructuredFacts:
        other = copy.copy(self)
        other.context, other.letters = context, self.letters.copy()
        other.universals, other.indices = self.universals[:], self.indices[:]
        other.unopened = self.unopened[:]
        other.instances = self.instances.copy()
        return other

    def met(self, operator: str) -> tuple[Term, ...]:
        return self.letters.get(operator, ())

    def add_facts(self, term: Term) -> None:
        self.meet(term)
        if term.operator in FACTS:
            self.letters[term.operator] = (*self.met(term.operator), term)
            FACTS[term.operator](self.context, term)

    def meet(self, term: Term) -> None:
        identities.meet(self.context, term)

    def add_universal(self, step: Step) -> None:
        identities.add_universal(self.context, step)
        ranges.add_universal(self.context, step)

    def add_trace_facts(self, term: Term, word: Word) -> None:
        kronecker.add_trace_facts(self.context, term, word)
        sums.add_trace_facts(self.context, term, word)

    def determinant_laws(self, matrix: Term) -> list[Step]:
        """Equations for the determinant of what the matrix rewrites to."""
        modules = (blocks, kronecker, functions) if self.letters else ()
        return [law for module in modules for law in module.determinant_laws(self.context, matrix)]

    def invert(self, matrix: Term) -> None:
        """Give the pseudo-inverse its closed form, if the matrix's structure has one."""
        knowledge = self.context.matrices
        if self.letters and knowledge.once("inverted", matrix):
            for module in (kronecker, functions, diagonals, blocks):
                module.invert(self.context, matrix)

    def open_sums(self) -> None:
        waiting, self.unopened = self.unopened, []
        for term in waiting:
            if not self.context.absurdity:
                sums.look_inside(self.context, term)

    def settle(self) -> None:
        if self.letters:
            for each in self.met("mapping"):
                link_to_others(self.context, each)
            link_elements(self.context)
            for module in (functions, kronecker, blocks, norms):
                module.refresh(self.context)
            for matrix in self.context.matrices.inverses[:]:
                if self.context.matrices.is_replaced(matrix):
                    kronecker.invert(self.context, matrix)


def law_of_letters(rewriter: Rewriter, part: Word) -> Step | None:
    """An equation for one letter, or for two in a row, that is never stored as a rule."""
    return kronecker.law(rewriter, part) or functions.law(rewriter, part)
