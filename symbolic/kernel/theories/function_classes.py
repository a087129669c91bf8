"""Convex and Lipschitz functions, by their values alone, and what that says of their slopes.

A function here is a body, its variable and a region: all values, or the scalars of one sign.
"""

from collections.abc import Callable
from dataclasses import dataclass

from ..axioms import Law, axiom, require
from ..derivatives import differentiate, gradient, smoothness
from ..meaning import meaning
from ..operators import Definition
from ..scopes import always, fresh
from ..terms import (
    HALF,
    ONE,
    TRUE,
    VARIABLES,
    ZERO,
    Term,
    all_of,
    at_least,
    everywhere,
    greater,
    make,
    replace,
    same_shape,
    same_square,
)
from .ranges import renamed


def squared_norm(x: Term) -> Term:
    return make("trace", x.T * x) if x.shape else x**2


@dataclass(frozen=True)
class Function:
    body: Term
    variable: Term
    region: Term

    def __post_init__(self) -> None:
        y = self.variable
        require(y.operator in VARIABLES, "a function needs a variable")
        sides = [] if y.shape else [(y, ZERO), (ZERO, y)]
        signs = [relation(*pair) for pair in sides for relation in (greater, at_least)]
        require(meaning(self.region).value in (TRUE, *signs), "a region can only fix a sign")

    def at(self, term: Term, point: Term) -> Term:
        require(point.sort == self.variable.sort)
        same_shape(point, self.variable)
        return renamed(term, self.variable, point)

    def value(self, point: Term) -> Term:
        return self.at(self.body, point)

    def inside(self, point: Term) -> Term:
        return self.at(self.region, point)

    def throughout(self, formula: Callable[[Term], Term]) -> Term:
        return always(formula, self.variable, self.inside)

    def in_any_direction(self, formula: Callable[[Term, Term], Term]) -> Term:
        return self.throughout(lambda a: always(lambda d: formula(a, d), a, everywhere))

    def regular(self, point: Term) -> Term:
        """That it is defined and smooth near the point."""
        needs = [meaning(self.body).defined, smoothness(self.body, self.variable)]
        return self.at(all_of(needs), point)

    def along(self, take: Callable[[Term, Term], Term], point: Term, direction: Term) -> Term:
        """`take` gets the derivative along a variable of its own, and that variable."""
        moving = fresh(self.variable)
        taken = take(differentiate(self.body, self.variable, moving), moving)
        require(direction.sort == moving.sort)
        same_shape(direction, moving)
        return replace(self.at(taken, point), {moving: direction})

    def slope(self, point: Term, direction: Term) -> Term:
        return self.along(lambda first, d: first, point, direction)

    def curvature(self, point: Term, direction: Term) -> tuple[Term, Term]:
        """What the second derivative needs, and that it is not negative."""
        y = self.variable
        needs = self.along(lambda first, d: smoothness(first, y), point, direction)
        second = self.along(lambda first, d: differentiate(first, y, d), point, direction)
        return needs, at_least(second, 0)

    def gradient(self, point: Term) -> Term:
        return self.at(
            (gradient if point.shape else differentiate)(self.body, self.variable), point
        )

    def chords(self, sign: int = 1, bend: Term = ZERO) -> Term:
        """That sign·f + (bend/2)·‖y‖² lies below its chords."""

        def value(point: Term) -> Term:
            own = self.value(point) if sign == 1 else -self.value(point)
            return own if bend is ZERO else own + HALF * bend * squared_norm(point)

        def chord(a: Term, b: Term) -> Term:
            return always(
                lambda s: at_least(s * value(a) + (1 - s) * value(b), value(s * a + (1 - s) * b)),
                ONE,
                lambda s: make("and", at_least(s, 0), at_least(ONE, s)),
            )

        return self.throughout(lambda a: self.throughout(lambda b: chord(a, b)))

    def stretches(self, most: Term) -> Term:
        """That it stretches no distance by more than this factor, or its negative."""

        def pair(a: Term, b: Term) -> Term:
            return _within(self.value(a) - self.value(b), most, a - b)

        return self.throughout(lambda a: self.throughout(lambda b: pair(a, b)))


def _within(image: Term, most: Term, step: Term) -> Term:
    return at_least(most**2 * squared_norm(step), squared_norm(image))


def _lipschitz(body: Term, y: Term, region: Term, most: Term) -> Term:
    return make("and", at_least(most, 0), Function(body, y, region).stretches(most))


