"""Weights for Hölder's inequality, guessed in floating point. No verdict rests on a guess."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, permutations
from itertools import product as tuples
from math import gcd, prod
from typing import Any, NamedTuple

from ...kernel.terms import ONE, Term, fold, number, product, replace, subterms, total
from ..base.polynomials import Ring
from ..base.steps import difference
from ..base.values import nearest_fraction

Array = Any
Points = dict[Term, Array]

MOST_PERMUTED = 5
_LARGEST_COEFFICIENT = {1: 1, 2: 12, 3: 8, 4: 3, 5: 2}  # By the number of variables.
_SPREADS = (0.03, 0.3, 1, 2, 4)
_DRAWS = 60
_ROUNDING = 1e-10


class Sum(NamedTuple):
    """The claim that the `terms` sum to at least `bound` if `is_large`, and else to at most it."""

    terms: list[Term]
    factors: list[Term]  # Each term without its roots.
    bound: Term
    order: int  # The power that frees each term of its roots.
    is_large: bool


def likely_weights(ring: Ring, facts: Sequence[Term], claim: Sum) -> Iterator[list[Term]]:
    """Those with which what is left to prove holds at every drawn point, the simplest first."""
    import numpy

    inside = subterms(*claim.terms, claim.bound, *facts)
    variables = sorted((x for x in inside if x.operator == "variable"), key=lambda x: x.data)
    ring.budget.spend(1_000 + 20 * len(inside))
    with numpy.errstate(all="ignore"):
        points = _points(variables, facts)
        if len(points[variables[0]]) < _DRAWS // 4:
            return
        found = list(_scaled(claim, points))
        if len(variables) <= MOST_PERMUTED and (maps := _symmetries(claim.terms, points)):
            ring.budget.spend(5_000)
            found += _symmetric(claim, points, maps)
    yield from found


def _value(term: Term, points: Points) -> Array:
    import numpy

    def visit(each: Term, parts: list[Array]) -> Array:
        if each.operator == "number":
            return numpy.float64(each.data if each.data.height_bits() < 1_000 else "nan")
        if each.operator in ("add", "multiply"):
            return sum(parts) if each.operator == "add" else prod(parts)
        return parts[0] ** parts[1] if each.operator == "power" else numpy.float64("nan")

    return fold(term, visit, dict(points)) + 0 * next(iter(points.values()))


def _points(variables: list[Term], facts: Sequence[Term]) -> Points:
    """Positive points that meet the facts: on the diagonal, near it, and far from it."""
    import numpy

    spreads = numpy.repeat([0, *_SPREADS], [1, *[_DRAWS] * len(_SPREADS)])
    random = numpy.random.default_rng(0)
    drawn = numpy.exp(random.normal(size=(len(variables), len(spreads))) * spreads)
    for equation in [difference(fact) for fact in facts if fact.operator == "equal"][:1]:
        low, high = numpy.full(len(spreads), -30.0), numpy.full(len(spreads), 30.0)

        def sign(scale: Array, equation: Term = equation, drawn: Array = drawn) -> Array:
            return _value(equation, dict(zip(variables, drawn * numpy.exp(scale), strict=True))) > 0

        start = sign(low)
        for _ in range(56):
            middle = (low + high) / 2
            same = sign(middle) == start
            low, high = numpy.where(same, middle, low), numpy.where(same, high, middle)
        drawn = drawn * numpy.exp(low)
    kept = numpy.ones(len(spreads), dtype=bool)
    for fact in (each for each in facts if each.operator != "unequal"):
        gap = _value(difference(fact), dict(zip(variables, drawn, strict=True)))
        kept &= ~(abs(gap) > 1e-9 if fact.operator == "equal" else gap < 0)
    return dict(zip(variables, drawn[:, kept], strict=True))


def _suffices(claim: Sum, points: Points, weights: Sequence[Array]) -> Array:
    """For each row of the weights, whether Hölder's bound is enough at every point."""
    n, bound, whole = claim.order, _value(claim.bound, points), sum(weights)
    pairs = [
        (_value(t, points) / bound, w / whole) for t, w in zip(claim.terms, weights, strict=True)
    ]
    load: Array = sum(w * (w / t) ** n if claim.is_large else w * (t / w) ** n for t, w in pairs)
    return (load <= 1 + _ROUNDING).all(axis=-1)


def _shapes(claim: Sum) -> list[list[Term]]:
    return [[ONE] * len(claim.terms), claim.factors, [term**claim.order for term in claim.terms]]


def _scaled(claim: Sum, points: Points) -> Iterator[list[Term]]:
    """Weights in proportion to the terms at the point where the claim is tightest."""
    values = [_value(term, points) for term in claim.terms]
    tightest = abs(sum(values) / _value(claim.bound, points) - 1).argmin()
    for shape in _shapes(claim):
        ratios = [
            (x / _value(each, points))[tightest] for x, each in zip(values, shape, strict=True)
        ]
        for most in (4, 60) if all(0 < ratio < 1e100 for ratio in ratios) else ():
            numbers = (number(nearest_fraction(ratio / min(ratios), most)) for ratio in ratios)
            weights = [scale * each for scale, each in zip(numbers, shape, strict=True)]
            if _suffices(claim, points, [_value(weight, points) for weight in weights]):
                yield weights
                break


def _symmetries(terms: Sequence[Term], points: Points) -> list[dict[Term, Term]] | None:
    """For each term, a renaming of the variables that turns the first into it."""
    import numpy

    variables = list(points)
    shifts = [(*variables[k:], *variables[:k]) for k in range(len(variables))]
    wanted = [_value(term, points) for term in terms]
    maps: dict[int, dict[Term, Term]] = {}
    for order in [*shifts, *permutations(variables)]:
        renaming = dict(zip(variables, order, strict=True))
        value = _value(terms[0], {old: points[new] for old, new in renaming.items()})
        for place, each in enumerate(wanted):
            if place not in maps and numpy.allclose(value, each, rtol=1e-8, atol=0):
                maps[place] = renaming
        if len(maps) == len(terms):
            return [maps[place] for place in range(len(terms))]
    return None


def _symmetric(claim: Sum, points: Points, maps: list[dict[Term, Term]]) -> Iterator[list[Term]]:
    """A monomial or a part of the term, times a linear form with small coefficients."""
    import numpy

    variables = list(points)
    span = range(_LARGEST_COEFFICIENT[len(variables)] + 1)
    rows = sorted((row for row in tuples(span, repeat=len(variables)) if gcd(*row) == 1), key=sum)
    forms = [numpy.array(rows) @ numpy.array([points[each[x]] for x in variables]) for each in maps]
    monomials = [product(m) for n in (1, 2) for m in combinations_with_replacement(variables, n)]
    plain, *parts = (shape[0] for shape in _shapes(claim))
    for factor in dict.fromkeys([plain, *monomials, *parts]):
        factors = [replace(factor, each) for each in maps]
        weights = [_value(each, points) * form for each, form in zip(factors, forms, strict=True)]
        for place in numpy.flatnonzero(_suffices(claim, points, weights))[:2]:
            pairs = zip(rows[place], variables, strict=True)
            weight = factor * total(number(count) * x for count, x in pairs if count)
            yield [replace(weight, each) for each in maps]
