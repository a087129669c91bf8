"""Moves points onto a plan's equations by Gauss–Newton steps, in floats and then in mpmath."""

from collections.abc import Mapping
from itertools import accumulate, pairwise

import numpy as np

from ...symbolic.kernel.terms import Term
from ..arrays import Array
from ..linear_algebra import pseudoinverse
from .interpreter import Evaluation, children_through
from .number_systems import Floats, Precise
from .point_plans import FUNCTION_VALUE, Plan

Points = Mapping[Term, Array]
_STEPS, _USUAL_STEPS = 40, 8  # Few points get there after the usual number.
_STEP_LENGTHS = np.array([1.0, 2.0, 3.0, 0.4, 0.1, 0.01])  # The long ones suit multiple roots.
_SETTLED = 1e-14


class System:
    """A plan's equations, as a function of one row of coordinates for each point."""

    def __init__(self, plan: Plan, points: Points) -> None:
        self.plan = plan
        self.sides = [side for sides in plan.equations for side in sides]
        self.shapes = {term: points[term].shape[1:] for term in plan.free(*self.sides)}
        self.widths = [int(np.prod(shape)) for shape in self.shapes.values()]
        self._steps, self._moving = [], set(self.shapes)
        for term in plan.below(*self.sides):
            self._steps.append((term, children := children_through(plan.definitions, term)))
            if not self._moving.isdisjoint(children):
                self._moving.add(term)
        self._floats = Floats()
        self._constants: dict[Floats, dict[Term, Array]] = {}

    def pack(self, points: Points) -> Array:
        return np.hstack([points[term].reshape(len(points[term]), -1) for term in self.shapes])

    def unpack(self, coordinates: Array) -> dict[Term, Array]:
        blocks = [coordinates[:, a:b] for a, b in pairwise(accumulate(self.widths, initial=0))]
        pairs = zip(self.shapes.items(), blocks, strict=True)
        return {term: block.reshape(len(block), *shape) for (term, shape), block in pairs}

    def movable(self, random: np.random.Generator, count: int) -> Array:
        """Which coordinates each point may change. Holding some keeps their special values."""
        inverted = [
            term for term in self.plan.below(*self.sides) if term.operator == "pseudoinverse"
        ]
        # Moving these would raise a low rank, or flatten a function until any equation holds.
        delicate = self.plan.free(*inverted)
        delicate += [term for term in self.shapes if term.data.startswith(FUNCTION_VALUE)]
        style = random.integers(4, size=count)
        columns = []
        for term in self.shapes:
            held = np.where(
                style == 0, random.random(count) < 0.5, (style > 1) & (term in delicate)
            )
            columns.append(~held & ((term, "integer") not in self.plan.traits))
        return np.repeat(np.stack(columns, axis=1), self.widths, axis=1)

    def residuals(self, coordinates: Array, numbers: Floats) -> Array:
        value = Evaluation(numbers, self.unpack(coordinates), self.plan.definitions, cancel=False)
        known, count = value.values, len(coordinates)
        known |= self._constants.get(numbers, {})
        value.follow(self._steps)
        if numbers not in self._constants:
            self._constants[numbers] = {x: known[x] for x in known if x not in self._moving}
        gaps = [known[left] - known[right] for left, right in self.plan.equations]
        full = [gap if len(gap) == count else gap.repeat(count, axis=0) for gap in gaps]
        return numbers.admit(np.hstack([gap.reshape(count, -1) for gap in full]))

    def _at(self, trials: Array) -> Array:
        """Residuals at several trials for each point: [point, trial, coordinate]."""
        flat = self.residuals(trials.reshape(-1, trials.shape[-1]), self._floats)
        return flat.reshape(*trials.shape[:2], -1)

    def jacobian(self, coordinates: Array, movable: Array) -> Array:
        """[point, equation, coordinate], and 0 for a coordinate that is held."""
        # With nothing to move, one coordinate is still tried, to count the equations.
        points, moved = np.nonzero(movable) if movable.any() else np.zeros((2, 1), int)
        steps = 2.0**-18 * np.maximum(abs(coordinates[points, moved]), 0.01)
        trials = np.repeat(coordinates[points, None], 2, axis=1)
        trials[np.arange(len(points)), :, moved] += steps[:, None] * [1, -1]
        ahead, behind = self._at(trials).swapaxes(0, 1)
        slopes = np.zeros((*coordinates.shape, ahead.shape[1]))
        slopes[points, moved] = np.nan_to_num((ahead - behind) / (2 * steps[:, None]))
        return (slopes * movable[..., None]).swapaxes(1, 2)

    def _miss(self, coordinates: Array) -> Array:
        return np.nan_to_num(
            np.linalg.norm(self.residuals(coordinates, self._floats), axis=1), nan=np.inf
        )

    def _descend(self, coordinates: Array, movable: Array, steps: int) -> Array:
        coordinates = coordinates.copy()
        residuals = self.residuals(coordinates, self._floats)
        active = np.flatnonzero(np.linalg.norm(residuals, axis=1) > _SETTLED)
        for taken in range(steps):
            # A step costs much the same for a few stragglers as for the whole batch.
            if len(active) <= len(coordinates) * taken // (4 * _STEPS):
                break
            jacobian = self.jacobian(coordinates[active], movable[active])
            step = (pseudoinverse(jacobian, 1e-9) @ residuals[active, :, None])[:, None, :, 0]
            step = step * movable[active, None]
            trials = coordinates[active, None] - _STEP_LENGTHS[:, None] * step
            outcomes = self._at(trials)
            misses = np.nan_to_num(np.linalg.norm(outcomes, axis=2), nan=np.inf)
            best, least = misses.argmin(axis=1), misses.min(axis=1)
            better = np.flatnonzero(least < 0.99 * np.linalg.norm(residuals[active], axis=1))
            active = active[better]
            coordinates[active] = trials[better, best[better]]
            residuals[active] = outcomes[better, best[better]]
            active = active[least[better] > _SETTLED]
        return coordinates

    def project(
        self, coordinates: Array, movable: Array, *, is_patient: bool
    ) -> tuple[Array, Array]:
        """Points near the equations, and the coordinates that may still move.

        Steps only creep up on a multiple root, so simple values close by are tried as well.
        """
        coordinates = self._descend(coordinates, movable, _STEPS if is_patient else _USUAL_STEPS)
        for reach in (1e-7, 1e-2):
            simple = np.round(coordinates * 4) / 4 + 0.0
            close = movable & (abs(coordinates - simple) < reach)
            if (moved := (close & (simple != coordinates)).any(axis=1)).any():
                rounded = np.where(close, simple, coordinates)
                rounded[moved] = self._descend(rounded[moved], (movable & ~close)[moved], 4)
                keep = (self._miss(rounded) <= 10 * _SETTLED)[:, None]
                coordinates = np.where(keep, rounded, coordinates)
                movable = movable & ~(keep & close)
        return coordinates, movable

    def polish(self, start: Array, movable: Array, numbers: Precise) -> Array | None:
        """One point on the equations to nearly full precision, or None if steps do not get there.

        Each step must gain many digits, which rules out creeping towards a multiple root.
        """
        correction = numbers.array(pseudoinverse(self.jacobian(start, movable), 1e-8)[0])
        coordinates, limit = numbers.array(start), np.inf
        target = numbers.context.ldexp(1, -numbers.bits * 7 // 8)
        step = before = None
        while True:
            residuals = self.residuals(coordinates, numbers)[0]
            miss = abs(residuals).sum()
            if miss <= target:
                return np.where(abs(coordinates) < numbers.tolerance, coordinates * 0, coordinates)
            if not miss < limit:
                return None
            if before is not None:
                # Broyden's update: floats gave the slopes few digits, and each step adds to them.
                change = before - residuals
                correction += np.outer(step - correction @ change, change / (change @ change))
            step, before = (correction @ residuals) * movable[0], residuals
            coordinates, limit = coordinates - step, miss / 1000
