"""The search at each layout in turn, and the exact point that comes of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from random import Random
from typing import NamedTuple

from ....kernel.errors import Rejected
from ....kernel.evaluation import evaluate
from ....kernel.meaning import Witness, with_functions
from ....kernel.terms import FALSE, ONE, VARIABLES, ZERO, Term, all_of, fold, replace, subterms
from ....kernel.variables import functions
from ...base.effort import Budget, Exhausted
from ...base.values import seems_true
from .definitions import defined_functions
from .elimination import Elimination
from .families import Family, NotAnIndex
from .folding import folded
from .layouts import FIRST_STEPS, NO_CLUE, Layout, Layouts
from .selection import Selection, at_named_points
from .universals import closed_where_possible, is_open
from .unrolling import Unrolling

_WORK_OF_A_VISIT = 30_000
_MOST_INSTANCES = 8


class Point(NamedTuple):
    """A witness, and the values at which it may break a "for all" that is denied.

    Unless `is_sure`, a "for all" among the hypotheses was only tried at some values.
    """

    witness: Witness
    exceptions: tuple[Term, ...]
    is_sure: bool


class _Problem(NamedTuple):
    unrolling: Unrolling
    required: list[Term]
    target: list[Term]


class _Visit(NamedTuple):
    points: Sequence[Point] = ()
    miss: float = NO_CLUE
    is_worth_returning: bool = False


class Search:
    """Goes on where it left off. It keeps the instances of `required` that it meets on the way.

    One that is not sure counts only if it `confirms`. Each has values for all that `goal` names.
    """

    def __init__(
        self,
        required: Sequence[Term],
        target: Term,
        goal: Term,
        budget: Budget,
        confirms: Callable[[Point], bool],
    ) -> None:
        self.instances: list[Point] = []
        self._budget, self._confirms, self._random = budget, confirms, Random(0)
        stated = all_of(required), target, goal
        self._variables = [term for term in subterms(*stated) if term.operator in VARIABLES]
        self._defined = defined_functions(stated[0])
        self._functions = {
            name: each for name, each in functions(*stated).items() if name not in self._defined
        }
        self._required, self._target = (with_functions(x, self._defined) for x in stated[:2])
        self._required = all_of([self._required, *at_named_points(self._required, self._target)])
        self._selection = Selection(self._required, self._target)
        self._layouts = Layouts(stated[0], stated[1:], self._selection.families)
        self._moving: dict[str, set[int]] = {}  # For each function, the inputs that are no index.
        self._nearest: dict[Family, tuple[float, dict[Term, int]]] = {}
        self._problems: dict[tuple[int, ...], _Problem | None] = {}

    def points(self) -> Iterator[Point]:
        """Points that seem to meet the target too. No visit is cut short by the budget."""
        while self._budget.units > 0 and (layout := self._layouts.take()):
            own = Budget(_WORK_OF_A_VISIT)
            try:
                visit = self._visit(layout, own)
            except (Exhausted, Rejected):
                visit = _Visit(miss=1)
            self._budget.units -= 10 + _WORK_OF_A_VISIT - own.units
            self._layouts.follow(layout, visit.miss, visit.is_worth_returning)
            yield from visit.points

    def _visit(self, layout: Layout, budget: Budget) -> _Visit:
        from .climbing import Climb  # NumPy is slow to load, and most statements do without it.

        if layout.ranks not in self._problems:
            self._problems[layout.ranks] = self._problem(layout, budget)
        problem = self._problems[layout.ranks]
        if not problem or (FALSE in problem.target and len(self.instances) >= 2):
            return _Visit()
        unrolling, required, target = problem
        closed = [x for x in (*required, *target) if not is_open(x, unrolling.arbitrary)]
        amplitudes = {x for each in unrolling.stand_ins.values() for x in each.amplitudes}
        solved = Elimination(closed, amplitudes, self._random, budget)
        centres = [each.centre for each in unrolling.stand_ins.values() if each.centre is not ZERO]
        climb = Climb(
            [solved.resolved(formula) for formula in required],
            [solved.resolved(formula) for formula in target],
            unrolling.arbitrary,
            solved.resolved(centres[0] if centres else ZERO),
            self._random.getrandbits(32),
            budget,
        )
        family = self._layouts.family(layout)
        if family in self._nearest:
            climb.inherit(self._nearest[family][1])
        with budget.share(0.7):
            climb.run(layout.steps, is_patient=layout.steps > FIRST_STEPS)
        if climb.is_telling and climb.miss < self._nearest.get(family, (1, {}))[0]:
            self._nearest[family] = climb.miss, climb.best
        if len(self.instances) < (_MOST_INSTANCES if layout.steps == FIRST_STEPS else 1):
            points = (self._point(problem, solved, x, [], budget) for x in climb.instances()[:3])
            for point in islice(filter(None, points), 1):
                if point.is_sure or (not self.instances and self._confirms(point)):
                    self.instances.append(point)
        if not target and self.instances:
            return _Visit(self.instances[-1:])
        hits = (self._point(problem, solved, x, target, budget) for x in climb.simplest_hits())
        miss = climb.miss if climb.is_telling else NO_CLUE
        return _Visit(list(islice(filter(None, hits), 2)), miss, bool(climb.unknowns))

    def _problem(self, layout: Layout, budget: Budget) -> _Problem | None:
        if (counts := self._layouts.counts(layout)) is None:
            return None
        family = partial(self._selection.family_of, chosen=self._layouts.family(layout))
        while True:
            unrolling = Unrolling(counts, family, self._moving, budget)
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
            # An irrational divisor leaves a choice behind, which a witness may not have.
            if term.operator == "if" and (truth := evaluate(parts[0], {})) is not None:
                return parts[1 if truth else 2]
            if term.operator != "variable":
                return folded(term, parts)
            return term if term in kept else ZERO if term.data[0] == "#" else ONE

        def value(term: Term) -> Term:
            return fold(solved.resolved(term), visit, known)

        is_sure = not self._defined  # A given formula need not be smooth.
        for formula in map(value, (*problem.required, *target)):
            for part in closed_where_possible(formula, unrolling.arbitrary, budget):
                if is_open(part, unrolling.arbitrary):
                    is_sure = False
                elif not seems_true(part, {}):
                    return None
        witness: dict[Term | str, Term] = {x: value(unrolling.of(x)) for x in self._variables}
        for name, application in self._functions.items():
            witness[name] = unrolling.stand_in(application).body(value)
        values = {each: witness[each] for each in self._variables}
        for key, body in self._defined.items():
            witness[key] = with_functions(replace(body, values), witness)
        return Point(witness, tuple(map(value, unrolling.exceptions)), is_sure)
