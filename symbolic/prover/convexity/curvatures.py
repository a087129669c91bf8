"""All that is known of how one function bends: ±f + (c/2)·‖y‖² is convex, for some c."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from flint import fmpq

from ...kernel.scopes import guard, unit
from ...kernel.terms import (
    HALF,
    ONE,
    TRUE,
    ZERO,
    Term,
    at_least,
    equal,
    greater,
    make,
    number,
    subterms,
    zero_like,
)
from ...kernel.theories.function_classes import Function, squared_norm
from ..base.polynomials import Polynomial
from ..base.quantifiers import for_all_of
from ..base.steps import Step, assume, axiom, combine, evaluated, multiplied, parts
from ..context import Context
from .forms import inner
from .norms import square
from .recognition import Member, opened


class Side(NamedTuple):
    """`step` shows that `function`, which is sign·f + (bend/2)·‖y‖², is convex."""

    sign: int
    bend: Term
    function: Function
    step: Step

    @property
    def reason(self) -> str:
        kind = "convexity" if self.bend is ZERO else "a bound on the curvature"
        return "concavity" if self.sign < 0 and self.bend is ZERO else kind


@lru_cache(maxsize=256)
def _first_order(function: Function, point: Term) -> tuple[Term, Term]:
    return function.value(point), function.gradient(point)


class Curvatures:
    """Of the sides with one sign, only the strongest are kept."""

    def __init__(self, context: Context, function: Function, sides: Sequence[Side]) -> None:
        self._context, self.function = context, function
        self.sides: list[Side] = []
        for side in sides:
            if not any(self._implies(other, side) for other in self.sides):
                self.sides = [x for x in self.sides if not self._implies(side, x)] + [side]

    @staticmethod
    def of(context: Context, members: Sequence[tuple[Member, Step]]) -> list[Curvatures]:
        ring = context.ring
        groups: dict[object, tuple[Function, list[Side]]] = {}
        for (own, _), step in members:
            y = make(own.variable.operator, *own.variable.arguments, data="#point")
            own = Function(own.value(y), y, own.inside(y))
            (key,) = ring.of(squared_norm(y)).terms
            bend, rest = [], []
            for monomial, value in ring.of(own.body).terms.items():
                others = [x for x in monomial if x not in key]
                is_square = len(monomial) == len(others) + len(key) and {*key} <= {*monomial}
                if is_square and y not in subterms(*(ring.atoms[x] for x in others)):
                    bend.append((tuple(others), 2 * value))
                else:
                    rest.append((monomial, value))
            if body := Polynomial(rest):
                sign = 1 if body.content() > 0 else -1
                function = Function(ring.term(body.scaled(sign)), y, own.region)
                side = Side(sign, ring.term(Polynomial(bend)), own, step)
                groups.setdefault(function, (function, []))[1].append(side)
        return [Curvatures(context, *group) for group in groups.values()]

    def _implies(self, side: Side, other: Side) -> bool:
        is_alike = side.sign == other.sign
        return is_alike and bool(self._context.side_condition(at_least(other.bend, side.bend)))

    def own(self, point: Term) -> tuple[Term, Term]:
        """The value and the gradient of f."""
        tidy, (value, slope) = (
            self._context.structured.links.tidy,
            _first_order(self.function, point),
        )
        return tidy(value), tidy(slope)

    def at(self, side: Side, point: Term) -> tuple[Term, Term]:
        value, slope = (x if side.sign > 0 else -x for x in self.own(point))
        if side.bend is ZERO:
            return value, slope
        return value + HALF * side.bend * squared_norm(point), slope + side.bend * point

    def tangent(self, side: Side, a: Term, b: Term) -> Term:
        """As a textbook writes it."""
        (value, slope), (other, _) = self.own(a), self.own(b)
        ring, bound = self._context.ring, value + inner(slope, b - a)
        if side.bend is not ZERO:
            factor = ring.term(ring.of(side.bend).scaled(fmpq(-side.sign, 2)))
            bound = bound + factor * squared_norm(b - a)
        return at_least(other, bound) if side.sign > 0 else at_least(bound, other)

    @cached_property
    def pairs(self) -> list[tuple[Side, Side, Term]]:
        """A convex function, its complement, and the constant of its gradient."""
        ring, found = self._context.ring, []
        lowers = [side for side in self.sides if side.sign > 0]
        # Multipliers are often simpler for plain convexity than for the stronger fact.
        lowers += [plain for side in lowers[:1] if (plain := self._plain(side))]
        for lower in lowers:
            for upper in (side for side in self.sides if side.sign < 0):
                found.append((lower, upper, ring.term(ring.of(lower.bend + upper.bend))))
        return found

    @property
    def is_strict(self) -> bool:
        """Whether each pair leaves the curvature some room."""
        signs = [self._context.side_condition(greater(x, 0)) for *_, x in self.pairs]
        return bool(signs) and all(signs)

    def _plain(self, side: Side) -> Side | None:
        """A strongly convex function is convex."""
        context = self._context
        if side.bend is ZERO or not (sign := context.side_condition(at_least(-side.bend, 0))):
            return None
        variables, guards, body = opened(context, self.function.chords())
        step = side.step
        for value, inside in zip(variables, guards, strict=True):
            step = axiom("instance", step.formula, value, using=[step, assume(inside)])
        gap = multiplied([sign, *parts(assume(guards[2])), square(variables[0] - variables[1])])
        weaker = for_all_of(variables, guards, combine(body, step, (gap, HALF)))
        return Side(1, ZERO, self.function, weaker)

    def in_order(self, lower: Side, upper: Side, constant: Term) -> Step | None:
        """That μ ≤ L, from the chords between two points."""
        y = self.function.variable
        if self.function.region is not TRUE:
            return None
        apart = unit(y.rows, y.columns, ZERO, ZERO) if y.shape else ONE
        chords = []
        for step in (lower.step, upper.step):
            for value in (apart, zero_like(y), HALF):
                inside = evaluated(guard(step.formula, value))
                step = axiom("instance", step.formula, value, using=[step, inside])
            chords.append((step, number(8)))
        length = self._context.structured.links.alike(equal(squared_norm(apart), 1))
        return combine(at_least(constant, 0), *chords, (length, -constant))
