"""Trying sizes, limits and families of function, the simplest first."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from flint import fmpq

from ....kernel.errors import Rejected
from ....kernel.evaluation import evaluate
from ....kernel.meaning import Witness
from ....kernel.terms import (
    FALSE,
    FUNCTIONS,
    ONE,
    OVER_A_RANGE,
    VARIABLES,
    ZERO,
    Term,
    all_of,
    conjuncts,
    dimensions,
    fold,
    number,
    subterms,
)
from ....kernel.variables import functions
from ...base.effort import Budget, Exhausted
from ...base.values import seems_true
from .elimination import Elimination
from .families import CUBIC, FAMILIES, QUADRATIC, Family, NotAnIndex
from .folding import folded
from .universals import closed_where_possible, is_open
from .unrolling import Unrolling

# How late a count takes its first value that is allowed, its second, and so on.
_SIZE_COSTS, _COUNT_COSTS = (0, 2, 6, 10), (0, 1, 2, 3, 5, 7, 8, 9, 10, 11, 12, 13)
_COUNTS = (*range(4), -1, *range(4, 65), *range(-2, -9, -1))
_FIRST_STEPS, _MOST_STEPS = 10, 160
_COST_OF_RETURNING = 2
_WORK_OF_A_VISIT = 30_000
_MOST_INSTANCES = 12


class Point(NamedTuple):
    """A witness, and the values at which it may break a "for all" that is denied.

    Unless `is_sure`, a "for all" among the hypotheses was only tried at some values.
    """

    witness: Witness
    exceptions: tuple[Term, ...]
    is_sure: bool


class _Layout(NamedTuple):
    """For each count and for the family, which of its options is taken."""

    cost: int
    ranks: tuple[int, ...]
    steps: int = _FIRST_STEPS


class _Problem(NamedTuple):
    unrolling: Unrolling
    required: list[Term]
    target: list[Term]


class Search:
    """Goes on where it left off. It keeps the instances of `required` that it meets on the way.

    One that is not sure counts only if it `confirms`.
    """

    def __init__(
        self,
        required: Sequence[Term],
        target: Term,
        budget: Budget,
        confirms: Callable[[Point], bool],
    ) -> None:
        self._confirms = confirms
        self.instances: list[Point] = []
        self._required, self._target, self._budget = all_of(required), target, budget
        terms = subterms(self._required, target)
        self._variables = [term for term in terms if term.operator in VARIABLES]
        self._functions = functions(self._required, target)
        self._bound_over = _under_for_all(terms)
        self._families = FAMILIES if self._bound_over else (QUADRATIC, CUBIC)
        self._moving: dict[str, set[int]] = {}
        sizes = dimensions(self._required, target)
        self._counts = list(dict.fromkeys([*sizes, *_counts(terms, self._required)]))
        self._limits = [part for part in conjuncts(self._required) if self._is_of_counts(part)]
        self._options = [self._allowed(each, each in sizes) for each in self._counts]
        self._costs = [
            *(
                (_SIZE_COSTS if each in sizes else _COUNT_COSTS)[: len(options)]
                for each, options in zip(self._counts, self._options, strict=True)
            ),
            tuple(family.cost for family in self._families),
        ]
        first = _Layout(0, (0,) * len(self._costs))
        self._waiting, self._queued = [first] if all(self._costs) else [], {first.ranks}
        self._problems: dict[tuple[int, ...], _Problem | None] = {}
        self._random = Random(0)

    def _is_of_counts(self, formula: Term) -> bool:
        named = (x for x in subterms(formula) if x.operator in (*VARIABLES, *FUNCTIONS, "always"))
        return all(each in self._counts for each in named)

    def _allowed(self, count: Term, is_size: bool) -> list[int]:
        own = [x for x in self._limits if set(subterms(x)) & set(self._counts) == {count}]
        values = (
            value
            for value in _COUNTS
            if (value > 0 or not is_size)
            and all(evaluate(limit, {count: fmpq(value)}) is not False for limit in own)
        )
        first = list(islice(values, len(_COUNT_COSTS)))
        # A measure with no atoms is a poor example.
        is_empty = count.data.startswith("N[") and first[0] == 0
        return [*first[1:3], 0, *first[3:]] if is_empty else first

    def points(self) -> Iterator[Point]:
        """Points that seem to meet the target too. No visit is cut short by the budget."""
        while self._waiting and self._budget.units > 0:
            layout, own = self._next_layout(), Budget(_WORK_OF_A_VISIT)
            try:
                found = self._visit(layout, own)
            except (Exhausted, Rejected):
                found = []
            self._budget.units -= 5 + _WORK_OF_A_VISIT - own.units
            yield from found

    def _next_layout(self) -> _Layout:
        layout = heapq.heappop(self._waiting)
        for place, rank in enumerate(layout.ranks):
            ranks = (*layout.ranks[:place], rank + 1, *layout.ranks[place + 1 :])
            if rank + 1 < len(self._costs[place]) and ranks not in self._queued:
                self._queued.add(ranks)
                cost = sum(costs[each] for costs, each in zip(self._costs, ranks, strict=True))
                heapq.heappush(self._waiting, _Layout(cost, ranks))
        return layout

    def _visit(self, layout: _Layout, budget: Budget) -> list[Point]:
        from .climbing import Climb  # NumPy is slow to load, and most statements do without it.

        if layout.ranks not in self._problems:
            self._problems[layout.ranks] = self._problem(layout.ranks, budget)
        if not (problem := self._problems[layout.ranks]):
            return []
        unrolling, required, target = problem
        if FALSE in target and len(self.instances) >= 2:
            return []
        closed = [x for x in (*required, *target) if not is_open(x, unrolling.arbitrary)]
        solved = Elimination(closed, self._random, budget)
        centres = [each.centre for each in unrolling.stand_ins.values() if each.centre is not ZERO]
        climb = Climb(
            [solved.resolved(formula) for formula in required],
            [solved.resolved(formula) for formula in target],
            unrolling.arbitrary,
            solved.resolved(centres[0] if centres else ZERO),
            self._random.getrandbits(32),
            budget,
        )
        if climb.unknowns and layout.steps < _MOST_STEPS:
            again = _Layout(layout.cost + _COST_OF_RETURNING, layout.ranks, 2 * layout.steps)
            heapq.heappush(self._waiting, again)
        with budget.share(0.7):
            climb.run(layout.steps)
        if len(self.instances) < (_MOST_INSTANCES if layout.steps == _FIRST_STEPS else 1):
            points = (self._point(problem, solved, x, [], budget) for x in climb.instances()[:3])
            for point in islice(filter(None, points), 1):
                if point.is_sure or (not self.instances and self._confirms(point)):
                    self.instances.append(point)
        if not target and self.instances:
            return self.instances[-1:]
        hits = (self._point(problem, solved, x, target, budget) for x in climb.simplest_hits())
        return list(islice(filter(None, hits), 2))

    def _problem(self, ranks: tuple[int, ...], budget: Budget) -> _Problem | None:
        values = [fmpq(options[rank]) for options, rank in zip(self._options, ranks, strict=False)]
        counts = dict(zip(self._counts, values, strict=True))
        if any(evaluate(limit, dict(counts)) is False for limit in self._limits):
            return None
        chosen = self._families[ranks[-1]]

        def family(name: str) -> Family:
            return chosen if name in self._bound_over or not self._bound_over else QUADRATIC

        while True:
            literal = {each: number(value) for each, value in counts.items()}
            unrolling = Unrolling(literal, family, self._moving, budget)
            try:
                formulas = [unrolling.of(self._required), unrolling.of(self._target)]
            except NotAnIndex as error:
                self._moving.setdefault(error.args[0], set()).add(error.args[1])
                continue
            needs = [need for each in unrolling.stand_ins.values() for need in each.needs]
            required, target = (
                closed_where_possible(formula, unrolling.arbitrary, budget) for formula in formulas
            )
            return None if FALSE in required else _Problem(unrolling, [*needs, *required], target)

    def _point(
        self,
        problem: _Problem,
        solved: Elimination,
        choices: dict[Term, Term],
        target: Sequence[Term],
        budget: Budget,
    ) -> Point | None:
        """The witness, if exact arithmetic agrees with the floats."""
        unrolling, known = problem.unrolling, dict(choices)
        kept = {cell for each in unrolling.stand_ins.values() for cell in each.cells.values()}
        kept.update(unrolling.arbitrary)

        def visit(term: Term, parts: list[Term]) -> Term:
            budget.spend(0.5)
            if term.operator != "variable":
                return folded(term, parts)
            return term if term in kept else ZERO if term.data[0] == "#" else ONE

        def value(term: Term) -> Term:
            return fold(solved.resolved(term), visit, known)

        is_sure = True
        for formula in map(value, (*problem.required, *target)):
            for part in closed_where_possible(formula, unrolling.arbitrary, budget):
                if is_open(part, unrolling.arbitrary):
                    is_sure = False
                elif not seems_true(part, {}):
                    return None
        witness: dict[Term | str, Term] = {x: value(unrolling.of(x)) for x in self._variables}
        for name, application in self._functions.items():
            witness[name] = unrolling.stand_in(application).body(value)
        return Point(witness, tuple(map(value, unrolling.exceptions)), is_sure)


def _under_for_all(terms: Sequence[Term]) -> set[str]:
    inside = subterms(*(term for term in terms if term.operator == "always"))
    return {term.data[0] for term in inside if term.operator in FUNCTIONS and term.loose}


def _counts(terms: Sequence[Term], required: Term) -> list[Term]:
    """The variables that are declared whole, or that stand in a limit, an index or an exponent."""
    counting = (*OVER_A_RANGE, "element", "whole_power")
    places = [each for term in terms if term.operator in counting for each in term.arguments[1:]]
    places += [part.arguments[0] for part in conjuncts(required) if part.operator == "integer"]
    return [term for term in subterms(*places) if term.operator == "variable"]
