"""A sum of products of entries as a matrix word, by taking away one index at a time.

The indices are the vertices of a graph. A factor with two of them is an edge, and a factor with one
is a weight. An index on two edges goes by a matrix product, and its weights become a diagonal.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from ...kernel.index_form import sides_of_delta
from ...kernel.scopes import abstract, delta, last, table
from ...kernel.terms import ONE, ZERO, Term, make, product, replace
from ...kernel.theories.matrices import eye, trace
from ..base.values import cached_subterms

Edge = tuple[Term, list[Term]]  # The other index, and the factors.


def element(matrix: Term, row: Term, column: Term) -> Term:
    return trace(matrix) if matrix.shape == (ONE, ONE) else make("element", matrix, row, column)


def _transposed(matrix: Term) -> Term:
    return matrix.arguments[0] if matrix.operator == "transpose" else matrix.T


def mentioned(term: Term, indices: Sequence[Term]) -> list[Term]:
    return [index for index in indices if index is not ZERO and index in cached_subterms(term)]


class Network:
    """`lengths` has each index's size, and `letter` gives the one name of a new matrix.

    The index 0 stands for a size of 1.
    """

    def __init__(
        self, lengths: Mapping[Term, Term], letter: Callable[[Term], Term], free: Sequence[Term]
    ) -> None:
        self._lengths, self._letter, self._free = lengths, letter, free

    def word(self, factors: Sequence[Term], bound: Sequence[Term]) -> tuple[list[Term], Term]:
        """Scalars and a matrix, whose product has the sum over `bound` for its entry."""
        self._indices, left, rest = [*self._free, *bound], list(bound), list(factors)
        while choices := [(rank, k) for k in left if (rank := self._rank(k, rest)) is not None]:
            index = min(choices, key=lambda choice: choice[0])[1]
            own = [factor for factor in rest if index in self._on(factor)]
            rest = [*(factor for factor in rest if factor not in own), self._without(index, own)]
            left.remove(index)
        scalars = [factor for factor in rest if not self._on(factor)]
        rest = [factor for factor in rest if self._on(factor)]
        if left:
            rest = [reduce(self._summed, left, product(rest))]
        if not mentioned(product(rest), self._free):
            scalars, rest = [*scalars, *rest], []
        return scalars, self._result(rest, *self._free)

    def _summed(self, body: Term, index: Term) -> Term:
        return make("series", abstract(body, index), ZERO, last(self._lengths[index]))

    def _on(self, factor: Term) -> list[Term]:
        return mentioned(factor, self._indices)

    def _plain(self, factor: Term, row: Term, column: Term) -> Term | None:
        """The matrix, if the factor is just its entry at this place."""
        if factor.operator != "element" or self._on(matrix := factor.arguments[0]):
            return None
        shape = self._lengths[row], self._lengths[column]
        if factor.arguments[1:] == (row, column) and matrix.shape == shape:
            return matrix
        is_flipped = factor.arguments[1:] == (column, row) and matrix.shape == shape[::-1]
        return _transposed(matrix) if is_flipped else None

    def _table(self, factors: Sequence[Term], row: Term, column: Term) -> Term:
        if len(factors) == 1 and (matrix := self._plain(factors[0], row, column)):
            return matrix

        def entry(i: Term, j: Term) -> Term:
            places = {old: new for old, new in ((row, i), (column, j)) if old is not ZERO}
            return replace(product(factors), places)

        return self._letter(table(entry, self._lengths[row], self._lengths[column]))

    def _diagonal(self, weights: Sequence[Term], index: Term) -> list[Term]:
        def entry(i: Term, j: Term) -> Term:
            return delta(i, j) * replace(product(weights), {index: i})

        size = self._lengths[index]
        return [self._letter(table(entry, size, size))] if weights else []

    def _vector(self, weights: Sequence[Term], index: Term) -> Term:
        """A product such as Aᵀy stays in the word, where what is known of A still reaches it."""
        plain = [each for each in weights if self._plain(each, index, ZERO)]
        products = [each for each in plain if each.arguments[0].operator == "multiply"]
        if len(products) == 1 and len(weights) > 1:
            others = [each for each in weights if each is not products[0]]
            if len(others) == len(weights) - 1:
                return product([*self._diagonal(others, index), self._table(products, index, ZERO)])
        return self._table(weights, index, ZERO)

    def _edges(self, index: Term, factors: Sequence[Term]) -> list[Edge]:
        """Each plain factor is an edge of its own, unless that makes more than two."""
        edges: list[Edge] = []
        for merges_all in (False, True):
            grouped: dict[tuple[Term, int], list[Term]] = {}
            for place, factor in enumerate(factors):
                for other in (each for each in self._on(factor) if each is not index):
                    alone = not merges_all and self._plain(factor, index, other)
                    grouped.setdefault((other, place if alone else -1), []).append(factor)
            edges = [(other, group) for (other, _), group in grouped.items()]
            if len(edges) <= 2:
                break
        return edges

    def _rank(self, index: Term, factors: Sequence[Term]) -> tuple[int, int] | None:
        """The lowest goes first: one with the fewest entrywise products, then an inner one."""
        own = [factor for factor in factors if index in self._on(factor)]
        edges = self._edges(index, own)
        if len(edges) > 2 or any(len(self._on(factor)) > 2 for factor in own):
            return None
        return sum(len(group) - 1 for _, group in edges), -len(edges)

    def _without(self, index: Term, factors: Sequence[Term]) -> Term:
        weights = [factor for factor in factors if len(self._on(factor)) == 1]
        match self._edges(index, factors):
            case [(start, first), (end, second)]:
                left, right = self._table(first, start, index), self._table(second, index, end)
                return element(product([left, *self._diagonal(weights, index), right]), start, end)
            case [(start, first)]:
                word = self._table(first, start, index) * self._vector(weights, index)
                return element(word, start, ZERO)
        for place, weight in enumerate(weights):
            if square := self._plain(weight, index, index):
                others = self._diagonal(weights[:place] + weights[place + 1 :], index)
                return trace(product([*others, square]))
        plain = [[each] for each in weights if self._plain(each, index, ZERO)]
        others = [each for each in weights if [each] not in plain]
        groups = [*plain, others] if others else plain
        left_side, right_side = groups if len(groups) == 2 else ([], weights)
        return trace(_transposed(self._vector(left_side, index)) * self._vector(right_side, index))

    def _result(self, factors: Sequence[Term], row: Term, column: Term) -> Term:
        edges = [factor for factor in factors if len(self._on(factor)) == 2]
        left, right = ([x for x in factors if self._on(x) == [end]] for end in (row, column))
        is_square = self._lengths[row] is self._lengths[column]
        if is_square and any({*sides_of_delta(edge)} == {row, column} for edge in edges):
            rest = [x for x in factors if {*sides_of_delta(x)} != {row, column}]
            weights = [replace(factor, {column: row}) for factor in rest]
            return product(self._diagonal(weights, row), eye(self._lengths[row]))
        if edges:
            middle = self._table(edges, row, column)
            return product([*self._diagonal(left, row), middle, *self._diagonal(right, column)])
        upright = [] if row is ZERO else [self._vector(left, row)]
        lying = [] if column is ZERO else [_transposed(self._vector(right, column))]
        return product([*upright, *lying], eye(ONE))
