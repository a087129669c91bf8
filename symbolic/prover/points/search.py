"""Looking for a point where a target formula holds: at random, downhill, or from Z3's model."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import Any

from flint import arb, fmpq

from ...kernel.logic import negate, operands
from ...kernel.terms import (
    SCOPES,
    Term,
    all_of,
    any_of,
    at_least,
    equal,
    fold,
    number,
    subterms,
    unequal,
)
from ..base.polynomials import Ring, root_degree
from ..base.values import Values
from ..solvers.model_values import is_irrational, rational
from ..solvers.smt import solve_real
from .space import Recipe, Space

MOST_KEPT = 24
MODEL_WORK = 400_000


class Hunt:
    """Keeps the points that it met on the way, for other parts of the search to use."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.random = Random(0)
        self.instances: list[tuple[Recipe, Values]] = []
        self._near: dict[Term, list[tuple[Any, Recipe]]] = {}

    def hits(self, recipe: Recipe | None, target: Term) -> bool:
        point = self.space.cook(recipe) if recipe else None
        if recipe is None or point is None:
            return False
        if len(self.instances) < MOST_KEPT:
            self.instances.append((recipe, point))
        if self.space.holds(target, point):
            return True
        if (gap := _shortfall(target, point)) is not None:
            near = self._near.setdefault(target, [])
            near.append((gap, recipe))
            near.sort(key=lambda pair: pair[0])
            del near[12:]
        return False

    def at_random(self, target: Term, draws: int, wildness: float) -> Iterator[Recipe]:
        for index in range(draws if self.space.variables else 1):
            self.space.budget.spend(5)
            recipe = self.space.draw(self.random, wildness * min(1, (index + 1) / 20), target)
            if recipe and self.hits(recipe, target):
                yield recipe

    def downhill(self, target: Term) -> Iterator[Recipe]:
        """A pattern search on the shortfall, from the nearest misses and from plain points."""
        space = self.space
        scalars = [v for v in space.variables if not v.shape and v not in space.sizes][:8]
        starts = [recipe for _, recipe in self._near.get(target, [])[:4]]
        for recipe in [*starts, *(recipe for recipe, _ in self.instances[:12])] if scalars else ():
            best, step = self._shortfall_of(recipe, target), fmpq(1, 2)
            for _ in range(40):
                if best is None:
                    break
                moved = False
                for each in scalars:
                    value = recipe.choices[each]
                    for new in (value + step, value - step, value * (1 + step), value / (1 + step)):
                        trial = Recipe({**recipe.choices, each: _short(new)}, recipe.plan)
                        gap = self._shortfall_of(trial, target)
                        if gap is not None and gap < best:
                            best, recipe, moved = gap, trial, True
                            break
                if best <= 0 and self.hits(recipe, target):
                    yield recipe
                    break
                step = step * fmpq(3, 2) if moved else step / 4
                if step < fmpq(1, 10**7):
                    break

    def _shortfall_of(self, recipe: Recipe, target: Term) -> Any:
        point = self.space.cook(recipe)
        if point is None:
            return None
        self.space.holds(target, point)
        return _shortfall(target, point)

    def from_solver(self, target: Term) -> Iterator[Recipe]:
        """Z3 takes functions such as exp for free variables, so its model is only a guess."""
        space, ring = self.space, Ring(self.space.budget)
        formulas = [*space.required, target]
        terms = subterms(*formulas)
        if len(terms) > 1500 or any(x.shape or x.operator in SCOPES for x in terms):
            return
        wholes = [t.arguments[0] for t in space.required if t.operator == "integer"]
        integers = [ring.atom(term) for term in wholes if term.operator == "variable"]
        _, model = solve_real(ring, [*formulas, *_definitions(terms)], integers, MODEL_WORK)
        found = {ring.atoms[atom]: rational(value) for atom, value in model.items()}
        exact = not any(map(is_irrational, model.values()))
        for attempt in range(12 if model else 0):
            choices = {each: found.get(each, fmpq(1)) for each in space.variables}
            plan = () if exact and not attempt else space.plan(self.random, attempt / 12, target)
            if self.hits(Recipe(choices, plan), target):
                yield Recipe(choices, plan)


def _short(value: Any) -> Any:
    """About ten digits of the value, so that numbers do not grow as the search goes on."""
    scale = fmpq(2) ** (34 - value.p.bit_length() + value.q.bit_length())
    return (value * scale).floor() / scale


def _definitions(terms: list[Term]) -> list[Term]:
    """Polynomial facts that pin down each choice, reciprocal and root."""
    facts = []
    for term in terms:
        if term.operator == "if":
            condition, then, otherwise = term.arguments
            facts.append(any_of([negate(condition), equal(term, then)]))
            facts.append(any_of([condition, equal(term, otherwise)]))
        elif term.operator == "exp":
            facts += [unequal(term, 0), at_least(term, 0), at_least(term, 1 + term.arguments[0])]
        elif term.operator == "power" and term.arguments[1].operator == "number":
            base, exponent = term.arguments[0], term.arguments[1].data
            if exponent.q == 1 and exponent < 0:
                facts.append(any_of([equal(base, 0), equal(base * base**-1, 1)]))
            elif root_degree(base ** number(fmpq(1, exponent.q))):
                power, whole = term ** int(exponent.q), base ** abs(int(exponent.p))
                law = equal(power, whole) if exponent > 0 else equal(power * whole, 1)
                facts.append(any_of([at_least(-base, 0), all_of([at_least(term, 0), law])]))
    return facts


def _shortfall(target: Term, point: Values) -> Any:
    """How far the target's inequalities are from holding. None if it has none that fail."""

    def visit(formula: Term, parts: list[Any]) -> Any:
        if formula.operator in ("and", "or"):
            known = [part for part in parts if part is not None]
            if formula.operator == "and" and len(known) < len(parts):
                return None
            return (max if formula.operator == "and" else min)(known, default=None)
        if formula.operator not in ("greater", "greater_equal"):
            return arb(-1) if point[formula] else None
        left, right = (point[side] for side in formula.arguments)
        return None if left is None or right is None else arb(right - left).mid()

    return fold(target, visit, children=operands)
