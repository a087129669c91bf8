"""The solution of u′ = Mu + b with constant M and b, at the times that a statement speaks of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from ...kernel.normal_form import Expansion
from ...kernel.terms import VARIABLES, ZERO, Term, equal, make, subterms, zero_like
from ..base.polynomials import Ring
from ..base.steps import Step, combine
from ..context import Context
from ..matrix.equations import matrix_term
from .equations import TIME, at, moves, times_in
from .growth import carried, factor
from .intervals import Flow, Interval, between
from .rates import as_a_rate, coefficient, slope_of

MOST_TIMES = 4


def add_solutions(context: Context, flow: Flow, paths: Sequence[Term], goal: Term) -> None:
    """Each of these paths that has a linear equation is written by its value at the start."""
    for path in paths:
        start, *times = times_in([path], *flow.facts, goal) or [ZERO]
        for time in times[:MOST_TIMES]:
            step = None
            with context.ring.budget.share(0.4):
                step = between(context, flow, start, time, partial(_solve, path, goal))
            if not step:
                break
            adopt(context, step)
            context.used.add(("solved", path))


def adopt(context: Context, solution: Step) -> None:
    """From now on, write the right side for the value of a path on the left."""
    value = solution.formula.arguments[0]
    if value.shape:
        context.matrices.introduce(solution.formula)
        context.matrices.replace_letter(solution)
    else:
        context.define(solution, value)
    context.remember(solution)


def _solve(path: Term, goal: Term, outer: Context, interval: Interval) -> Step | None:
    ring, start, end = outer.ring, interval.start, interval.end
    field = slope_of(interval, path)
    (own,) = ring.algebra.expand(path)
    linear = coefficient(ring, field, own)
    rate = as_a_rate(ring, linear, path)
    rest = ring.algebra.expand(matrix_term(ring, field, path.shape) - rate * path)
    drift = matrix_term(ring, rest, path.shape)
    # The exponential of a matrix is costly, and of little use unless the statement has one.
    is_wanted = any(x.operator == "expm" for x in subterms(goal, *interval.flow.facts))
    if moves(drift) or (rate.shape and not is_wanted):
        return None
    if rate is ZERO:
        particular = TIME * drift
    else:
        particular = _rest_point(interval, rate, drift, _quotient(ring, rest, linear, path), goal)
    if not (step := carried(interval, path - particular, rate)):
        return None
    value = at(particular, end) + factor(rate, start, end) * at(path - particular, start)
    return combine(equal(at(path, end), value), step)


def _quotient(ring: Ring, drift: Expansion, rate: Expansion, like: Term) -> Term:
    """A guess at x with Mx + b = 0: the terms of b that start with the longest term of M."""
    scalars, word = longest = max(rate, key=lambda each: (len(each[1]), len(each[0])))
    terms: Expansion = {}
    for (own, letters), value in drift.items():
        if letters[: len(word)] == word and Counter(scalars) <= Counter(own):
            left = tuple(sorted((Counter(own) - Counter(scalars)).elements()))
            terms[left, letters[len(word) :]] = -value / rate[longest]
    return matrix_term(ring, terms, like.shape)


def _rest_point(interval: Interval, rate: Term, drift: Term, quotient: Term, goal: Term) -> Term:
    """One that the statement names is the most use."""
    context = interval.context

    def guesses() -> Iterator[Term]:
        yield quotient
        named = subterms(goal, *interval.flow.facts) if drift.shape else []
        yield from (x for x in named if x.operator in VARIABLES and x.shape == drift.shape)

    for guess in guesses():
        field = rate * guess + drift
        if not context.ring.algebra.expand(field):
            return guess
        if field.shape and context.matrices.rewriter.rewrites(equal(field, zero_like(field))):
            return guess
    return -(make("pseudoinverse", rate) if rate.shape else rate**-1) * drift
