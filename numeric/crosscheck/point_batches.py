"""The points of one round: drawn by a plan, and moved onto its equations."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from ...symbolic.kernel.terms import Statement, Term, make, subterms
from ...symbolic.kernel.variables import free_variables
from ..arrays import Array
from ..binders import lengths
from .gauss_newton import System
from .interpreter import ORDERS, Evaluation
from .number_systems import Precise
from .point_plans import Plan, branch, free_jets, make_plan
from .random_points import draw, landmarks

ROUNDS = 6  # In these, the plans go through all their ways of aiming.
_TO_SOLVE, _TO_SOLVE_ONCE_ENOUGH = 48, 16  # Points in a round.
_FEW_UNKNOWNS = 24  # With these, more points cost next to nothing.
_MOST_COORDINATES = 200  # Beyond this, solving equations and mpmath's controls are too slow.


@dataclass(frozen=True)
class Batch:
    statement: Statement
    labels: Mapping[Term, Term]  # For each variable, the term that it stands for.
    plan: Plan
    points: Mapping[Term, Array]
    count: int
    system: System | None = None
    movable: Array = None

    @property
    def is_plain(self) -> bool:
        return not self.system and all(values.ndim == 1 for values in self.points.values())

    @cached_property
    def work(self) -> int:
        solved = self.plan.below(*self.system.sides) if self.system else ()
        return len(subterms(*self.statement.formulas)) + 20 * len(solved)

    def controls(self, agreed: Array) -> list[int]:
        """Where to look for errors that floats hide: an ordinary point, and the smallest."""
        if sum(values[0].size for values in self.points.values()) > _MOST_COORDINATES:
            return []
        scalars = [abs(values[agreed]) for values in self.points.values() if values.ndim == 1]
        if len(scalars) < len(self.points) or not scalars or not len(agreed):
            return list(agreed[:1])
        return list(dict.fromkeys([agreed[0], agreed[np.sum(scalars, axis=0).argmin()]]))

    def locate(self, index: int, numbers: Precise) -> Evaluation | None:
        """One of the points, with its equations solved again at this precision."""
        chosen = {term: values[index : index + 1] for term, values in self.points.items()}
        point = {term: numbers.array(value) for term, value in chosen.items()}
        if self.system:
            solved = self.system.polish(self.system.pack(chosen), self.movable[[index]], numbers)
            if solved is None:
                return None
            point |= self.system.unpack(solved)
            numbers.extent = 0  # The residuals on the way were rightly tiny.
        evaluation = Evaluation(numbers, point, self.plan.definitions)
        # Solving for a variable may have divided by 0, and then this is no point at all.
        known = (term for term in self.plan.definitions if {*self.plan.free(term)} <= point.keys())
        values = map(evaluation, known)
        return None if any((value != value).any() for value in values) else evaluation


@lru_cache(maxsize=8)  # Rounds often share their statement.
def _to_draw(written: Statement) -> tuple[Statement, Mapping[Term, Term], Array, int]:
    """With variables for its functions' values. Also its labels, landmarks and count of points."""
    (goal, *given), signs, jets = free_jets(written.formulas)
    statement = Statement(goal, (*given, *signs))
    labels = {term: jets.get(term, term) for term in free_variables(*statement.formulas)}
    terms = subterms(*statement.formulas)
    work = sum(10 if term.shape else 1 for term in terms)
    most = int(np.clip(4_000_000 // work, 16, 256 if any(term.shape for term in terms) else 768))
    return statement, labels, landmarks(statement.formulas), most


def draw_batch(
    written: Statement, index: int, random: np.random.Generator, needs_points: bool
) -> Batch:
    """The points of the round with this index. Solving equations for them is the costly part."""
    statement, labels, marks, most = _to_draw(written)
    # Aim at where the goal could fail, such as the premise of an implication.
    literals = branch(statement.given, random)
    if index % 3 != 2 and (index % 3 == 1 or statement.goal.operator != "unequal"):
        aims = branch([make("not", statement.goal)], random)
        literals += [aim for aim in aims if aim.operator not in ORDERS]
    slack = index % 6 == 3 or (index >= ROUNDS and index % 2 == 1)
    plan = make_plan(literals, random, rearrange=index % 4 != 1, slack=slack)
    sides = list(chain(*plan.equations))
    variables = plan.free(*statement.formulas, *sides)
    unknowns = plan.free(*sides)
    width = sum(math.prod(lengths(x)) for x in unknowns)
    to_solve = _TO_SOLVE if needs_points or width <= _FEW_UNKNOWNS else _TO_SOLVE_ONCE_ENOUGH
    count = (min(most, to_solve) if unknowns else most) if labels and variables else 1
    points = {term: draw(term, plan, marks, random, count) for term in variables}
    system = System(plan, points)
    if not 0 < sum(system.widths) <= _MOST_COORDINATES:
        return Batch(statement, labels, plan, points, count)
    movable = system.movable(random, count)
    solved, movable = system.project(system.pack(points), movable, is_patient=needs_points)
    return Batch(statement, labels, plan, points | system.unpack(solved), count, system, movable)
