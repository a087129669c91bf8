"""What a "for all" asks of the coefficients of the functions in it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from flint import fmpq

from ....kernel.terms import (
    BOUND,
    ONE,
    SCOPES,
    ZERO,
    Term,
    at_least,
    conjuncts,
    equal,
    make,
    subterms,
)
from ...base.effort import Budget
from ...base.polynomials import Monomial, Polynomial, Ring
from .folding import both, is_long, matrix_of, simplified, slope

_INNERMOST = make("bound", data=0)
_ON_A_CHORD = make("and", at_least(_INNERMOST, 0), at_least(ONE, _INNERMOST))
# By this much, a quadratic is asked to stay above 0 if it must be positive.
_MARGIN = fmpq(1, 1000)


def bound_variable(binder: Term) -> Term:
    """A term of the shape that a "for all" binds. If its variable is unused, a scalar."""
    stack, seen = [(part, 0) for part in binder.arguments], set()
    while stack:
        term, depth = place = stack.pop()
        if term.loose <= depth or place in seen:
            continue
        seen.add(place)
        if term.operator in BOUND and term.data == depth:
            return term
        deeper = SCOPES.get(term.operator) or [0] * len(term.arguments)
        stack += [(x, depth + more) for x, more in zip(term.arguments, deeper, strict=True)]
    return ZERO


def below_chords(binder: Term) -> Term | None:
    """If the formula says that a function is convex: its value, under the three binders."""
    for _ in range(2):
        binder = binder.arguments[0]
        if binder.operator != "always":
            return None
    chord, guard = binder.arguments
    if guard is not _ON_A_CHORD or chord.operator != "greater_equal":
        return None
    left = chord.arguments[0]
    share = left.arguments[0].arguments if left.operator == "add" else ()
    return share[1] if len(share) == 2 and share[0] is _INNERMOST else None


def bends_up(function: Term, cells: Sequence[Term]) -> Term:
    slopes = [slope(function, cell) for cell in cells]
    places = range(len(cells))
    second = {(i, j): slope(slopes[i], cells[j]) for i in places for j in places[i:]}
    hessian = matrix_of([second[min(i, j), max(i, j)] for j in places] for i in places)
    return simplified(make("positive_semidefinite", hessian))


def flat_where_tight(
    inequality: Term, cells: Sequence[Term], point: Sequence[Term], budget: Budget
) -> list[Term]:
    """If its sides are alike at the point, as at a minimiser, so must their slopes be."""
    gap, there = (
        inequality.arguments[0] - inequality.arguments[1],
        dict(zip(cells, point, strict=True)),
    )
    if Ring(budget).of(simplified(gap, there)):
        return []
    return [simplified(equal(slope(gap, cell), 0), there) for cell in cells]


def is_open(formula: Term, arbitrary: Collection[Term]) -> bool:
    return any(term in arbitrary for term in subterms(formula))


def closed_where_possible(formula: Term, arbitrary: Collection[Term], budget: Budget) -> list[Term]:
    """Conjuncts that imply it. Identities and quadratics lose their arbitrary variables."""
    ring = Ring(budget)
    parts = [
        (_closed(part, arbitrary, ring) or part) if is_open(part, arbitrary) else part
        for part in conjuncts(formula)
    ]
    return conjuncts(both(parts))


def _closed(relation: Term, arbitrary: Collection[Term], ring: Ring) -> Term | None:
    if relation.operator not in ("equal", "greater", "greater_equal"):
        return None
    if relation.operator != "equal" and not _is_polynomial(relation, arbitrary):
        return None
    ring = _ring_for(relation, arbitrary, ring)
    polynomial = ring.of(relation)
    moving = [x for x in polynomial.degrees if any(each in arbitrary for each in ring.inside(x))]
    parts = polynomial.coefficients(moving)
    if relation.operator == "equal":
        return both([simplified(ring.relation("equal", part)) for part in parts.values()])
    if max(map(len, parts), default=0) > 2:
        return None
    if not moving:
        return simplified(ring.relation(relation.operator, polynomial))
    if relation.operator == "greater":
        parts[()] = parts.get((), Polynomial()) - Polynomial.of(times=_MARGIN)
    return _semidefinite_form(parts, [(), *((atom,) for atom in moving)], ring)


def _ring_for(relation: Term, arbitrary: Collection[Term], ring: Ring) -> Ring:
    """If a long equation were multiplied out in its coefficients too, little would be gained."""
    if relation.operator != "equal" or not is_long(relation):
        return ring
    moving = _moving(relation, arbitrary)
    sums = [x for x in subterms(relation) if x.operator == "add" and x not in moving]
    return Ring(ring.budget, sums)


def _moving(relation: Term, arbitrary: Collection[Term]) -> set[Term]:
    moving = set(arbitrary)
    for term in subterms(*relation.arguments):
        if not moving.isdisjoint(term.arguments):
            moving.add(term)
    return moving


def _is_polynomial(relation: Term, arbitrary: Collection[Term]) -> bool:
    for term in _moving(relation, arbitrary):
        exponent = term.arguments[1] if term.operator == "power" else None
        whole = exponent and exponent.operator == "number" and exponent.data in (2, 3, 4)
        if not whole and term.operator not in ("add", "multiply", "variable"):
            return False
    return True


def _semidefinite_form(
    parts: dict[Monomial, Polynomial], basis: list[Monomial], ring: Ring
) -> Term:
    def cell(row: Monomial, column: Monomial) -> Polynomial:
        part = parts.get(tuple(sorted(row + column)), Polynomial())
        return part if row == column else part.scaled(fmpq(1, 2))

    # A form in a − b repeats its rows, up to their signs.
    kept: dict[tuple[Polynomial, ...], Monomial] = {}
    for each in basis:
        row = tuple(cell(each, other) for other in basis)
        if any(row) and tuple(-x for x in row) not in kept:
            kept.setdefault(row, each)
    basis = list(kept.values()) or [()]
    gram = matrix_of([ring.term(cell(row, column)) for column in basis] for row in basis)
    # Beside a 0 on the diagonal all is 0. As equations, these can be solved.
    flat = [equal(ring.term(cell(x, y)), 0) for x in basis if not cell(x, x) for y in basis]
    return simplified(both([*flat, make("positive_semidefinite", gram)]))
