"""Which laws each part of a rule may have, from those of its operands. Nothing is proved here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from ...kernel.terms import Term, fold
from .in_words import in_words
from .indexed import Indexed
from .parts import entry, operands, place_in
from .plan import POINT, UNCHANGED, Kind, Motions
from .points import combination

_MOST_CHOICES = 400
_OF_SIMILAR_MATRICES = ("power", "whole_power", "expm", "matrix_root", "trace", "determinant")


class Reason(NamedTuple):
    """A law follows from these laws of these terms, by one of the methods of `laws`."""

    method: str
    using: tuple[tuple[Term, Kind], ...] = ()


Reasons = dict[Kind, Reason]


class Kinds:
    """`known` has the laws of the quantities. Any other variable is the same in both charts.

    Unless `may_know_ranks`, a pseudo-inverse follows only orthogonal motions.
    """

    def __init__(
        self, motions: Motions, known: Mapping[Term, Sequence[Kind]], may_know_ranks: bool = True
    ) -> None:
        self.motions, self._may_know_ranks = motions, may_know_ranks
        self._found = {x: dict.fromkeys(kinds, Reason("given")) for x, kinds in known.items()}

    def of(self, term: Term) -> Reasons:
        """For a closed core term."""
        return fold(term, self._visit, self._found, operands)

    def _visit(self, term: Term, below: list[Reasons]) -> Reasons:
        found: Reasons = {}
        if all(UNCHANGED in each for each in below):
            found[UNCHANGED] = Reason("same", tuple((x, UNCHANGED) for x in operands(term)))
        reasons = [*(self._of_table if term.operator == "table" else self._by_algebra)(term)]
        if (term.operator == "table" or not reasons) and (wording := in_words(term)):
            other = wording.of(wording.parts)
            reasons += [(kind, Reason("words", ((other, kind),))) for kind in self.of(other)]
        if not found and not reasons and (pair := combination(term, self.of, self.motions)):
            reasons = [(pair[0], Reason("points", tuple(pair[1].items())))]
        for kind, reason in reasons:
            sizes = zip(kind, term.shape or (), strict=False)
            if all(power in self.motions.powers(size) for power, size in sizes):
                found.setdefault(kind, reason)
        return found

    def _linear(self, term: Term) -> list[Kind]:
        return [kind for kind in self.of(term) if kind != POINT]

    def _by_algebra(self, term: Term) -> Iterator[tuple[Kind, Reason]]:
        arguments = () if term.operator in ("zero", "identity") else term.arguments
        if any(x.loose or x.sort == "f" or not self._linear(x) for x in arguments):
            return
        matrices = [x for x in arguments if x.shape]
        for kind, chosen in self._rule(term, [*map(self._linear, matrices)]):
            each = iter(chosen)
            using = tuple((x, next(each) if x.shape else UNCHANGED) for x in arguments)
            yield kind, Reason("algebra", using)

    def _rule(self, term: Term, options: list[list[Kind]]) -> Iterable[tuple[Kind, list[Kind]]]:
        """Each law of the term, with the laws of its matrices that give it."""
        operator, motions = term.operator, self.motions
        if operator in ("zero", "identity"):
            every = product(motions.powers(term.rows), motions.powers(term.columns))
            return [(x, []) for x in every if operator == "zero" or self._cancel(term.rows, *x)]
        if not options:
            return []
        if operator == "add":
            return [(x, [x] * len(options)) for x in options[0] if all(x in y for y in options)]
        if operator == "multiply":
            return self._chains([x for x in term.arguments if x.shape], options).items()
        matrix, kinds = term.arguments[0], options[0]
        if operator == "transpose":
            return [(x[::-1], [x]) for x in kinds]
        lacks_rank = operator == "pseudoinverse" and not self._may_know_ranks
        if lacks_rank or operator in ("matrix_root", "spectral_norm"):
            sizes = matrix.rows, matrix.columns
            kinds = [x for x in kinds if not any(map(motions.distorts, sizes, x))]
        if operator in ("inverse", "pseudoinverse"):
            return [(motions.kind(term, -x[1], -x[0]), [x]) for x in kinds]
        if operator in _OF_SIMILAR_MATRICES:
            kinds = [x for x in kinds if self._cancel(matrix.rows, *x)]
        elif operator != "spectral_norm":
            return []
        return [(motions.kind(term, *x), [x]) for x in kinds]

    def _cancel(self, size: Term, one: int, other: int) -> bool:
        return self.motions.power(size, -one) == other

    def _chains(self, factors: list[Term], options: list[list[Kind]]) -> dict[Kind, list[Kind]]:
        chains = {kind: [kind] for kind in options[0]}
        for factor, kinds in zip(factors[1:], options[1:], strict=True):
            chains = {
                (start, kind[1]): [*chain, kind]
                for (start, end), chain in chains.items()
                for kind in kinds
                if self._cancel(factor.rows, end, kind[0])
            }
        return chains

    def _of_table(self, term: Term) -> Iterator[tuple[Kind, Reason]]:
        place = place_in(term)
        sizes = dict(zip(place, (term.rows, term.columns), strict=True))
        body = Indexed(entry(term, *place), sizes, self.motions)
        for chosen in self.choices(body):
            for row, column in body.laws(chosen, place):
                yield (row, column), Reason("entries", tuple(chosen.items()))

    def choices(self, body: Indexed) -> Iterator[dict[Term, Kind]]:
        """Each way to take one law for each closed part."""
        ways = product(*map(self._linear, body.closed))
        return (dict(zip(body.closed, way, strict=True)) for way in islice(ways, _MOST_CHOICES))
