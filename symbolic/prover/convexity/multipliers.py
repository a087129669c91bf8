"""The multipliers that leave a sum of squares, when the facts are taken from the goal.

Each multiplier is a combination of monomials in the parameters. A semidefinite program finds the
coefficients, at sample values of the parameters. Nothing rests on the samples: the signs of what
it finds are proved afterwards, for all values.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from flint import fmpq, fmpz_mat

from ...kernel.terms import Term, at_least
from ...kernel.terms import product as product_term
from ..base.polynomials import Monomial, Polynomial
from ..base.steps import Step
from ..context import Context
from ..solvers.matrix_inequalities import Equation, System, is_feasible, sparse_point
from ..structured.weights import closed_sums
from .forms import Form, Forms, Unsuitable, accumulate, times
from .hypotheses import Fact, Knowledge
from .parameters import Parameters, Point, Ratio

MOST_UNKNOWNS = 700


class Column(NamedTuple):
    """One unknown's share of the remainder: `factor` times a form, which may be a fact's."""

    factor: Ratio
    form: Form
    fact: int | None


class Estimate:
    """That the goal is non-negative, once some multiple of each of `extras` is added to it."""

    def __init__(
        self, context: Context, known: Knowledge, goal: Term, extras: Sequence[Term] = ()
    ) -> None:
        self.context, self.goal_term = context, goal
        scalars = [goal, *extras, *(fact.formula for fact in known.facts)]
        self.forms = Forms(context, scalars, known.vectors, known.equations, known.names)
        self.goal, self.extras = self.forms.of(goal), [*map(self.forms.of, extras)]
        self.facts = self._useful([(fact, self.forms.of(fact.formula)) for fact in known.facts])
        self._signs: dict[Monomial, Step | None] = {}

    def _useful(self, facts: list[tuple[Fact, Form]]) -> list[tuple[Fact, Form]]:
        """Not those that say nothing, nor those with a term that no other could cancel."""
        facts = [(fact, form) for fact, form in facts if not self._is_a_square(form)]
        while True:
            forms = [self.goal, *self.extras, *(form for _, form in facts)]
            keys = [key for form in forms for key in form if key and key not in self.forms.pairs]
            lonely = {key for key in keys if keys.count(key) == 1}
            kept = [(fact, form) for fact, form in facts if any(form) and lonely.isdisjoint(form)]
            if len(kept) == len(facts):
                return kept
            facts = kept

    def _is_a_square(self, form: Form) -> bool:
        places = [self.forms.pairs.get(key, ()) for key in form]
        is_square = len(form) == 1 and len(set(places[0])) == 1
        return is_square and all(x.top.is_one() and x.bottom.is_one() for x in form.values())

    def sign_of(self, key: Monomial) -> Step | None:
        """That a term other than an inner product is non-negative, so that some may be left."""
        if key not in self._signs:
            term = product_term(self.forms.ring.monomial_factors(key))
            is_new = closed_sums(term) and not self.context.described.keys() >= set(key)
            # To look into a sum costs more than the rest of the program.
            self._signs[key] = None if is_new else self.context.side_condition(at_least(term, 0), 0)
        return self._signs[key]

    @cached_property
    def _all_forms(self) -> list[Form]:
        # A goal of 0 has the dimension of what is added to it.
        return [
            self.goal or next(filter(None, self.extras), {}),
            *(form for _, form in self.facts),
            *self.extras,
        ]

    @cached_property
    def _gradings(self) -> list[list[int]]:
        """The scalings that keep each form homogeneous, as weights of parameters, then forms."""
        forms, field = self.forms, self.forms.parameters
        width = len(field.atoms)
        places: dict[Any, int] = {k: k for k in range(width + len(self._all_forms))}
        rows: dict[Any, None] = {}

        def homogeneous(polynomial: Any) -> list[int]:
            first, *others = (row[:width] for row in polynomial.monoms())
            rows.update(
                (
                    tuple((k, int(a - b)) for k, (a, b) in enumerate(zip(first, x, strict=True))),
                    None,
                )
                for x in others
            )
            return [int(n) for n in first]

        for place, form in enumerate(self._all_forms):
            for key, value in form.items():
                sides = zip(homogeneous(value.top), homogeneous(value.bottom), strict=True)
                names: list[Any] = [("vector", i) for i in forms.pairs.get(key, ())] or [
                    (x,) for x in key
                ]
                own = [(places.setdefault(name, len(places)), 1) for name in names]
                rows[*((k, a - b) for k, (a, b) in enumerate(sides)), *own, (width + place, -1)] = (
                    None
                )
        for limit in self.context.system.inequalities:
            if set(limit.degrees) <= {*field.atoms}:
                homogeneous(field.of(limit).top)
        table = [[0] * len(places) for _ in range(len(rows) + 1)]
        for line, row in zip(table, rows, strict=False):
            for place, value in row:
                line[place] += value
        self.context.ring.budget.spend(len(table) * len(places) // 50)
        matrix = fmpz_mat(table)
        kernel, nullity = (matrix.transpose() * matrix).nullspace()
        return [[int(x) for x in row] for row in kernel.transpose().tolist()[:nullity]]

    @cached_property
    def _dividing(self) -> list[int]:
        """The parameters that may divide: those with a dimension, which cannot be 0."""
        system, atoms = self.context.system, self.forms.multiplying
        return [
            place
            for place, atom in enumerate(atoms)
            if any(row[place] for row in self._gradings) and system.is_nonzero(Polynomial.of(atom))
        ]

    @cached_property
    def _by_weight(self) -> dict[tuple[int, ...], list[tuple[int, ...]]]:
        count, found = len(self.forms.multiplying), dict[Any, list[tuple[int, ...]]]()
        most = 5 if count < 4 else 4 if count < 6 else 3
        options: list[tuple[int, ...]] = [()]
        for place in range(count):
            span = range(-3 if place in self._dividing else 0, most + 1)
            options = [(*x, n) for x, n in product(options, span) if _size((*x, n)) <= most]
        self.context.ring.budget.spend(len(options))
        for powers in sorted(options, key=_size):
            weight = tuple(sum(map(int.__mul__, powers, row)) for row in self._gradings)
            found.setdefault(weight, []).append(powers)
        return found

    @cached_property
    def _denominator(self) -> Ratio:
        """The goal's, less the parameters that may divide anyway."""
        field = self.forms.parameters
        common = field.denominator(self.goal.values())
        lowest = [min(column) for column in zip(*common.top.monoms(), strict=True)]
        lone = [int(n) * (place in self._dividing) for place, n in enumerate(lowest)]
        return common / field.monomial(lone)

    def factors(self, place: int, degree: int) -> list[Ratio]:
        """What may multiply the form at this place of the facts, and then the extras."""
        field, below = self.forms.parameters, self._denominator
        width, powers = len(field.atoms), [int(n) for n in below.top.monoms()[0]]
        weight = tuple(
            row[width] - row[width + 1 + place] + sum(map(int.__mul__, powers[:width], row))
            for row in self._gradings
        )
        options = self._by_weight.get(weight, [])
        padding = (0,) * (width - len(self.forms.multiplying))
        return [
            field.monomial(each + padding) / below
            for each in options
            if _size(each) <= _size(options[0]) + degree
        ]

    def points(self, count: int) -> list[Point]:
        field = self.forms.parameters
        poles = {str(x.bottom): x.bottom for form in self._all_forms for x in form.values()}
        atoms = [field.of(Polynomial.of(field.atoms[place])).top for place in self._dividing]
        if points := field.points([*poles.values(), *atoms], count):
            return points
        raise Unsuitable

    def remainder(self, multipliers: Sequence[Ratio]) -> Form:
        form = dict(self.goal)
        for (_, own), multiplier in zip(self.facts, multipliers, strict=True):
            accumulate(form, times(own, -multiplier) if multiplier else ())
        return form


