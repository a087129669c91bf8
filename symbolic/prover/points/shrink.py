"""Making a counterexample small: low dimensions, then small integers."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat

from ...kernel.terms import Term
from ..base.effort import Exhausted
from ..base.values import Values, nearest_fraction
from .space import FEW_MATRICES, Recipe, Space


def _number_cost(value: Any) -> int:
    digits = str(abs(value.p)), str(value.q)
    length = sum(8 * len(part.rstrip("0")) + len(part) for part in digits)
    return int(length + min(abs(value.p), 9) + 2 * min(value.q, 9) + (value < 0))


def cost(space: Space, point: Values) -> tuple[int, ...]:
    values = [point[each] for each in space.variables]
    exact = [value for value in values if isinstance(value, fmpq | fmpq_mat)]
    numbers = [
        x for value in exact for x in (value.entries() if isinstance(value, fmpq_mat) else [value])
    ]
    sizes = sum(int(point[size].p) for size in space.sizes)
    return len(values) - len(exact), sizes, sum(map(_number_cost, numbers))


def _simpler_numbers(value: Any) -> Iterator[Any]:
    yield from map(fmpq, (0, 1, -1, 2, -2, 3))
    yield from (fmpq(1, 2), abs(value), fmpq(value.floor()), fmpq(value.ceil()))
    sign = 1 if value > 0 else -1
    scale = len(str(abs(value.p))) - len(str(value.q))
    for exponent in dict.fromkeys((scale // 4, scale // 2, 3 * scale // 4, scale - 1, scale)):
        yield sign * fmpq(10) ** exponent
    for digits in (0, 1, 2, 3, 5):
        unit = fmpq(10) ** (scale - digits)
        yield from ((value / unit).floor() * unit, (value / unit).ceil() * unit)
    for most in (3, 12, 100, 10_000):
        yield nearest_fraction(Fraction(int(value.p), int(value.q)), most)


def _without(matrix: Any, row: int | None, column: int | None) -> Any:
    rows = [line for index, line in enumerate(matrix.tolist()) if index != row]
    return fmpq_mat([[x for index, x in enumerate(line) if index != column] for line in rows])


def _smaller_sizes(space: Space, choices: Values) -> Iterator[Values]:
    groups = [[size] for size in space.sizes] + ([space.sizes] if len(space.sizes) > 1 else [])
    is_plain = not any(size.arguments for each in space.variables for size in each.shape or ())
    for group in groups if is_plain else ():
        least = min(int(choices[size].p) for size in group)
        for index in range(least if least > 1 else 0):
            smaller = {**choices, **{size: choices[size] - 1 for size in group}}
            for each in (each for each in space.variables if each.shape):
                cuts = (index if size in group else None for size in each.shape or ())
                smaller[each] = _without(choices[each], *cuts)
            yield smaller


def _unit_like(value: Any) -> Any:
    rows, columns = value.nrows(), value.ncols()
    return fmpq_mat(rows, columns, [int(i == j) for i in range(rows) for j in range(columns)])


def _simpler_matrices(value: Any) -> Iterator[Any]:
    rows, columns = value.nrows(), value.ncols()
    yield fmpq_mat(rows, columns)
    yield _unit_like(value)
    yield fmpq_mat(value.numer_denom()[0])
    for i in range(rows):
        for j in range(columns):
            for new in (0, 1, -1, 2):
                if _number_cost(fmpq(new)) < _number_cost(value[i, j]):
                    changed = fmpq_mat(value)
                    changed[i, j] = new
                    yield changed
                    if i < j < rows == columns and value[i, j] == value[j, i]:
                        changed = fmpq_mat(changed)
                        changed[j, i] = new
                        yield changed


def shrink(space: Space, recipe: Recipe, target: Term) -> list[Recipe]:
    """The smallest recipes found that still seem to meet the target, and last the one given."""
    trail = [recipe]
    best: tuple[int, ...] | None = None

    def measure(trial: Recipe) -> tuple[int, ...] | None:
        point = space.cook(trial)
        return cost(space, point) if point and space.holds(target, point) else None

    def improve(trials: Iterator[Recipe]) -> bool:
        nonlocal best
        for trial in trials:
            size = measure(trial)
            if size and best and size < best:
                best = size
                trail.append(trial)
                return True
        return False

    def changes(each: Term) -> Iterator[Recipe]:
        choices, plan = trail[-1]
        old = choices[each]
        numbers = (x for x in _simpler_numbers(old) if _number_cost(x) < _number_cost(old))
        for value in _simpler_matrices(old) if each.shape else numbers:
            yield Recipe({**choices, each: value}, plan)

    def in_bulk(group: list[Term]) -> list[Term]:
        """Make all of these matrices 0 or I at once, or else each half. Returns those left."""
        choices, plan = trail[-1]
        plain = (0 * choices[x] for x in group), (_unit_like(choices[x]) for x in group)
        if improve(Recipe(choices | dict(zip(group, x, strict=True)), plan) for x in plain):
            return []
        half = len(group) // 2
        return [*in_bulk(group[half:]), *in_bulk(group[:half])] if half else group

    with contextlib.suppress(Exhausted):
        best, point = measure(recipe), space.cook(recipe) or {}
        plain = {each: point.get(each) for each in space.variables}
        if best and not best[0]:
            # With its solved values written in, a plan can be cut down to the equations required.
            trials = (Recipe(plain, recipe.plan[:0]), Recipe(plain, recipe.plan))
            needs_plan = any(formula.operator == "equal" for formula in space.required)
            trail.append(trials[needs_plan])
        settled: set[Term] = set()
        if len(space.matrices) > FEW_MATRICES:
            settled = set(space.matrices) - set(in_bulk(space.matrices))
        for _ in range(3):
            before = len(trail)
            while improve(
                Recipe(c, trail[-1].plan) for c in _smaller_sizes(space, trail[-1].choices)
            ):
                pass
            for each in reversed(space.variables):
                while each not in space.sizes and each not in settled and improve(changes(each)):
                    pass
            if len(trail) == before:
                break
    return [*trail[:0:-1][:2], recipe]
