"""Terms with indices, such as gradients, as matrix words with as few new letters as can be.

Nothing here is trusted: the rule `by_indices` checks that the result is the same term.
"""

import contextlib
import math
from collections.abc import Iterable, Sequence
from typing import Any

from ...kernel.errors import Rejected
from ...kernel.index_form import IndexForm
from ...kernel.meaning import meaning
from ...kernel.scopes import abstract, fresh, instantiate, last, table
from ...kernel.terms import (
    ONE,
    SCOPES,
    ZERO,
    Term,
    dimensions,
    entries_moved,
    inputs_of,
    make,
    normal_size,
    number,
    product,
    rebuild,
    total,
    whole_number,
    zero_like,
)
from ...notation.conventional import conventional
from ..base.effort import Budget
from ..base.polynomials import Ring
from ..base.values import cached_subterms, closed_subterms
from .networks import Network, element, mentioned


def has_indices(term: Term) -> bool:
    return any(x.operator in SCOPES or x.operator == "element" for x in cached_subterms(term))


def formula_of(term: Term) -> Term:
    """An equal term, wherever this one is defined, with its derivatives worked out."""
    core = meaning(term).value
    words = Words(Budget(math.inf), dimensions(core))
    return conventional(words.folded(words.form.flat(core)))


class Words:
    """Terms that are alike in index form get the very same letters and atoms.

    With `keeps_tables`, a term whose indices all stand inside tables is left as it is.
    """

    def __init__(self, budget: Budget, sizes: Iterable[Term], keeps_tables: bool = False) -> None:
        self._keeps_tables = keeps_tables
        self.sizes, self._ring = list(sizes), Ring(budget)
        self.form = IndexForm(self._ring.algebra, self.sizes)
        self.lengths = {ZERO: ONE}  # The size that each index runs over, if it is one.
        self._folded: dict[Term, Term] = {}
        self._named: dict[tuple[Any, ...], Any] = {}

    def tidy(self, term: Term) -> Term:
        """The body of a "for all" is left for when it is opened."""
        if term.operator in ("each", "always") or not has_indices(term):
            return term
        if self._keeps_tables and not any(
            x.operator in ("element", "series") for x in closed_subterms(term)
        ):
            return term
        if term.sort == "f":
            return rebuild(term, [self.tidy(argument) for argument in term.arguments])
        return self.folded(self.form.flat(term))

    def admit(self, index: Term, low: Term, high: Term) -> None:
        """From now on, take the index to lie in this range."""
        self.form.admit(index, low, high)
        if size := self.size_of(low, high):
            self.lengths[index] = size

    def size_of(self, low: Term, high: Term) -> Term | None:
        """n, for the range from 0 to n − 1."""
        count = self._ring.term(self._ring.of(high + 1))
        try:
            size = normal_size(count)
        except Rejected:
            return None
        is_size = {x for x in cached_subterms(size) if x.operator == "variable"} <= {*self.sizes}
        return size if is_size and not self._ring.of(low) else None

    def _index(self, low: Term, high: Term) -> Term:
        self.admit(index := fresh(), low, high)
        return index

    def folded(self, flat: Term) -> Term:
        if flat not in self._folded:
            self._ring.budget.spend(5)
            if flat.sort == "f":
                is_binder = flat.operator in SCOPES
                result = flat if is_binder else rebuild(flat, [*map(self.folded, flat.arguments)])
            else:
                result = self._sum(flat)
            self._folded[flat] = result
        return self._folded[flat]

    def _sum(self, flat: Term) -> Term:
        free = [ZERO if x is ONE else self._index(ZERO, last(x)) for x in flat.shape or ()]
        body = instantiate(flat.arguments[0], *free) if free else flat
        sums: dict[tuple[Term, ...], Any] = {}
        for value, factors in self.form.monomials(body):
            factors.sort(key=self.form.key_of_flat)
            scalars = [self._atom(factor) for factor in factors if not mentioned(factor, free)]
            moving = [factor for factor in factors if mentioned(factor, free)]
            key = (*scalars, *([self._word(moving, free)] if free else []))
            sums[key] = sums.get(key, 0) + value
        summands = (
            product([*([] if value == 1 else [number(value)]), *_with_powers(factors)])
            for factors, value in sums.items()
            if value
        )
        return total(summands, zero_like(flat))

    def _word(self, factors: list[Term], free: Sequence[Term]) -> Term:
        names = [fresh() if index is ZERO else index for index in free]
        shape = [self.lengths[index] for index in free]
        key = (
            "word",
            self.form.key_of_flat(make("table", abstract(product(factors), *names), *shape)),
        )
        if key not in self._named:
            scalars, matrix = self._network(factors, free)
            self._named[key] = product([*scalars, matrix])
        return self._named[key]  # type: ignore[no-any-return]

    def _letter(self, matrix: Term) -> Term:
        own, flipped = (("letter", self.form.key(each)) for each in (matrix, matrix.T))
        if own not in self._named:
            self._named[flipped], self._named[own] = matrix.T, matrix
        return self._named[own]  # type: ignore[no-any-return]

    def _atom(self, flat: Term) -> Term:
        key = "atom", self.form.key_of_flat(flat)
        if key not in self._named:
            self._named[key] = self._new_atom(flat)
        return self._named[key]  # type: ignore[no-any-return]

    def _new_atom(self, flat: Term) -> Term:
        if flat.operator == "series":
            free = [x for x in cached_subterms(flat) if x is not ZERO and x in self.lengths]
            if len(free) > 2 or _holds_fast(flat, free):
                free = []
            place = [*free, ZERO, ZERO][:2]
            scalars, matrix = self._network([flat], place)
            return product([*scalars, *([element(matrix, *place)] if free else [])])
        if flat.operator == "range_product":
            body, *ends = flat.arguments
            index = self._index(*ends)
            factor = abstract(self.folded(instantiate(body, index)), index)
            return rebuild(flat, [factor, *map(self.folded, ends)])
        if flat.operator != "element":
            atom = rebuild(flat, [self.folded(argument) for argument in flat.arguments])
            # The kernel multiplies x⁰ out, and not x^(t − t), so the second must stay as it is.
            exponents = [x.arguments[1].operator for x in (flat, atom) if x.operator == "power"]
            return flat if exponents[1:] == ["number"] != exponents[:1] else atom
        leaf, row, column = flat.arguments
        if leaf.operator == "table":  # Its indices may be out of range.
            return make("element", *map(self.folded, flat.arguments))
        if leaf.operator != "matrix_variable":
            leaf = rebuild(
                leaf, [self.folded(x) if x.shape or has_indices(x) else x for x in leaf.arguments]
            )
        if leaf.operator == "mapping" and (slopes := self._derivatives(leaf, row, column)):
            return slopes
        if leaf.shape != (ONE, ONE) and row.operator == column.operator == "number":
            with contextlib.suppress(Rejected):  # A matrix of symbolic size need not have it.
                return make("entry", leaf, data=(whole_number(row), whole_number(column)))
        return element(leaf, row, column)

    def _derivatives(self, mapping: Term, row: Term, column: Term) -> Term | None:
        """A partial derivative as an entry of a gradient, a Jacobian or a Hessian."""
        inputs, moved = inputs_of(mapping), entries_moved(mapping)
        places = [row, column, *(index for _, *place in moved for index in place)]
        shapes = [mapping.shape, *(inputs[slot].shape for slot, _, _ in moved)]
        sizes = [size for shape in shapes for size in shape or (ONE, ONE)]
        running = [place for place, size in enumerate(sizes) if size is not ONE]
        fits = all(self.lengths.get(x) is size for x, size in zip(places, sizes, strict=True))
        if not fits or len(running) > 2 or max(running, default=0) < 2:
            return None

        def entry(*indices: Term) -> Term:
            at = dict(zip(running, indices, strict=False))
            i, j, *rest = (at.get(place, ZERO) for place in range(len(places)))
            return element(rebuild(mapping, [*mapping.arguments[:2], *inputs, *rest]), i, j)

        rows, columns = [*(sizes[place] for place in running), ONE][:2]
        i, j = [*(places[place] for place in running), ZERO][:2]
        return element(self._letter(table(entry, rows, columns)), i, j)

    def _network(self, waiting: list[Term], free: Sequence[Term]) -> tuple[list[Term], Term]:
        bound: list[Term] = []
        ranges: dict[Term, tuple[Term, ...]] = {}  # The sums that run over no size.
        factors, waiting = [], list(waiting)
        while waiting:
            factor = waiting.pop(0)
            limits = factor.arguments[1:]
            if factor.operator != "series" or _holds_fast(factor, [*free, *bound], [*ranges]):
                factors.append(self._atom(factor))
                continue
            index = self._index(*limits)
            if index in self.lengths:
                bound.append(index)
            else:
                ranges[index] = tuple(map(self.folded, limits))
            inner = instantiate(factor.arguments[0], index)
            parts = inner.arguments if inner.operator == "multiply" else [inner]
            waiting += sorted(parts, key=self.form.key_of_flat)
        for index in reversed(ranges):
            factors, bound = self._summed(index, ranges[index], factors, bound, free)
        return Network(self.lengths, self._letter, free).word(factors, bound)

    def _summed(
        self,
        index: Term,
        limits: Sequence[Term],
        factors: list[Term],
        bound: list[Term],
        free: Sequence[Term],
    ) -> tuple[list[Term], list[Term]]:
        """The factors that move with the index become one entry of a sum of matrices."""
        own = [factor for factor in factors if mentioned(factor, [index])]
        others = [factor for factor in factors if factor not in own]
        shared = mentioned(product(own), [*free, *mentioned(product(others), bound)])
        if len(shared) > 2:
            own, others, shared = factors, [], mentioned(product(factors), free)
        inside = [each for each in mentioned(product(own), bound) if each not in shared]
        place = [*shared, ZERO, ZERO][:2]
        scalars, matrix = Network(self.lengths, self._letter, place).word(own, inside)
        whole = make(
            "series", abstract(product([*scalars, matrix] if shared else scalars), index), *limits
        )
        summed = element(self._letter(whole), *place) if shared else whole
        return [*others, summed], [each for each in bound if each not in inside]


def _with_powers(factors: Sequence[Term]) -> list[Term]:
    counts = {factor: factors.count(factor) for factor in factors}
    return [factor if count == 1 else factor**count for factor, count in counts.items()]


def _holds_fast(series: Term, indices: Sequence[Term], others: Sequence[Term] = ()) -> bool:
    """Whether an index stands in a limit, or inside a matrix, where no product can take it away.

    The `others` run over no size, so only the limits matter for them.
    """
    matrices = [x for x in cached_subterms(series) if x.shape and x.operator != "mapping"]
    in_a_limit = any(mentioned(each, [*indices, *others]) for each in series.arguments[1:])
    return in_a_limit or any(mentioned(each, indices) for each in matrices)
