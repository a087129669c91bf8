"""Conditions with no "for all", in place of a formula that must hold at all its instances.

An equation between polynomials holds if it does on a lattice, and a quadratic is nowhere negative
if its matrix is semidefinite. Those conditions are enough. Anything else can only be sampled.
"""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from ...symbolic.kernel.scopes import fresh
from ...symbolic.kernel.terms import (
    ONE,
    VARIABLES,
    ZERO,
    Term,
    all_of,
    any_of,
    at_least,
    conjuncts,
    equal,
    fold,
    greater,
    make,
    number,
    product,
    replace,
    subterms,
    total,
    unequal,
    variable,
    whole_number,
)
from ..binders import TooLong, entries_of, lengths, shaped_like
from .interpreter import ORDERS, high_and_low
from .random_points import literal
from .textbook import square
from .written_out import instances_in, is_instance

_LINEAR = {"add", "matrix", "entry", "transpose", "trace", "vec", "above", "beside", "diagonal"}
_LINEAR |= {"diagonal_matrix"}
_PRODUCTS = ("multiply", "dot", "hadamard", "kronecker")
_SMOOTH = {"apply", "exp", "sin", "cos", "sinh", "cosh", "tanh", "sech", "atan", "asinh", "erf"}
_SMOOTH |= {"sigmoid", "softplus", "softmax", "expm"}
_MOST_WORK = 40_000
_SCALES = (0, 1, 1, 1, 1 / 8, 1 / 2, 4, 4, 16, 16)  # Of the points at which a formula is sampled.


def degree(root: Term) -> float | None:
    """At most, in the instances. Infinite if it is smooth, and None if it may not even be that."""

    def visit(term: Term, below: list[float | None]) -> float | None:
        parts = [each for each in below if each is not None]
        operator = term.operator
        if len(parts) < len(below):
            return None
        if not any(parts) or operator == "defined":
            return int(is_instance(term))
        if operator in _LINEAR or (operator == "if" and not parts[0]):
            return max(parts)
        if operator == "element" and not any(parts[1:]):
            return parts[0]
        if (
            operator in ("power", "power_of")
            and (count := whole_number(term.arguments[1]) or 0) > 0
        ):
            return count * parts[0]
        return sum(parts) if operator in _PRODUCTS else math.inf if operator in _SMOOTH else None

    return fold(root, visit)


def is_total(formula: Term) -> bool:
    """Whether its being defined does not depend on the instances."""
    if formula.operator in ("and", "or", "not", "implies"):
        return all(map(is_total, formula.arguments))
    return all(degree(side) is not None for side in formula.arguments)


def without_premises(formula: Term) -> Term:
    """A formula that is enough for this one: its conclusion."""
    while formula.operator == "implies" and is_total(formula.arguments[0]):
        formula = formula.arguments[1]
    return formula


def new_instance() -> Term:
    return variable(f"part{fresh().data}")


def enough_for(formula: Term) -> Term | None:
    """A formula without instances, which makes this one hold at all of them."""
    operator, parts = formula.operator, formula.arguments
    if not instances_in(formula):
        return formula
    if operator in ("and", "or"):
        each = [condition for condition in map(enough_for, parts) if condition]
        if operator == "or":
            return any_of(each) if each and is_total(formula) else None
        return all_of(each) if len(each) == len(parts) else None
    if operator == "implies":
        if not is_total(parts[0]):
            return None
        if instances_in(parts[0]):
            return enough_for(_on_one_side(*parts)) or enough_for(parts[1])
        return (conclusion := enough_for(parts[1])) and make("implies", parts[0], conclusion)
    if operator == "equal":
        return _identity(*parts)
    if operator not in ORDERS:
        return None
    high, low = high_and_low(formula)
    signs: list[Term] = []
    if degree(high - low) is None:
        high, low = (_squared(side, signs) for side in (high, low))
    found = _never_below(high, low, is_strict=not operator.endswith("equal"))
    return found and all_of([*signs, found])


