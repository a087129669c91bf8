"""The sizes of I and 𝟏, which a paper leaves to the reader.

Each starts as an unknown. When a neighbour settles one, the formula is read again with it.
"""

from collections.abc import Sequence
from itertools import product

from ....kernel.errors import Rejected
from ....kernel.terms import ONE, Term, normal_size, replace, subterms, variable
from ...text import shapes
from ..source.atoms import Atom


class Resized(Exception):
    """A size has become known."""


class OpenSizes:
    def __init__(self, declared: Sequence[Term]) -> None:
        self._declared = declared
        self._sizes: dict[Atom, Term] = {}
        self._unknowns: dict[Term, Atom] = {}

    def of(self, atom: Atom) -> Term:
        if atom not in self._sizes:
            self._sizes[atom] = unknown = variable(f"?{len(self._sizes) + 1}")
            self._unknowns[unknown] = atom
        return self._sizes[atom]

    def _within(self, *terms: Term) -> list[Term]:
        return [x for x in subterms(*terms) if x in self._unknowns] if self._unknowns else []

    def _settle(self, values: dict[Term, Term]) -> None:
        self._sizes = {atom: replace(size, values) for atom, size in self._sizes.items()}
        raise Resized

    def fit(self, first: Term, second: Term) -> None:
        """Make two sizes equal, if there is just one way to."""
        unknowns = [] if first is second else self._within(first, second)
        for one, other in ((first, second), (second, first)):
            if one in unknowns and one not in subterms(other):
                self._settle({one: other})
        if 0 < len(unknowns) < 3:
            choices = product(self._declared, repeat=len(unknowns))
            fitting = [
                values
                for values in (dict(zip(unknowns, each, strict=True)) for each in choices)
                if normal_size(replace(first, values)) is normal_size(replace(second, values))
            ]
            if len(fitting) == 1:
                self._settle(fitting[0])

    def alike(self, terms: Sequence[Term]) -> list[Term]:
        """The terms of a sum, or the sides of a relation, in one shape."""
        matrices = [term for term in terms if term.shape]
        known = next((term for term in matrices if not self._within(*term.shape or ())), None)
        if known and (found := self._unknowns.keys() & {term.rows for term in matrices}):
            self._settle(dict.fromkeys(found, known.rows))  # All at once, to read again just once.
        for other in matrices[1:]:
            self.fit(matrices[0].rows, other.rows)
            self.fit(matrices[0].columns, other.columns)
        return shapes.alike(list(terms))

    def multiplied(self, factors: Sequence[Term]) -> Term:
        """From left to right. Where a row cannot follow, it starts a 1×1 product."""
        done: list[Term] = []
        shape, at = None, 0
        while at < len(factors):
            factor, at = factors[at], at + 1
            if shape and factor.shape and (ONE, ONE) not in (shape, factor.shape):
                ends = (x for x in range(at, len(factors)) if factors[x].shape)
                end = next((x for x in ends if factors[x].columns is ONE), None)
                if factor.rows is ONE is not shape[1] and end is not None:
                    factor, at = shapes.lowered(self.multiplied(factors[at - 1 : end + 1])), end + 1
                else:
                    self.fit(shape[1], factor.rows)
            if factor.shape and (not shape or shape == (ONE, ONE)):
                shape = factor.shape
            elif factor.shape and shape and factor.shape != (ONE, ONE):
                shape = shape[0], factor.columns
            done.append(factor)
        return shapes.multiplied(done)

    def as_a_block(self, term: Term) -> Term:
        """A multiple of I, left for its row and its column to size."""
        is_open = term.shape and term.rows is term.columns and term.rows in self._unknowns
        return replace(term, {term.rows: shapes.IDENTITY.rows}) if is_open else term

    def finish(self, terms: Sequence[Term], only: Term | None) -> None:
        """`only` is the one whole number that was declared, if there is just one."""
        if unknowns := self._within(*terms):
            if only:
                self._settle(dict.fromkeys(unknowns, only))
            name = self._unknowns[unknowns[0]].nucleus
            raise Rejected(f"the size of {name} cannot be told here. Write it as in {name}_n")
