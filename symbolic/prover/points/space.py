"""The points that meet some formulas: how to draw one, and how to write it as a witness."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from ...kernel.derivatives import differentiate
from ...kernel.entries import entries, has_literal_size
from ...kernel.errors import Rejected
from ...kernel.evaluation import literal_term
from ...kernel.meaning import Witness, with_functions
from ...kernel.terms import (
    ONE,
    OVER_A_RANGE,
    SCOPES,
    VARIABLES,
    ZERO,
    Term,
    all_of,
    conjuncts,
    dimensions,
    equal,
    is_property,
    make,
    number,
    replace,
    subterms,
)
from ..base.effort import Budget, Exhausted
from ..base.steps import RELATIONS
from ..base.values import Values, cached_subterms, seems_true, value_of
from ..indices.words import Words, has_indices
from . import random_values
from .equations import Affine, Formula, Solver, is_affine, solvers
from .witness import closed, is_slot, polynomial_bodies

FEW_MATRICES = 8
_TIDYING_WORK = 50_000
_RANKS = {"invertible", "full_row_rank", "full_column_rank"}
_SYMMETRIC = ("symmetric", "positive_definite", "positive_semidefinite")
_OFFSETS = (0, 0, 0, fmpq(1, 10), fmpq(-1, 10), fmpq(1, 1000), fmpq(-1, 1000), 1, -1)


class Recipe(NamedTuple):
    """A free choice for every variable, some of which the solvers then change, in order."""

    choices: Values
    plan: tuple[Solver, ...]


class Space:
    """Undefined functions become polynomials, whose coefficients are variables like any other."""

    def __init__(self, required: Sequence[Term], others: Sequence[Term], budget: Budget) -> None:
        self.budget = budget
        self.sizes = dimensions(*required, *others)
        self.bodies = polynomial_bodies([*required, *others])
        self._words = Words(Budget(_TIDYING_WORK), self.sizes)
        self.required = conjuncts(self.concrete(all_of(required)))
        stated = subterms(*required, *others)
        everything = subterms(*self.required, *map(self.concrete, others))
        # What tidying or a derivative has dropped still needs a value.
        dropped = stated if any(map(has_indices, (*required, *others))) else []
        matrices = [body for body in self.bodies.values() if body.shape]
        self.variables = [
            term
            for term in dict.fromkeys([*everything, *dropped, *subterms(*matrices)])
            if term.operator in VARIABLES and not is_slot(term)
        ]
        own = (x for x in self.variables if not x.data.startswith("#"))
        self.matrices = [x for x in own if x.shape and ONE not in x.shape]
        self._counts = set(subterms(*(x for term in stated for x in _counting(term))))
        self._weight = sum(map(_extra_work, everything))
        self._length = sum(len(x.arguments) // 4 for x in everything if x.shape and x.arguments[8:])
        everything = [term for term in everything if not term.loose]
        self.constants = list(
            dict.fromkeys(abs(t.data) for t in everything if t.operator == "number" and t.data)
        )
        self.boundaries = self._boundaries(everything)
        self.properties: dict[Term, list[str]] = {each: [] for each in self.variables}
        self._own: dict[Term, list[Term]] = {each: [] for each in self.variables}
        for formula in self.required:
            inside = [term for term in cached_subterms(formula) if term.operator in VARIABLES]
            if is_property(formula) and formula.arguments[0] in self.properties:
                self.properties[formula.arguments[0]].append(formula.operator)
            elif len(inside) == 1 and formula.operator != "equal":
                self._own[inside[0]].append(formula)
        self._solvers: dict[tuple[Term, Term], list[Solver]] = {}
        self._unknowns: dict[Term, list[Term]] = {}

    def concrete(self, formula: Term) -> Term:
        with contextlib.suppress(Exhausted, Rejected):
            formula = self._words.tidy(formula)
        return with_functions(formula, self.bodies) if self.bodies else formula

    def _boundaries(self, terms: list[Term]) -> list[Term]:
        """Equations for the edges of conditions, and where a function's argument is 0 or flat."""
        found = [equal(*t.arguments) for t in terms if t.operator in RELATIONS]
        found += [
            equal(make("determinant", *t.arguments), 0) for t in terms if t.operator == "invertible"
        ]
        for term in terms:
            if term.operator in ("exp", "power", "log") and not term.shape:
                found.append(equal(term.arguments[0], 0))
        moving = [v for v in self.variables if not v.shape][:4]
        if (
            len(terms) < 300
            and not self.sizes
            and not any(x.shape or x.operator in SCOPES for x in terms)
        ):
            gaps = [formula.arguments[0] - formula.arguments[1] for formula in found]
            found += [equal(differentiate(gap, each), 0) for gap in gaps for each in moving]
        return list(dict.fromkeys(found))

    def draw(self, random: Random, wildness: float, target: Term) -> Recipe | None:
        """A recipe that aims at the required formulas and the target."""
        choices = self._draw_sizes(random, wildness)
        if choices is None:
            return None
        # Among many matrices drawn one by one, some are nearly always singular.
        share = min(0.8, (len(self.matrices) - FEW_MATRICES) / 10)
        is_regular = share > 0 and random.random() < share
        regular = set(self.matrices) if is_regular else set()
        aims = conjuncts(target) if is_regular else ()
        denied = (aim.arguments[0] for aim in aims if aim.operator == "not")
        singular = {fact.arguments[0] for fact in denied if fact.operator in _RANKS}
        for each in self.variables:
            if each in singular:
                choices[each] = fmpq_mat(*self._shape_of(each, choices))
            elif each in regular and "orthogonal" not in self.properties[each]:
                value = random_values.factor(random, *self._shape_of(each, choices))
                is_symmetric = any(name in _SYMMETRIC for name in self.properties[each])
                choices[each] = value.transpose() * value if is_symmetric else value
            elif each not in choices:
                choices[each] = self._draw_value(random, wildness, each, choices)
        return Recipe(choices, self.plan(random, wildness, target))

    def plan(self, random: Random, wildness: float, target: Term) -> tuple[Solver, ...]:
        equations = self._equations(random, [*self.required, target])
        if self.boundaries and random.random() < wildness:
            for edge in random.choices(self.boundaries, k=random.choice((1, 1, 2))):
                left, right = edge.arguments
                offset = 0 if left.shape else random.choice(_OFFSETS)
                equations.append(equal(left, right + number(offset)) if offset else edge)
        return self._ordered(random, list(dict.fromkeys(equations)))

    def _draw_sizes(self, random: Random, wildness: float) -> Values | None:
        limits = [f for f in self.required if self.sizes and not self._unknowns_of(f)]
        for attempt in range(60):
            most = random.choice((2, 2, 3) if wildness < 0.35 else (2, 3, 3, 4, 5)) + attempt // 4
            shared = random.randint(1, most) if random.random() < 0.3 else 0
            sizes = {size: fmpq(shared or random.randint(1, most)) for size in self.sizes}
            if random.random() < 0.2:
                sizes = dict.fromkeys(sizes, fmpq(most))
            if all(seems_true(limit, dict(sizes)) for limit in limits):
                return sizes
        return None

    def _shape_of(self, matrix: Term, choices: Values) -> tuple[int, int]:
        """It also charges for the draw."""
        sizes = {size: choices[size] for size in self.sizes}
        rows, columns = (int(value_of(size, sizes).p) for size in (matrix.rows, matrix.columns))
        self.budget.spend(3 + rows * columns // 2)
        return rows, columns

    def _draw_value(self, random: Random, wildness: float, each: Term, choices: Values) -> object:
        if each.shape:
            rows, columns = self._shape_of(each, choices)
            twins = [v for v in choices if v.shape == each.shape]
            if twins and random.random() < 0.04:
                return choices[random.choice(twins)]
            return random_values.matrix(random, rows, columns, self.properties[each])
        if each in self._counts:
            return fmpq(random.choice((0, 1, 1, 2, 2, 3, -1) if wildness < 0.35 else range(-2, 6)))
        if each.data.startswith("#"):
            return fmpq(random.choice((0, 0, 1, 1, -1, 2, -2, 3)))
        wildness = min(wildness, 0.1) if self._weight else wildness
        for attempt in range(30):
            self.budget.spend(1 + len(self._own[each]))
            value = random_values.scalar(random, self.constants, max(wildness, attempt / 15))
            if all(seems_true(formula, {each: value}) for formula in self._own[each]):
                break
        return value

    def _equations(self, random: Random, formulas: list[Term]) -> list[Term]:
        """The equations among the formulas, taking one case of each disjunction."""
        found, stack = [], formulas[::-1]
        while stack:
            formula = stack.pop()
            operator, arguments = formula.operator, formula.arguments
            if operator == "and" or (operator == "or" and arguments):
                stack += arguments[::-1] if operator == "and" else [random.choice(arguments)]
            elif operator == "equal":
                found += _entrywise(formula)
            elif operator in _SYMMETRIC and arguments[0] not in self.properties:
                found.append(equal(arguments[0].T, arguments[0]))
        return found

    def _unknowns_of(self, formula: Term) -> list[Term]:
        if formula not in self._unknowns:
            inside = [term for term in cached_subterms(formula) if term in self.properties]
            self._unknowns[formula] = [term for term in inside if term not in self.sizes]
        return self._unknowns[formula]

    def _options(self, equation: Term, unknown: Term) -> list[Solver]:
        if (equation, unknown) not in self._solvers:
            self.budget.spend(10 + 2 * len(cached_subterms(equation)))
            self._solvers[equation, unknown] = solvers(equation, unknown)
        return self._solvers[equation, unknown]

    def _ordered(self, random: Random, equations: list[Term]) -> tuple[Solver, ...]:
        """Solve last an equation with a variable that no other has, and so on backwards."""
        plan: list[Solver] = []
        random.shuffle(equations)
        while equations:
            self.budget.spend(len(equations))
            picks = []
            for equation in equations:
                others = {v for e in equations if e is not equation for v in self._unknowns_of(e)}
                unknowns = self._unknowns_of(equation)
                own = [v for v in unknowns if v not in others]
                picks += [(v in equation.arguments, equation, v) for v in own]
            random.shuffle(picks)
            if random.random() < 0.8:
                picks.sort(key=lambda pick: not pick[0])
            pick = next((pick for pick in picks if self._options(*pick[1:])), None)
            if pick is None:
                return (*self._tangled(random, equations), *reversed(plan))
            equations.remove(pick[1])
            plan.append(self._with_symmetry(random.choice(self._options(*pick[1:]))))
        return tuple(reversed(plan))

    def _with_symmetry(self, solver: Solver) -> Solver:
        each = solver.variable
        symmetric = any(name in _SYMMETRIC for name in self.properties[each])
        if isinstance(solver, Affine) and symmetric:
            return Affine(each, (*solver.differences, each - each.T))
        return solver

    def _tangled(self, random: Random, equations: list[Term]) -> list[Solver]:
        """Equations that share their variables: solve each for any one, and hope."""
        plan: list[Solver] = []
        for equation in equations:
            unknowns = self._unknowns_of(equation)
            used = [solver.variable for solver in plan]
            fresh = [each for each in unknowns if each not in used] or unknowns
            if not fresh or random.random() < 0.15:
                continue
            each = random.choice(fresh)
            gaps = [
                e.arguments[0] - e.arguments[1] for e in equations if e is equation or each.shape
            ]
            joint = tuple(gap for gap in gaps if is_affine(gap, each))
            if each.shape and len(joint) > 1:
                plan.append(self._with_symmetry(Affine(each, joint)))
            elif options := self._options(equation, each):
                plan.append(self._with_symmetry(random.choice(options)))
        return plan

    def cook(self, recipe: Recipe) -> Values | None:
        """The recipe's point, with all values computed so far, if it meets the requirements."""
        self.budget.spend(self._weight + self._length)
        point = dict(recipe.choices)
        for solver in recipe.plan:
            old = point[solver.variable]
            cells = (
                old.nrows() * old.ncols()
                if isinstance(solver, Affine) and solver.variable.shape
                else 1
            )
            self.budget.spend((10 + self._weight) * cells)
            value = solver.solve(point)
            if value is not None:
                point[solver.variable] = value
        return point if all(self.holds(formula, point) for formula in self.required) else None

    def holds(self, formula: Term, point: Values) -> bool:
        before = len(point)
        truth = seems_true(formula, point)
        self.budget.spend(1 + (len(point) - before) // 2)
        return truth

    def witness(self, recipe: Recipe) -> dict[Term | str, Term]:
        point = dict(recipe.choices)
        terms = {each: literal_term(value) or ZERO for each, value in point.items()}
        for solver in recipe.plan:
            value = solver.solve(point)
            if value is not None:
                formula = solver.term if isinstance(solver, Formula) else ZERO
                terms[solver.variable] = literal_term(value) or closed(formula, terms)
                point[solver.variable] = value
        witness: dict[Term | str, Term] = {
            each: terms[each] for each in self.variables if not each.data.startswith("#")
        }
        return {**witness, **self.closed_bodies(terms)}

    def closed_bodies(self, terms: dict[Term, Term], tidy: bool = True) -> Witness:
        # A coefficient that every derivative removed is no variable of the search.
        inside = subterms(*self.bodies.values())
        unused = {t: ZERO for t in inside if t.operator == "variable" and t.data.count("#") > 1}
        close = closed if tidy else replace
        # For a sample, the body of a mapping keeps its symbolic sizes, and so its coefficients.
        return {
            name: close(body, unused | terms) if tidy or not body.shape else body
            for name, body in self.bodies.items()
        }


def _extra_work(term: Term) -> int:
    """A binder's body is evaluated many times, and a spectrum costs more than a product."""
    return 15 if term.operator in ("matrix_root", "expm", "spectral_norm") else 3 * bool(term.loose)


def _counting(term: Term) -> Sequence[Term]:
    """The arguments that are indices, limits or whole exponents."""
    counts = term.operator in (*OVER_A_RANGE, "element", "whole_power")
    return term.arguments[1:] if counts else ()


@lru_cache(maxsize=256)
def _entrywise(equation: Term) -> list[Term]:
    """An equation between written-out matrices as equations between scalars."""
    matrices = [term for term in cached_subterms(equation) if term.shape]
    written = all(has_literal_size(t) and t.operator != "matrix_variable" for t in matrices)
    if not equation.arguments[0].shape or not written:
        return [equation]
    rows = zip(*map(entries, equation.arguments), strict=True)
    return [pair for row in rows for pair in map(equal, *row)]
