"""A formula at literal sizes and limits, as one about finitely many numbers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from ....kernel.errors import Rejected, TooLarge
from ....kernel.logic import negate
from ....kernel.terms import (
    BOUND,
    FUNCTIONS,
    ONE,
    OVER_A_RANGE,
    TRUE,
    VARIABLES,
    ZERO,
    Term,
    any_of,
    entries_moved,
    make,
    number,
    subterms,
    variable,
    whole_number,
)
from ....verdicts.applications import inputs
from ...base.effort import Budget
from ...base.quantifiers import is_over_integers
from . import universals
from .families import Family, StandIn
from .folding import both, cells_of, folded, matrix_of, multiplied

MOST_UNROLLED = 64
MOST_CELLS = 400
Bound = tuple[Term, ...]  # The values of the bound variables, the innermost first.


class Unrolling:
    """Matrices become their entries, ranges their terms, and functions their stand-ins.

    The variable of a "for all" stays free, as one of the `arbitrary`. That of a denied one is an
    unknown like any other, and is kept among the `exceptions`.
    """

    def __init__(
        self,
        counts: Mapping[Term, Term],
        family: Callable[[str], Family],
        moving: Mapping[str, set[int]],
        budget: Budget,
    ) -> None:
        self.values = dict(counts)
        self.stand_ins: dict[str, StandIn] = {}
        self.arbitrary: dict[Term, bool] = {}  # Whether each is the first entry of its variable.
        self.exceptions: list[Term] = []
        self._family, self._moving, self._budget = family, moving, budget
        self._known: dict[tuple[Term, Bound], Term] = {}
        self._names = 0

    def of(self, term: Term, bound: Bound = ()) -> Term:
        key = term, bound[: term.loose]
        if key not in self._known:
            self._budget.spend(2 if term.shape else 1)
            self._known[key] = self._visit(*key)
        return self._known[key]

    def _visit(self, term: Term, bound: Bound) -> Term:
        operator = term.operator
        if operator in BOUND:
            return bound[int(term.data)]
        if operator in VARIABLES:
            if term not in self.values:
                self.values[term] = self._unknown(term) if term.shape else term
            return self.values[term]
        if operator in FUNCTIONS:
            return self._applied(term, bound)
        if operator in OVER_A_RANGE:
            return self._over_a_range(term, bound)
        if operator == "table":
            rows, columns = (map(number, range(size)) for size in self._size(term))
            along, body = list(columns), term.arguments[0]
            return matrix_of([self.of(body, (j, i, *bound)) for j in along] for i in rows)
        if operator == "always":
            return self._for_all(term, bound)
        if operator == "not" and term.arguments[0].operator in ("always", "each"):
            return self._denied(term.arguments[0], bound)
        return folded(term, [self.of(part, bound) for part in term.arguments])

    def _size(self, term: Term) -> tuple[int, int]:
        rows, columns = (int(self.of(size).data) for size in (term.rows, term.columns))
        if rows * columns > MOST_CELLS:
            raise TooLarge("a matrix is too large to write out")
        return rows, columns

    def _unknown(self, like: Term) -> Term:
        self._names += 1
        if not like.shape:
            return variable(f"#value{self._names}")
        rows, columns = map(range, self._size(like))
        return matrix_of([variable(f"#value{self._names}.{i}.{j}") for j in columns] for i in rows)

    def _whole(self, term: Term, bound: Bound) -> int:
        if (count := whole_number(self.of(term, bound))) is None:
            raise Rejected("a limit or an index has no whole value")
        return count

    def _indices(self, binder: Term, bound: Bound) -> list[Bound]:
        low, high = (self._whole(end, bound) for end in binder.arguments[1:])
        if high - low > MOST_UNROLLED:
            raise TooLarge("a range is too long to write out")
        return [(number(index), *bound) for index in range(low, high + 1)]

    def _over_a_range(self, binder: Term, bound: Bound) -> Term:
        parts = [self.of(binder.arguments[0], inner) for inner in self._indices(binder, bound)]
        if binder.operator != "series":
            return both(parts) if binder.operator == "each" else multiplied(parts)
        zero = self.of(make("zero", *binder.shape)) if binder.shape else ZERO
        return folded(zero + zero, [zero, *parts])

    def stand_in(self, application: Term, values: Sequence[Term] | None = None) -> StandIn:
        name = application.data[0]
        if name not in self.stand_ins:
            values = values or [
                self.of(make("zero", *each.shape)) if each.shape else ZERO
                for each in inputs(application)
            ]
            shape = self._size(application) if application.shape else None
            moving = self._moving.get(name, ())
            self.stand_ins[name] = StandIn(application, values, shape, self._family(name), moving)
        return self.stand_ins[name]

    def _applied(self, term: Term, bound: Bound) -> Term:
        values = [self.of(each, bound) for each in inputs(term)]
        if term.operator == "apply":
            moved = [(place, 0) for place, order in enumerate(term.data[1]) for _ in range(order)]
        else:
            widths = [each.data[1] if each.shape else 1 for each in values]
            moved = [
                (place, self._whole(row, bound) * widths[place] + self._whole(column, bound))
                for place, row, column in entries_moved(term)
            ]
        return self.stand_in(term, values).at(values, moved)

    def _denied(self, binder: Term, bound: Bound) -> Term:
        failure = negate(binder.arguments[0])
        if binder.operator == "each":
            return any_of(self.of(failure, inner) for inner in self._indices(binder, bound))
        if any(term in self.arbitrary for term in subterms(*bound)):
            raise Rejected("an exception would depend on the variable of a 'for all'")
        self.exceptions.append(self._unknown(universals.bound_variable(binder)))
        inner = (self.exceptions[-1], *bound)
        return both([self.of(binder.arguments[1], inner), self.of(failure, inner)])

    def _for_all(self, binder: Term, bound: Bound) -> Term:
        like = universals.bound_variable(binder)
        value = self._unknown(like)
        cells = cells_of(value)
        self.arbitrary |= {cell: cell is cells[0] for cell in cells}
        if is_over_integers(binder):
            value = make("floor", value)
        inner = (value, *bound)
        inside = self.of(binder.arguments[1], inner)
        if below := universals.below_chords(binder):
            function = self.of(below, (ONE, value, *inner))
            if all(each.operator not in ("if", "floor") for each in subterms(function)):
                return self._within(inside, universals.bends_up(function, cells), cells)
        body = self.of(binder.arguments[0], inner)
        if inside is not TRUE:
            return self._within(inside, body, cells)
        flat = []
        if body.operator == "greater_equal":
            for point in self._points_in(binder, like):
                flat += universals.flat_where_tight(body, cells, cells_of(point), self._budget)
        return both([body, *flat])

    def _within(self, inside: Term, body: Term, cells: Sequence[Term]) -> Term:
        """An equation that holds on a region is asked to hold everywhere, which is easier."""
        if set(cells).isdisjoint(subterms(body)) or _is_equations(body):
            return body
        return any_of([negate(inside), body])

    def _points_in(self, binder: Term, like: Term) -> list[Term]:
        """The values that a "for all" names, and which its variable can take."""
        terms = subterms(binder.arguments[0])
        named = [each for term in terms if term.operator in FUNCTIONS for each in inputs(term)]
        named += [term for term in terms if term.operator in VARIABLES]
        return [self.of(x) for x in dict.fromkeys(named) if not x.loose and x.shape == like.shape]


def _is_equations(formula: Term) -> bool:
    if formula.operator == "and":
        return all(map(_is_equations, formula.arguments))
    return formula.operator == "equal"