def _on_one_side(premise: Term, conclusion: Term) -> Term:
    """If the premise has y ≥ b for an instance y, the conclusion at y = b + s², for all s."""
    for part in (each for each in conjuncts(premise) if each.operator in ORDERS):
        high, low = high_and_low(part)
        for own, edge, sign in ((high, low, 1), (low, high, -1)):
            if is_instance(own) and own not in subterms(edge):
                return replace(conclusion, {own: edge + sign * new_instance() ** 2})
    return conclusion


def samples_of(formula: Term) -> Term:
    """The formula at a few of its instances, near and far."""
    random, variables = np.random.default_rng(0), instances_in(formula)

    def value(each: Term, scale: float) -> Term:
        return literal(np.round(4 * random.normal(size=lengths(each))) * scale / 4)

    _limit(len(_SCALES), formula)
    return all_of(replace(formula, {x: value(x, scale) for x in variables}) for scale in _SCALES)


def _limit(copies: int, term: Term) -> None:
    if copies * len(subterms(term)) > _MOST_WORK:
        raise TooLong("a 'for all' is too long to write out")


def _on_the_lattice(term: Term, most: int) -> dict[tuple[int, ...], Term]:
    """The term at each sum of at most so many unit vectors, by their sorted indices."""
    variables = instances_in(term)
    size = len(entries_of(*variables))
    _limit(math.comb(size + most, most), term)

    def at(indices: Sequence[int]) -> Term:
        entries = (number(indices.count(k)) for k in range(size))
        return replace(term, {each: shaped_like(each, entries) for each in variables})

    sums = (combinations_with_replacement(range(size), count) for count in range(most + 1))
    return {indices: at(indices) for each in sums for indices in each}


def _identity(left: Term, right: Term) -> Term | None:
    most = degree(left - right)
    if most is None or most == math.inf:
        return None
    return all_of(_on_the_lattice(equal(left, right), int(most)).values())


def _squared(term: Term, signs: list[Term]) -> Term:
    """Without its norms. It is not negative if the `signs` hold, or else it has no degree."""
    if term.operator in ("norm", "abs"):
        return square(*term.arguments)
    if not instances_in(term):
        signs.append(at_least(term, 0))
        return square(term)
    if term.operator == "multiply":
        return product(_squared(factor, signs) for factor in term.arguments)
    return make("abs", term)


def _never_below(high: Term, low: Term, *, is_strict: bool) -> Term | None:
    most = degree(high - low)
    if most is None or most > 2:
        return None
    gap, variables = _on_the_lattice(high - low, 2), instances_in(high - low)
    span = range(len(entries_of(*variables)))
    hessian = [
        [total([gap[min(i, j), max(i, j)], -gap[(i,)], -gap[(j,)], gap[()]]) for j in span]
        for i in span
    ]
    slopes = [total([gap[(i,)], -gap[()], -hessian[i][i] / 2]) for i in span]
    # A strict inequality must hold with a part of its gap at 0 to spare.
    corner = gap[()] * (2 - ONE / 512 if is_strict else 2)
    cells = [corner, *slopes, *(cell for i in span for cell in (slopes[i], *hessian[i]))]
    form = make("positive_semidefinite", make("matrix", *cells, data=(len(span) + 1,) * 2))
    # The others follow from the first, but are in forms that a plan can solve.
    conditions = [only_tested(form), (greater if is_strict else at_least)(gap[()], 0)]
    if touch := _touching(high, low, variables):
        point = entries_of(touch)
        for slope, row in zip(slopes, hessian, strict=True):
            conditions.append(equal(total(map(Term.__mul__, row, point)), -slope))
    return all_of(conditions)


def _touching(high: Term, low: Term, variables: Sequence[Term]) -> Term | None:
    """A symbol at which the sides are the same term. Their slopes must agree there."""
    (own, *more), terms = variables, subterms(low)
    symbols = (x for x in terms if x.operator in VARIABLES and not is_instance(x))
    fitting = () if more else (x for x in symbols if x.shape == own.shape)
    return next((x for x in fitting if replace(high, {own: x}) is low), None)


def only_tested(formula: Term) -> Term:
    """The same, in a form that no plan tries to solve."""
    return unequal(make("if", formula, ONE, ZERO), 0)