def _size(powers: Sequence[int]) -> int:
    return sum(map(abs, powers))


class Solution(NamedTuple):
    """How much of each extra to add, and for each estimate the multiplier of each fact."""

    extras: list[Any]
    multipliers: list[list[Ratio]]


def could_hold(estimate: Estimate) -> bool:
    """Whether numbers will do for multipliers, at each of a few values of the parameters."""
    one, budget = estimate.forms.parameters.one, estimate.context.ring.budget
    columns = [Column(-one, form, place) for place, (_, form) in enumerate(estimate.facts)]
    return all(
        is_feasible(_system([(estimate, dict(enumerate(columns)), [point])], len(columns)), budget)
        for point in estimate.points(4)[-2:]
    )


def solve(estimates: Sequence[Estimate], degree: int, samples: int) -> Solution | None:
    """The estimates share the coefficients of their extras."""
    count = shared = len(estimates[0].extras)
    parts = []
    for estimate in estimates:
        one = estimate.forms.parameters.one
        columns = {k: Column(one, form, None) for k, form in enumerate(estimate.extras)}
        factors = [estimate.factors(place, degree) for place in range(len(estimate.facts))]
        for place, (_, form) in enumerate(estimate.facts):
            for factor in factors[place]:
                columns[count], count = Column(-factor, form, place), count + 1
        # With fewer points than monomials, a multiplier could be anything between them.
        needed = max([samples, *(3 * len(each) // 2 for each in factors)])
        parts.append((estimate, columns, estimate.points(needed)))
    budget = estimates[0].context.ring.budget
    if count > MOST_UNKNOWNS or not (values := sparse_point(_system(parts, count, True), budget)):
        return None
    found = []
    for estimate, columns, _ in parts:
        found.append([estimate.forms.parameters.zero] * len(estimate.facts))
        for k, (factor, _, fact) in columns.items():
            if fact is not None and values[k]:
                found[-1][fact] += factor.scaled(-values[k])
    return Solution(values[:shared], found)


Part = tuple[Estimate, dict[int, Column], list[Point]]


def _system(parts: Sequence[Part], count: int, is_general: bool = False) -> System:
    """Unless it `is_general`, terms need cancel only at the given points."""
    import numpy

    equations: list[Equation] = []
    signs, blocks, sizes = [numpy.zeros(count + 1)], [], numpy.zeros(count + 1)
    for estimate, own, points in parts:
        columns = {**own, count: Column(estimate.forms.parameters.one, estimate.goal, None)}
        keys = list(dict.fromkeys(key for column in columns.values() for key in column.form))
        pairs = {key: estimate.forms.pairs[key] for key in keys if key in estimate.forms.pairs}
        signed = [key for key in keys if key not in pairs and estimate.sign_of(key)]
        exact = [key for key in keys if key not in pairs and key not in signed]
        equations += [
            x
            for key in exact
            if is_general
            for x in _cancelling(estimate.forms.parameters, columns, key)
        ]
        used = sorted({i for pair in pairs.values() for i in pair})
        for point in points:
            estimate.context.ring.budget.spend(20 + len(columns) // 2)
            table, factors = _table(columns, keys, point, count)
            at = dict(zip(keys, table.T, strict=True))
            signs += [at[key] for key in signed]
            equations += [dict(enumerate(at[key])) for key in exact if not is_general]
            blocks.append(numpy.zeros((count + 1, len(used), len(used))))
            for key, pair in pairs.items():
                i, j = map(used.index, pair)
                blocks[-1][:, i, j] += at[key] / 2
                blocks[-1][:, j, i] += at[key] / 2
            lengths = abs(table).max(axis=1, initial=0)
            lengths /= (lengths[count] or lengths.max() or 1) * len(points)
            sizes += lengths
            rows: dict[int, Any] = {}
            for k, column in own.items():
                if column.fact is not None and estimate.facts[column.fact][0].is_inequality:
                    rows.setdefault(column.fact, numpy.zeros(count + 1))[k] = -factors[k]
            signs += rows.values()
    return System(equations, numpy.array(signs).T, blocks, sizes[:count])


def _table(
    columns: dict[int, Column], keys: list[Monomial], point: Point, count: int
) -> tuple[Any, Any]:
    """At one point: each unknown's coefficient of each key, and its factor."""
    import numpy

    table, factors = numpy.zeros((count + 1, len(keys))), numpy.zeros(count + 1)
    rows: dict[int, Any] = {}
    for k, (factor, form, _) in columns.items():
        if id(form) not in rows:
            rows[id(form)] = numpy.array([form[x].at(point) if x in form else 0.0 for x in keys])
        factors[k] = factor.at(point)
        table[k] = factors[k] * rows[id(form)]
    return table, factors


def _cancelling(field: Parameters, columns: dict[int, Column], key: Monomial) -> list[Equation]:
    """That the key's coefficient vanishes, for all values of the parameters."""
    values = {k: x.factor * x.form[key] for k, x in columns.items() if key in x.form}
    common = field.denominator(values.values())
    equations: dict[Any, Equation] = {}
    for k, value in values.items():
        for powers, coefficient in (value * common).top.terms():
            equations.setdefault(powers, {})[k] = fmpq(coefficient)
    return list(equations.values())
