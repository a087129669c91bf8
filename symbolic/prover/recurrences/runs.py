"""A process in floats: several draws of the constants, each run on several random inputs."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy

from ...kernel.meaning import meaning
from ...kernel.terms import Term, all_of, conjuncts, dimensions
from ...kernel.variables import free_variables
from .arrays import Array, Arrays, are_close, scalar
from .process import COUNTER, Process

_SIZES = (4, 3, 5, 2, 6, 7, 1)
_TRIES = 4_000
_DRAWS, _RUNS, _STEPS = 48, 4, 9


class Constants(NamedTuple):
    """A value for each size, and a value in each draw for each constant."""

    values: dict[Term, Array]
    draws: int


def core(terms: Sequence[Term]) -> list[Term]:
    return [meaning(each).value for each in terms]


def may_hold(formulas: Sequence[Term], arrays: Arrays) -> Array:
    """What cannot be evaluated is taken to hold."""
    holds = scalar(1) > 0
    for formula in formulas:
        holds = holds & (arrays(formula) != 0)
    return holds


def _sizes(process: Process, hypotheses: Sequence[Term]) -> dict[Term, Array]:
    """Unequal ones if they may be. A hypothesis that only large sizes meet is passed over."""
    sizes = dimensions(*process.roots, *process.states)
    limits = [each for each in hypotheses if set(free_variables(each)) <= set(sizes)]
    choices = sorted(product(_SIZES, repeat=min(len(sizes), 4)), key=lambda x: -len({*x} - {1}))
    points = [dict(zip(sizes, map(scalar, [*x, *[3] * len(sizes)]), strict=False)) for x in choices]
    return next((each for each in points if may_hold(limits, Arrays(each)).all()), points[0])


def _solve(equation: Term, values: dict[Term, Array], unknowns: list[Term]) -> None:
    """Give one of the unknowns the value that the equation asks, if it is linear in that one."""
    gap = equation.arguments[0] - equation.arguments[1]
    for unknown in (each for each in free_variables(gap) if each in unknowns):
        low, high = (Arrays({**values, unknown: scalar(x)})(gap) for x in (1, 2))
        solved = {unknown: 1 - low / (high - low) + 0 * values[unknown]}
        if Arrays(values | solved)(equation).mean() > 0.5:
            values |= solved
            unknowns.remove(unknown)
            return


def constants(process: Process, pools: Sequence[Array], count: int) -> Constants | None:
    """Values that meet the hypotheses on them, from the first pool that has enough."""
    random = numpy.random.default_rng(0)
    given = conjuncts(all_of(core([*process.assumptions, *process.given])))
    sizes = _sizes(process, given)
    fixed = [x for x in free_variables(*process.roots) if not process.varies(x) and x not in sizes]
    numbers = [each for each in fixed if not each.shape]
    limits = [x for x in given if not process.varies(x) and set(numbers) & set(free_variables(x))]
    for pool in pools:
        values = {each: scalar(random.choice(pool, _TRIES)) for each in numbers} | sizes
        unknowns = list(numbers)
        for each in limits:
            if each.operator == "integer" and each.arguments[0] in unknowns:
                values[each.arguments[0]] = scalar(random.integers(0, 6, _TRIES))
            elif each.operator == "equal" and not each.arguments[0].shape:
                _solve(each, values, unknowns)
        holds = numpy.broadcast_to(may_hold(limits, Arrays(values)), (_TRIES, 1, 1))
        kept = numpy.flatnonzero(holds)[:count]
        if len(kept) == count or (len(kept) and pool is pools[-1]):
            chosen = {each: values[each][kept][:, None, None] for each in numbers} | sizes
            for each in (each for each in fixed if each.shape):
                chosen[each] = normal(random, each, sizes, (len(kept), 1, 1), definite=True)
            return Constants(chosen, len(kept))
    return None


def _shape_of(term: Term, sizes: dict[Term, Array]) -> tuple[int, ...]:
    return tuple(int(Arrays(sizes)(size).flat[0]) for size in term.shape or ()) or (1, 1)


def normal(
    random: numpy.random.Generator,
    variable: Term,
    sizes: dict[Term, Array],
    points: tuple[int, ...],
    definite: bool,
) -> Array:
    """A square matrix is mostly a Hessian or a metric, so it may be asked to be definite."""
    values = random.normal(size=points + _shape_of(variable, sizes))
    if definite and variable.shape and variable.rows is variable.columns:
        return values @ values.swapaxes(-1, -2) + numpy.eye(values.shape[-1])
    return values


def simulated(process: Process, values: dict[Term, Array], phase: Array, steps: int) -> Arrays:
    """The axes of a value are the draw, the run and the step. `values` lacks only the states."""
    values = {**values, COUNTER: scalar(numpy.arange(steps))}
    updates, history = core(process.following), []
    points = numpy.broadcast_shapes((1, 1, 1), *(each.shape[:-2] for each in values.values()))[:2]
    states: dict[Term, Array] = {}
    for count in range(steps):
        now = {
            each: value[..., count : count + 1, :, :] if value.shape[-3:-2] == (steps,) else value
            for each, value in values.items()
        }
        arrays = Arrays(now | states, phase)
        if not count:
            states = dict(zip(process.states, map(arrays, core(process.first)), strict=True))
            arrays = Arrays(now | states, phase)
        history.append([each + numpy.zeros((*points, 1, 1, 1)) for each in states.values()])
        states = dict(zip(process.states, map(arrays, updates), strict=True))
    for state, parts in zip(process.states, zip(*history, strict=True), strict=True):
        values[state] = numpy.concatenate(parts, axis=2)
    return Arrays(values, phase)


class Runs:
    """Generic runs: what is equal in all of them is likely to be equal always.

    `at_rest` has zeros for inputs, which shows the signs that are not strict.
    """

    def __init__(self, process: Process, drawn: Constants) -> None:
        random = numpy.random.default_rng(1)
        self.process, self.points = process, (drawn.draws, _RUNS, _STEPS if process.states else 2)
        phase = scalar(random.uniform(0, 6, (drawn.draws, 1, 1)))
        inputs = {x: normal(random, x, drawn.values, self.points, True) for x in process.moving}
        inputs = {x: value * scalar(_scales(random, self.points)) for x, value in inputs.items()}
        given = [each for each in core(process.given) if process.varies(each)]
        for change in (lambda x: x, abs, lambda x: -abs(x), lambda x: x / 100, lambda x: x):
            values = drawn.values | {each: change(value) for each, value in inputs.items()}
            self.arrays = simulated(process, values, phase, self.points[2])
            if may_hold(given, self.arrays).all():
                break
        zeros = {each: 0 * value[:, :1] for each, value in inputs.items()}
        self.at_rest = simulated(process, drawn.values | zeros, phase, self.points[2])
        if not may_hold(given, self.at_rest).all():
            self.at_rest = self.arrays
        self._weights = random.uniform(0.5, 1.5, (*self.points, 8, 8))
        self._prints: dict[tuple[Term, bool], float] = {}

    def __call__(self, term: Term) -> Array:
        value = self.arrays(term)
        return numpy.broadcast_to(value, self.points + value.shape[-2:])

    def holds(self, formula: Term) -> Array:
        return self(meaning(formula).value) == 1

    def is_fixed(self, term: Term) -> bool:
        """Whether it depends only on the constants and the step's number."""
        value = self(term)
        return bool(are_close(value, value[:, :1]).all())

    def are_equal(self, left: Term, right: Term, up_to_scale: bool = False) -> bool:
        """A scale may depend on the constants and the step's number."""
        if left.shape != right.shape:
            return False
        first, second = (self._fingerprint(each, up_to_scale) for each in (left, right))
        return abs(first - second) <= 1e-7 * (abs(first) + abs(second)) and first != 0

    def _fingerprint(self, term: Term, up_to_scale: bool) -> float:
        if (term, up_to_scale) not in self._prints:
            value = self(term)[..., :8, :8]
            value = value / value.sum(axis=(1, 3, 4), keepdims=True) if up_to_scale else value
            value = numpy.tanh(numpy.nan_to_num(value))
            weights = self._weights[..., : value.shape[-2], : value.shape[-1]]
            self._prints[term, up_to_scale] = float((weights * value * (value + 3)).sum())
        return self._prints[term, up_to_scale]


def _scales(random: numpy.random.Generator, points: tuple[int, ...]) -> Array:
    """So that a clipped step is sometimes clipped, and sometimes not."""
    return random.choice([0.03, 0.3, 1, 1, 1, 4], points)


def generic(process: Process) -> Runs | None:
    random = numpy.random.default_rng(2)
    unit = random.uniform(0.1, 0.95, 999)
    wide = numpy.concatenate([unit, unit, 1 / unit, -unit, unit / 100, 1 - unit / 100, 20 / unit])
    drawn = constants(process, [unit, wide], _DRAWS)
    return Runs(process, drawn) if drawn else None