def _lipschitz_gradient(body: Term, y: Term, region: Term, most: Term) -> Term:
    """∇f exists and is L-Lipschitz exactly when (L/2)·‖y‖² − f and (L/2)·‖y‖² + f are convex."""
    return make("and", *(Function(body, y, region).chords(sign, most) for sign in (-1, 1)))


Definition("convex", ("s[sm]f", "f"), lambda *f: Function(*f).chords())
Definition("strongly_convex", ("s[sm]fs", "f"), lambda *f: Function(*f[:3]).chords(1, -f[3]))
Definition("lipschitz", ("[sm][sm]fs", "f"), _lipschitz)
Definition("lipschitz_gradient", ("s[sm]fs", "f"), _lipschitz_gradient)


@axiom("s[sm]f[sm][sm]")
def convex_tangent(body: Term, y: Term, region: Term, a: Term, b: Term) -> Law:
    """A convex function lies above its tangent at any point where it is smooth."""
    f = Function(body, y, region)
    premises = [f.chords(), f.inside(a), f.inside(b), f.regular(a)]
    return Law(premises, at_least(f.value(b), f.value(a) + f.slope(a, b - a)))


@axiom("s[sm]f[sm][sm]")
def convex_curvature(body: Term, y: Term, region: Term, a: Term, direction: Term) -> Law:
    """Where a convex function is smooth, its second derivative along any direction is ≥ 0."""
    f = Function(body, y, region)
    needs, sign = f.curvature(a, direction)
    return Law([f.chords(), f.inside(a), f.regular(a), needs], sign)


@axiom("s[sm]f")
def convex_by_curvature(body: Term, y: Term, region: Term) -> Law:
    """A smooth function is convex if its second derivative along every direction is ≥ 0."""
    f = Function(body, y, region)
    bends_up = f.in_any_direction(lambda a, d: all_of(f.curvature(a, d)))
    return Law([f.throughout(f.regular), bends_up], f.chords())


@axiom("s[sm]f")
def convex_by_slopes(body: Term, y: Term, region: Term) -> Law:
    """A smooth function is convex if ⟨∇f(a) − ∇f(b), a − b⟩ ≥ 0 for all a and b."""
    f = Function(body, y, region)

    def rises(a: Term) -> Term:
        return f.throughout(lambda b: at_least(f.slope(a, a - b), f.slope(b, a - b)))

    return Law([f.throughout(f.regular), f.throughout(rises)], f.chords())


@axiom("s[sm]fs[sm][sm]")
def interpolation(body: Term, y: Term, region: Term, most: Term, a: Term, b: Term) -> Law:
    """For convex f and (L/2)‖y‖² − f, 2L·(f(b) − f(a) − ⟨∇f(a), b − a⟩) ≥ ‖∇f(b) − ∇f(a)‖²."""
    f = Function(body, y, region)
    points = [need for point in (a, b) for need in (f.inside(point), f.regular(point))]
    gap = f.value(b) - f.value(a) - f.slope(a, b - a)
    bound = at_least(2 * most * gap, squared_norm(f.gradient(b) - f.gradient(a)))
    return Law([f.chords(), f.chords(-1, most), *points], bound)


@axiom("[sm][sm]fs[sm][sm]")
def lipschitz_slope(body: Term, y: Term, region: Term, most: Term, a: Term, step: Term) -> Law:
    """Where an L-Lipschitz f is smooth, ‖Df[d]‖ ≤ L·‖d‖ for each direction d."""
    f = Function(body, y, region)
    return Law(
        [f.stretches(most), f.inside(a), f.regular(a)], _within(f.slope(a, step), most, step)
    )


@axiom("[sm][sm]fs")
def lipschitz_by_slopes(body: Term, y: Term, region: Term, most: Term) -> Law:
    """A smooth f is L-Lipschitz if ‖Df[d]‖ ≤ L·‖d‖ at each point, for each direction d."""
    f = Function(body, y, region)
    gentle = f.in_any_direction(lambda a, d: _within(f.slope(a, d), most, d))
    return Law([f.throughout(f.regular), gentle], f.stretches(most))


@axiom("m")
def semidefinite_by_forms(p: Term) -> Law:
    """A symmetric P is semidefinite if vᵀPv ≥ 0 for all v."""
    column = make("zero", same_square(p)[0], ONE)
    forms = always(lambda v: at_least(make("trace", v.T * p * v), 0), column, everywhere)
    return Law([make("symmetric", p), forms], make("positive_semidefinite", p))
