"""The order in which to try sizes, limits and families: the simplest and most promising first."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from flint import fmpq

from ....kernel.evaluation import evaluate
from ....kernel.terms import (
    FUNCTIONS,
    ONE,
    OVER_A_RANGE,
    VARIABLES,
    Term,
    conjuncts,
    dimensions,
    number,
    subterms,
)
from .families import Family

_VALUES = (*range(4), -1, *range(4, 65), *range(-2, -9, -1))
_PLACES = (0, 1, 2, 3, 4, 5, 7, 11, 19)  # Among the values that are allowed, those that are tried.
_SIZE_COSTS = (0, 2, 6, 10)
_COST_OF_RETURNING, _COST_OF_A_MISS = 3, 4
_TURN_OF_MATRICES = 2
FIRST_STEPS, _MOST_STEPS = 12, 100
NO_CLUE = 0.5  # A miss that is neither near nor far.


class Layout(NamedTuple):
    """For each count, and last for the family, which of its options is taken."""

    turn: float
    ranks: tuple[int, ...]
    steps: int = FIRST_STEPS


class Layouts:
    """A count is a size, a limit, an index, or another variable that must be whole."""

    def __init__(self, required: Term, others: Sequence[Term], families: Sequence[Family]) -> None:
        sizes = dimensions(required, *others)
        self._families = families
        self._counts = list(dict.fromkeys([*sizes, *_whole_variables(required, others)]))
        self._limits = [part for part in conjuncts(required) if self._is_of_counts(part)]
        self._options = [self._allowed(each, each in sizes) for each in self._counts]
        self._costs: list[Sequence[int]] = [
            _SIZE_COSTS[: len(options)] if each in sizes else range(len(options))
            for each, options in zip(self._counts, self._options, strict=True)
        ]
        self._costs.append([family.cost for family in families])
        self._waiting = [Layout(0, (0,) * len(self._costs))] if all(self._costs) else []
        # Most laws of numbers first fail for 2×2 matrices, which is many single steps away.
        shapes = [x.shape for x in subterms(required, *others) if x.shape and ONE not in x.shape]
        sides = set(subterms(*(size for shape in shapes for size in shape)))
        ranks = [
            int(x in sides and len(y) > 1) for x, y in zip(self._counts, self._options, strict=True)
        ]
        if self._waiting and sum(ranks) > 1:
            self._waiting.append(Layout(_TURN_OF_MATRICES, (*ranks, 0)))
        self._taken: set[tuple[tuple[int, ...], int]] = set()

    def _is_of_counts(self, formula: Term) -> bool:
        named = (x for x in subterms(formula) if x.operator in (*VARIABLES, *FUNCTIONS, "always"))
        return all(each in self._counts for each in named)

    def _allowed(self, count: Term, is_size: bool) -> list[int]:
        own = [x for x in self._limits if set(subterms(x)) & set(self._counts) == {count}]
        values = (
            value
            for value in _VALUES
            if (value > 0 or not is_size)
            and all(evaluate(limit, {count: fmpq(value)}) is not False for limit in own)
        )
        first = [x for place, x in enumerate(islice(values, _PLACES[-1] + 1)) if place in _PLACES]
        # A measure with no atoms is a poor example.
        is_empty = count.data.startswith("N[") and first[:1] == [0]
        return [*first[1:3], 0, *first[3:]] if is_empty else first

    def counts(self, layout: Layout) -> dict[Term, Term] | None:
        """None if they break a hypothesis."""
        values = [fmpq(x[rank]) for x, rank in zip(self._options, layout.ranks[:-1], strict=True)]
        counts = dict(zip(self._counts, values, strict=True))
        if any(evaluate(limit, dict(counts)) is False for limit in self._limits):
            return None
        return {each: number(value) for each, value in counts.items()}

    def family(self, layout: Layout) -> Family:
        return self._families[layout.ranks[-1]]

    def take(self) -> Layout | None:
        while self._waiting:
            layout = heapq.heappop(self._waiting)
            if layout[1:] not in self._taken:
                self._taken.add(layout[1:])
                return layout
        return None

    def follow(self, layout: Layout, miss: float, is_worth_returning: bool) -> None:
        """Queue the next ones. The nearer the miss, from 0 to 1, the sooner those of its family."""

        def queue(ranks: tuple[int, ...], delay: float, steps: int = FIRST_STEPS) -> None:
            cost = sum(costs[rank] for costs, rank in zip(self._costs, ranks, strict=True))
            heapq.heappush(self._waiting, Layout(cost + delay, ranks, steps))

        for place, rank in enumerate(layout.ranks):
            if rank + 1 < len(self._costs[place]):
                clue = NO_CLUE if place == len(self._counts) else miss
                ranks = (*layout.ranks[:place], rank + 1, *layout.ranks[place + 1 :])
                queue(ranks, _COST_OF_A_MISS * clue)
        if is_worth_returning and layout.steps < _MOST_STEPS:
            returns = 1 if layout.steps == FIRST_STEPS else 2
            delay = _COST_OF_RETURNING * returns + _COST_OF_A_MISS * miss
            queue(layout.ranks, delay, 3 * layout.steps)


def _whole_variables(required: Term, others: Sequence[Term]) -> list[Term]:
    counting = (*OVER_A_RANGE, "element", "whole_power")
    terms = subterms(required, *others)
    places = [each for term in terms if term.operator in counting for each in term.arguments[1:]]
    places += [part.arguments[0] for part in conjuncts(required) if part.operator == "integer"]
    return [term for term in subterms(*places) if term.operator == "variable"]
