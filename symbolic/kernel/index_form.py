"""A second normal form, in which each matrix is a table of its entries.

Entries go down to the matrices that have no formula for them. Sums are split over their terms and
over factors that share no index, and a δ takes an index away. Keys then ignore the order of
summation, and the order of a mapping's derivatives.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any

from .errors import TooLarge
from .normal_form import CONSTANT, Algebra
from .scopes import abstract, delta, fresh, instantiate, last
from .terms import (
    BOUND,
    ONE,
    OVER_A_RANGE,
    SCOPES,
    ZERO,
    Term,
    entries_moved,
    fold,
    inputs_of,
    make,
    number,
    product,
    rebuild,
    replace,
    subterms,
    total,
    whole_number,
)

MOST_KEYS = 400_000
MOST_POWER = 64
WORK_PER_TERM = 200
Range = tuple[Term, Term]
Labels = tuple[int, ...]  # One for each bound variable, the innermost first.
_UNLABELLED = -1


def sides_of_delta(term: Term) -> tuple[Term, ...]:
    is_choice = term.operator == "if" and term.arguments[1:] == (ONE, ZERO)
    is_delta = is_choice and term.arguments[0].operator == "equal"
    sides = term.arguments[0].arguments if is_delta else ()
    return () if any(side.shape for side in sides) else sides


class IndexForm:
    """`sizes` are positive integers. Each of `ranges` is an index, with limits that it lies in."""

    def __init__(
        self,
        algebra: Algebra,
        sizes: Iterable[Term],
        ranges: Iterable[tuple[Term, Term, Term]] = (),
    ) -> None:
        self._algebra, self._sizes = algebra, set(sizes)
        self._ranges: dict[Term, list[Range]] = {}
        for each in ranges:
            self.admit(*each)
        self._flat: dict[Term, Term] = {}
        self._keys: dict[tuple[Term, Labels, int], int] = {}
        self._numbers: dict[Hashable, int] = {}

    def key(self, term: Term) -> int:
        """Closed terms of one shape with the same key are equal."""
        return self.key_of_flat(self.flat(term))

    def key_of_flat(self, term: Term) -> int:
        return self._key(term, (), 0)

    def is_zero(self, term: Term) -> bool:
        return self.key(term) == self.key(0 * term)

    def flat(self, root: Term) -> Term:
        """An equal term, in which each matrix is a table or stands under an `element`."""

        def children(term: Term) -> Sequence[Term]:
            if term.operator in ("always", "matrix_variable"):
                return ()
            return term.arguments[1:] if term.operator in SCOPES else term.arguments

        return fold(root, self._flatten, self._flat, children)

    def admit(self, index: Term, low: Term, high: Term) -> None:
        self._ranges.setdefault(index, []).append((low, high))

    def index(self, low: Term, high: Term) -> Term:
        """A new variable, which lies in this range."""
        self._ranges[variable := fresh()] = [(low, high)]
        return variable

    def index_below(self, size: Term) -> Term:
        return ZERO if size is ONE else self.index(ZERO, last(size))

    def lies_in(self, index: Term, low: Term, high: Term) -> bool:
        expand = self._algebra.expand
        if whole_number(index) is not None:
            return all(self._is_count(gap) for gap in (index - low, high - index))
        ends = expand(low), expand(high)
        return any((expand(a), expand(b)) == ends for a, b in self._ranges.get(index, ()))

    def _is_count(self, term: Term) -> bool:
        """Whether the term is plainly one of 0, 1, 2..., as 2n − 2 is for a size n."""
        terms = self._algebra.expand(term)
        atoms = {self._algebra.atoms[atom] for scalars, _ in terms for atom in scalars}
        fits = all(c.q == 1 and (c > 0 or monomial == CONSTANT) for monomial, c in terms.items())
        return fits and atoms <= self._sizes and sum(terms.values()) >= 0

    def _flatten(self, term: Term, parts: list[Term]) -> Term:
        operator, body = term.operator, term.arguments[0] if term.arguments else term
        if operator in SCOPES:
            self._walk(body)
        if term.shape:
            row, column = map(self.index_below, term.shape)
            return self._table(self._formula(term, parts, row, column), row, column, *term.shape)
        if operator in ("element", "entry"):
            return self.entry(*parts, *map(number, term.data or ()))
        if operator == "trace":
            index = self.index_below(body.rows)
            return self._summed(index, self.entry(parts[0], index, index))
        if operator in OVER_A_RANGE:
            index = self.index(*parts)
            inside = self.flat(instantiate(body, index))
            is_sum = operator == "series"
            return self._summed(index, inside) if is_sum else self._bind(operator, index, inside)
        if operator == "if" and any(map(sides_of_delta, self._walk(*parts[1:]))):
            # A δ in a branch, as in the slope of max(x, 0), must come out to meet its sum.
            return make("if", parts[0], ONE, ZERO) * (parts[1] - parts[2]) + parts[2]
        return term if operator == "always" else rebuild(term, parts)

    def _formula(self, matrix: Term, parts: list[Term], i: Term, j: Term) -> Term:
        """One entry of the matrix, from its flat arguments."""
        operator = matrix.operator
        if operator in ("zero", "identity"):
            return ZERO if operator == "zero" else delta(i, j)
        if operator == "table":
            return self.flat(instantiate(matrix.arguments[0], i, j))
        if operator == "series":
            index = self.index(*parts)
            body = self.flat(instantiate(matrix.arguments[0], index))
            return self._summed(index, self.entry(body, i, j))
        if operator == "add":
            return total(self.entry(part, i, j) for part in parts)
        if operator == "transpose":
            return self.entry(parts[0], j, i)
        if operator == "power" and 0 <= (count := parts[1].data) <= MOST_POWER:
            operator, parts = (
                "multiply",
                [self.flat(make("identity", matrix.rows))] + parts[:1] * int(count),
            )
        if operator != "multiply":
            leaf = matrix if operator == "matrix_variable" else rebuild(matrix, parts)
            return make("element", leaf, i, j)
        whole = reduce(self._times, [part for part in parts if part.shape])
        return product([*(part for part in parts if not part.shape), self.entry(whole, i, j)])

    def _times(self, left: Term, right: Term) -> Term:
        i, k, j = map(self.index_below, (left.rows, left.columns, right.columns))
        entry = self._summed(k, self.entry(left, i, k) * self.entry(right, k, j))
        return self._table(entry, i, j, left.rows, right.columns)

    def entry(self, table: Term, *place: Term) -> Term:
        """Outside the matrix its formula does not hold."""
        pairs = zip(place, (table.rows, table.columns), strict=True)
        inside = all(self.lies_in(index, ZERO, last(size)) for index, size in pairs)
        return instantiate(table.arguments[0], *place) if inside else make("element", table, *place)

    def monomials(self, scalar: Term) -> Iterator[tuple[Any, list[Term]]]:
        """Each term's coefficient and factors."""
        for (atoms, _), value in self._algebra.expand(scalar).items():
            factors = [self._algebra.atoms[atom] for atom in atoms]
            self._walk(*factors)
            gaps = [self._gap(factor) for factor in factors]
            if not any(gap and set(gap) == {CONSTANT} for gap in gaps):
                yield value, [x for x, gap in zip(factors, gaps, strict=True) if gap != {}]

    def _gap(self, factor: Term) -> Any:
        sides = sides_of_delta(factor)
        return self._algebra.expand(sides[0] - sides[1]) if sides else None

    def _table(self, entry: Term, row: Term, column: Term, rows: Term, columns: Term) -> Term:
        summands = []
        for value, factors in self.monomials(entry):
            for index in (column, row):
                if index is not ZERO and (other := next(self._equated(index, factors), None)):
                    moved = [replace(factor, {index: other}) for factor in factors]
                    factors = [delta(index, other), *moved]
            summands.append(product([number(value), *factors]))
        names = (fresh() if index is ZERO else index for index in (row, column))
        return make("table", abstract(self._collected(total(summands)), *names), rows, columns)

    def _collected(self, scalar: Term) -> Term:
        return total(product([number(value), *rest]) for value, rest in self.monomials(scalar))

    def _bind(self, operator: str, index: Term, body: Term) -> Term:
        return make(operator, abstract(body, index), *self._ranges[index][0])

    def _summed(self, index: Term, body: Term) -> Term:
        """The sum over the range of an index of ours, or the body itself if that is just 0."""
        if index is ZERO:
            return body
        return total(
            product([number(value), *self._sum_of_product([index], factors)])
            for value, factors in self.monomials(body)
        )

    def _sum_of_product(self, indices: list[Term], waiting: list[Term]) -> list[Term]:
        factors = []
        while waiting:  # Sums inside join this one, unless their limits move with it.
            factor = waiting.pop()
            joins = factor.operator == "series" and self._mentions(factor.arguments[:1], indices)
            if joins and not self._mentions(factor.arguments[1:], indices):
                indices = [*indices, self.index(*factor.arguments[1:])]
                inner = instantiate(factor.arguments[0], indices[-1])
                waiting += inner.arguments if inner.operator == "multiply" else [inner]
            else:
                factors.append(factor)
        for index in indices[:]:
            low, high = self._ranges[index][0]
            points = (
                [low] if self._algebra.expand(high - low) == {} else self._equated(index, factors)
            )
            if point := next((x for x in points if self.lies_in(x, low, high)), None):
                factors = [replace(factor, {index: point}) for factor in factors]
                indices.remove(index)
        factors = [factor for factor in factors if self._gap(factor) != {}]
        groups: list[tuple[list[Term], list[Term]]] = [([], [factor]) for factor in factors]
        for index in indices:
            joined = [group for group in groups if self._mentions(group[1], [index])]
            groups = [group for group in groups if group not in joined]
            own = [index, *(other for group in joined for other in group[0])]
            groups.append((own, [factor for group in joined for factor in group[1]]))
        return [self._block(*group) for group in groups]

    def _block(self, indices: list[Term], factors: list[Term]) -> Term:
        if not factors:
            low, high = self._ranges[indices[0]][0]
            if whole_number(low) is not None and self._is_count(high - low + 1):
                return high - low + 1
        return reduce(lambda body, x: self._bind("series", x, body), indices, product(factors))

    def _walk(self, *terms: Term) -> list[Term]:
        """Their subterms, at the price of rewriting them."""
        parts = subterms(*terms)
        self._algebra.spend(WORK_PER_TERM * len(parts))
        return parts

    def _mentions(self, terms: Sequence[Term], indices: Sequence[Term]) -> bool:
        return not set(indices).isdisjoint(self._walk(*terms))

    def _equated(self, index: Term, factors: Iterable[Term]) -> Iterator[Term]:
        """What the δs among the factors say that the index is."""
        for sides in map(sides_of_delta, factors):
            for one, other in (sides, sides[::-1]) if sides else ():
                if one is index and not self._mentions([other], [index]):
                    yield other

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _key(self, root: Term, labels: Labels, depth: int) -> int:
        """`depth` is the next label, so no label in `labels` is given twice."""
        labels, depth = (labels[: root.loose], depth) if root.loose else ((), 0)
        if (root, labels, depth) not in self._keys:
            if len(self._keys) > MOST_KEYS:
                raise TooLarge("there are too many sums to compare")
            if not root.loose:  # Leaves first, so that only binders nest the calls.
                fold(root, lambda x, _: x is root or self._key(x, (), 0), children=self._unkeyed)
            self._keys[root, labels, depth] = self._new_key(root, labels, depth)
        return self._keys[root, labels, depth]

    def _unkeyed(self, term: Term) -> list[Term]:
        return [x for x in term.arguments if not x.loose and (x, (), 0) not in self._keys]

    def _new_key(self, term: Term, labels: Labels, depth: int) -> int:
        if term.sort != "s":
            return self._atom_key(term, labels, depth)
        sums: dict[tuple[int, ...], Any] = {}
        for value, factors in self.monomials(term):
            atoms = tuple(sorted(self._atom_key(factor, labels, depth) for factor in factors))
            sums[atoms] = sums.get(atoms, 0) + value
        return self._number(frozenset((atoms, c.p, c.q) for atoms, c in sums.items() if c))

    def _atom_key(self, term: Term, labels: Labels, depth: int) -> int:
        def key(part: Term, more: int = 0) -> int:
            return self._key(part, (*range(depth + more - 1, depth - 1, -1), *labels), depth + more)

        operator, arguments = term.operator, term.arguments
        if operator in BOUND:
            return self._number((operator, labels[term.data], term.shape))
        if operator == "series" and not term.shape and not _has_moving_limits(term):
            return self._block_key(term, labels, depth if term.loose else 0)
        if operator == "mapping":
            moved = sorted((slot, key(i), key(j)) for slot, i, j in entries_moved(term))
            inputs = tuple((key(each), each.shape) for each in inputs_of(term))
            return self._number((operator, term.data[0], term.shape, inputs, tuple(moved)))
        depth = depth if term.loose else 0
        deeper = SCOPES.get(operator) or [0] * len(arguments)
        parts = [(key(x, more), x.shape) for x, more in zip(arguments, deeper, strict=True)]
        ordered = tuple(sorted(parts, key=lambda x: x[0]) if operator == "equal" else parts)
        operator = "pseudoinverse" if operator == "inverse" else operator
        # A binder's key says which labels are its own.
        return self._number((operator, depth if operator in SCOPES else term.data, ordered))

    def _block_key(self, body: Term, outer: Labels, depth: int) -> int:
        """Nested sums, under the labelling of their indices that gives the least key."""
        ranges: list[tuple[int, ...]] = []
        while body.operator == "series" and not _has_moving_limits(body):
            ranges.insert(0, tuple(self._key(end, (), 0) for end in body.arguments[1:]))
            body = body.arguments[0]

        def key(labels: Labels) -> int:
            inside = self._key(body, labels + outer, depth + len(ranges))
            return self._number((inside, tuple(sorted(zip(labels, ranges, strict=True)))))

        def least(labels: Labels, label: int) -> int:
            # Any labelling is sound. Trying all of the rarest kind of index makes it canonical.
            kinds: dict[int, list[Labels]] = {}
            for place in (place for place, old in enumerate(labels) if old == _UNLABELLED):
                trial = (*labels[:place], label, *labels[place + 1 :])
                kinds.setdefault(key(trial), []).append(trial)
            if not kinds:
                return key(labels)
            rarest = min(kinds, key=lambda kind: (len(kinds[kind]), kind))
            return min(least(trial, label + 1) for trial in kinds[rarest])

        return least((_UNLABELLED,) * len(ranges), depth)


def _has_moving_limits(series: Term) -> bool:
    return any(end.loose for end in series.arguments[1:])
