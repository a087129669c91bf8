"""Formulas with unknown coefficients that stand in for the statement's functions."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from ....kernel.meaning import slot
from ....kernel.terms import (
    HALF,
    ONE,
    ZERO,
    Term,
    at_least,
    greater,
    make,
    number,
    replace,
    variable,
)
from ....kernel.theories.elementary import exp
from ...base.effort import Budget
from ...base.polynomials import Ring
from .folding import RATIO, added, cells_of, matrix_of, multiplied, simplified, slope

MOST_MONOMIALS = 40
Index = tuple[Term, ...]


class Family(NamedTuple):
    """A polynomial, plus a multiple of `bend(u, width)` for an affine form u.

    A column is more like a gradient than a loss, so its polynomial has one degree less.
    The solution of a differential equation has a multiple of each of its `modes` instead of a bend.
    """

    cost: int  # How late it is tried.
    degree: int
    bend: Callable[[Term, Term], Term] | None = None
    modes: Callable[[Term, Callable[[], Term]], list[Term]] | None = None
    time: int = 0  # The input that the modes are functions of.
    most_degrees: tuple[tuple[int, int], ...] = ()  # Some inputs, and its degree in each.


def _rounded_corner(u: Term, width: Term) -> Term:
    return (u**2 + width**2) ** HALF


def _two_humps(u: Term, width: Term) -> Term:
    """Bounded, with its minimum at 0. Descent is stuck at its maxima, which are at ±1."""
    return u**2 / (u**4 + 1)


def _huber(u: Term, width: Term) -> Term:
    """Its curvature falls from 1 to 0 as u passes 0. Tight rates are attained near such a loss."""
    return number(fmpq(1, 4)) * (u**2 - u * _rounded_corner(u, width))


QUADRATIC, CUBIC = Family(0, 2), Family(2, 3)
# All sequences share one ratio, so that a linear recurrence between them can hold.
GEOMETRIC = Family(1, 0, lambda u, ratio: ratio**u)
FAMILIES = (
    QUADRATIC,
    Family(2, 1, _rounded_corner),
    Family(2, 1, _two_humps),
    Family(3, 2, _huber),
    Family(3, 1, lambda u, width: make("tanh", u)),
    Family(4, 1, lambda u, width: make("exp", u)),
    Family(4, 4),
)
# Quadratics, but of so low a degree in some inputs that a "for all" loses its variable.
STEADY = Family(0, 2)

_RATE, _OTHER_RATE = variable("#rate"), variable("#other_rate")


def _oscillation(time: Term, unknown: Callable[[], Term]) -> list[Term]:
    return [exp(_RATE * time) * make(wave, _OTHER_RATE * time) for wave in ("cos", "sin")]


# These solve linear equations with constant coefficients. The second gives each entry its own
# rate, as a diagonal matrix does. The others share theirs, so that entries can be coupled.
FLOWS = (
    Family(0, 0, modes=lambda time, unknown: [exp(_RATE * time)]),
    Family(0, 0, modes=lambda time, unknown: [exp(unknown() * time)]),
    Family(1, 1, modes=lambda time, unknown: [exp(_RATE * time), exp(_OTHER_RATE * time)]),
    Family(1, 0, modes=_oscillation),
)
# A repeated rate, as at critical damping; a rate that grows with time; the logistic equation.
RESONANCE = Family(1, 0, modes=lambda time, unknown: [exp(_RATE * time), time * exp(_RATE * time)])
GAUSSIAN = Family(0, 0, modes=lambda time, unknown: [exp(_RATE * time**2 + _OTHER_RATE * time)])
SIGMOID = Family(0, 0, modes=lambda time, unknown: [make("tanh", _RATE * time + unknown())])


class NotAnIndex(Exception):
    """The function of this name takes more than whole numbers in this input."""


class StandIn:
    """One function. At each value of its indices it is another member of the family.

    An index is an input that is only ever a literal number. So a sequence is the case with no
    other input, where each member is one unknown.
    """

    def __init__(
        self,
        application: Term,
        inputs: Sequence[Term],
        shape: tuple[int, int] | None,
        family: Family,
        moving: Collection[int],
    ) -> None:
        self.name, self.shape = application.data[0], shape
        is_column = application.shape not in (None, (ONE, ONE))
        self._degree = family.degree - (is_column and family.degree > 1)
        self.sign = application.data[2] if application.operator == "apply" else "real"
        self.slots = [slot(place, each.shape) for place, each in enumerate(inputs)]
        self.indices = [i for i, each in enumerate(inputs) if i not in moving and not each.shape]
        self.coefficients: list[Term] = []
        self.amplitudes: list[Term] = []  # The coefficients of the modes.
        self.needs: list[Term] = []
        self._family = family
        self.cells = {
            (place, cell): variable(f"#{place}.{cell}")
            for place, each in enumerate(inputs)
            if place not in self.indices
            for cell in range(len(cells_of(each)))
        }
        self._members: dict[Index, Term] = {}
        self._slopes: dict[tuple[Term, Term], Term] = {}
        self._bend = self.centre = ZERO
        if family.bend and self.cells:
            # All members share it, so that it can cancel in a sum over them.
            first, *others = self.cells.values()
            self.centre, width = (
                (ZERO, RATIO) if family is GEOMETRIC else (self._unknown(), self._unknown())
            )
            form = added([first, *(self._unknown() * each for each in others), -self.centre])
            self._bend = family.bend(form, width)
            self.needs.append(greater(width, 0))

    def _unknown(self) -> Term:
        self.coefficients.append(variable(f"#{self.name}#{len(self.coefficients)}"))
        return self.coefficients[-1]

    def _monomials(self) -> list[tuple[Term, ...]]:
        degrees, most = range(self._degree + 1), self._family.most_degrees
        return [
            tuple(self.cells[key] for key in keys)
            for degree in degrees
            for keys in combinations_with_replacement(self.cells, degree)
            if all(sum(place == own for place, _ in keys) <= limit for own, limit in most)
        ]

    def _solution(self, modes: Sequence[Term], time: Term) -> Term:
        """Its coefficients are affine in the other inputs, such as the start."""
        others = [ONE, *(cell for cell in self.cells.values() if cell is not time)]
        powers = [multiplied([time] * degree) for degree in range(self._degree + 1)]
        if self.sign != "real":  # Sums of these plainly keep their sign.
            others, powers, modes = [ONE], [ONE], [x for x in modes if x.operator == "exp"]
        steady, moving = (
            {self._unknown(): multiplied([other, each]) for each in part for other in others}
            for part in (powers, modes)
        )
        self.amplitudes += moving
        if self.sign != "real":
            *rest, last = *steady, *moving
            self.needs += [*(at_least(each, 0) for each in rest), greater(last, 0)]
        return added(map(multiplied, (steady | moving).items()))

    def _scalar(self) -> Term:
        if self._family.modes and (time := self.cells.get((self._family.time, 0))):
            return self._solution(self._family.modes(time, self._unknown), time)
        cells, monomials = self.cells, self._monomials()
        if self._bend is not ZERO:
            monomials.insert(0, (self._bend,))
        body = added(multiplied([self._unknown(), *m]) for m in monomials[:MOST_MONOMIALS])
        if self.sign == "real":
            return body
        least = self._unknown() if cells else body
        self.needs.append(
            make("greater" if self.sign == "positive" else "greater_equal", least, ZERO)
        )
        return least + body**2 if cells else body

    def _member(self, index: Index) -> Term:
        if index not in self._members:
            rows, columns = self.shape or (1, 1)
            grid = [[self._scalar() for _ in range(columns)] for _ in range(rows)]
            self._members[index] = matrix_of(grid) if self.shape else grid[0][0]
        return self._members[index]

    def at(self, inputs: Sequence[Term], moved: Sequence[tuple[int, int]]) -> Term:
        """Its value, after a derivative in each of these cells of its inputs."""
        for place in self.indices:
            if inputs[place].operator != "number" or any(place == each for each, _ in moved):
                raise NotAnIndex(self.name, place)
        body = self._member(tuple(inputs[place] for place in self.indices))
        for cell in moved:
            key = body, self.cells[cell]
            if key not in self._slopes:
                self._slopes[key] = slope(*key)
            body = self._slopes[key]
        values = {name: cells_of(inputs[i])[cell] for (i, cell), name in self.cells.items()}
        return simplified(body, values) if values else body

    def body(self, value: Callable[[Term], Term]) -> Term:
        """For a witness: the members at these coefficients, interpolated in the indices."""
        members = {index: cells_of(value(member)) for index, member in self._members.items()}
        cells = [
            self._interpolated({index: member[cell] for index, member in members.items()})
            for cell in range(math.prod(self.shape or ()))
        ]
        return make("matrix", *cells, data=self.shape) if self.shape else cells[0]

    def _interpolated(self, members: dict[Index, Term]) -> Term:
        places = {}
        for (place, cell), name in self.cells.items():
            whole = self.slots[place]
            columns = int(whole.columns.data) if whole.shape else 1
            places[name] = (
                make("entry", whole, data=divmod(cell, columns)) if whole.shape else whole
            )
        nodes = [list(dict.fromkeys(values)) for values in zip(*members, strict=True)]

        def lagrange(index: Index) -> Term:
            return multiplied(
                added([self.slots[place], -other]) * number(1 / (own.data - other.data))
                for place, own, others in zip(self.indices, index, nodes, strict=True)
                for other in others
                if other is not own
            )

        weighted = [(lagrange(index), member) for index, member in members.items()]
        if not weighted:
            return ZERO if self.sign == "real" else ONE
        if self.sign == "real":
            whole = added(map(multiplied, weighted))
            ring = Ring(Budget(math.inf))
            # Multiplying out would scatter each irrational value over all the powers.
            if all(ring.atoms[atom].operator == "variable" for atom in ring.of(whole).degrees):
                whole = ring.term(ring.of(whole))
        elif len(set(members.values())) == 1:
            whole = weighted[0][1]
        else:
            # This has its sign between the indices too, and plainly so.
            literal = [each for each in members.values() if each.operator == "number"]
            least = min(literal, key=lambda each: each.data, default=ZERO)
            squares = (weight**2 * (member - least) for weight, member in weighted)
            whole = simplified(added([least, *squares]))
        return replace(whole, places)
