"""Lemmas for the sums that a statement has. For squares: signs, variances, Cauchy and Schwarz."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.scopes import instantiate
from ...kernel.terms import ONE, Term, connected, product, replace, whole_number
from ...kernel.theories.matrices import trace
from ..base.steps import Step, axiom, multiplied
from ..base.values import cached_subterms
from ..matrix.definiteness import Square, gram, square_sign, trace_sign
from . import entropies, ranges, sums, weights
from .opened_range import Terms
from .sums_of_matrices import semidefinite_sum
from .weights import Ends, factors_of

if TYPE_CHECKING:
    from ..context import Context

MOST_BASES, MOST_PAIRED = 6, 4


class Base(NamedTuple):
    """The term is the weight times the square of the base, which `is_outer` if it is xxᵀ."""

    weight: tuple[Term, ...]
    base: Term
    is_outer: bool = False


def facts(context: Context, ends: Ends, wholes: Sequence[Term], goal: Term) -> list[Step]:
    """`wholes` are the sums over the range in the goal and the hypotheses."""
    terms = Terms(context, ends)
    bodies = [instantiate(whole.arguments[0], terms.index) for whole in wholes]
    products = [factors_of(x) for body in bodies for x in _summands(body)]
    return [*_of_squares(terms, products, goal), *entropies.of_products(terms, products, goal)]


def _summands(body: Term) -> list[Term]:
    """As typed, apart from a weight that stands before a sum."""
    *others, last = factors_of(body)
    parts = connected("add")(last) if len(others) == 1 and not others[0].shape else ()
    return [x for part in parts for x in _summands(product([*others, part]))] if parts else [body]


def _base(terms: Terms, factors: list[Term]) -> Base | None:
    factors = terms.moving(factors)
    scalars = [each for each in factors if not each.shape]
    if scalars != factors:
        root = _half(terms, [each for each in factors if each.shape])
        return Base(tuple(scalars), root.T, True) if root else None
    for place in reversed(range(len(factors))):
        factor, others = factors[place], (*factors[:place], *factors[place + 1 :])
        operand, exponent = factor.arguments if factor.operator == "power" else (ONE, ONE)
        if (count := whole_number(exponent) or 0) > 0 and count % 2 == 0:
            return Base(others, operand if count == 2 else operand ** (count // 2))
        if factor in others:
            return Base(tuple((Counter(others) - Counter([factor])).elements()), factor)
        if factor.operator == "if" or (exponent.operator == "number" and exponent.data.q == 2):
            return Base(others, factor)
        if factor.operator == "trace" and (root := _half(terms, factors_of(factor.arguments[0]))):
            return Base(others, root)
    # The spread of x under the weight 1/x bounds the mean of 1/x.
    below = [x for x in factors if x.operator == "power" and whole_number(x.arguments[1]) == -1]
    return (
        Base(tuple(factors), below[0].arguments[0]) if len(below) == 1 == len(factors) - 1 else None
    )


def _half(terms: Terms, matrices: Sequence[Term]) -> Term | None:
    """R, if the product is RᵀR."""
    expand = terms.context.ring.algebra.expand
    for cut in range(1, len(matrices)):
        left, right = product(matrices[:cut]), product(matrices[cut:])
        if left.shape and right.shape == left.T.shape and not expand(left.T - right):
            return right
    return None


def _metrics(terms: Terms, base: Term, goal: Term) -> list[Step]:
    """That a matrix of the goal is semidefinite, for each that is no sum and fits the base."""
    known = terms.context.matrices.semidefinite.items()
    return [
        step
        for matrix, step in known
        if matrix.rows is base.rows and matrix in cached_subterms(goal)
        if not weights.closed_sums(matrix)
    ]


def _of_squares(terms: Terms, products: list[list[Term]], goal: Term) -> Iterator[Step]:
    """Each sum of squares has a sign, and so has its variance."""
    found = (_base(terms, factors) for factors in products)
    signed: dict[Base, Step] = {}
    for each in list(dict.fromkeys(filter(None, found)))[:MOST_BASES]:
        if not (sign := weights.sign_of(terms.inner, each.weight)):
            continue
        signed[each] = sign
        mean = terms.mean(product(each.weight), each.base)
        for base in (each.base, *([each.base - mean] if mean else [])):
            yield terms.added_up(sign, square_sign(base))
            for metric in _metrics(terms, base, goal) if each.is_outer else ():
                yield terms.added_up(sign, trace_sign(Square(multiplied([]), metric, base)))
            if each.is_outer:
                square = Square(sign, axiom("identity_semidefinite", base.columns), base.T)
                yield semidefinite_sum(terms.context, terms.index, terms.ends, gram([square]))
    if not goal.arguments[0].shape:
        for first, second in combinations(list(signed)[:MOST_PAIRED], 2):
            if first.weight == second.weight and first.base.shape == second.base.shape:
                yield terms.added_up(signed[first], square_sign(first.base - second.base))
                yield from _cauchy_schwarz(terms, signed[first], first.base, second.base)


def _cauchy_schwarz(terms: Terms, sign: Step, x: Term, y: Term) -> Iterator[Step]:
    """By Lagrange's identity, if the sum of the products was met and is no square itself."""
    context, index = terms.context, terms.index
    if x.shape and x.columns is not ONE:
        return
    cross = terms.sum(sign.difference * (trace(x.T * y) if x.shape else x * y))
    squares = (terms.sum(sign.difference * square_sign(each).difference) for each in (x, y))
    own, *others = (set(context.ring.of(terms.tidy(each)).degrees) for each in (cross, *squares))
    if not own <= set(context.described) or own <= set.union(*others):
        return
    inner, other = ranges.opened(terms.inner, *terms.ends)
    u, v, weight = (replace(each, {index: other}) for each in (x, y, sign.difference))
    if second := weights.sign_of(inner, [] if weight is ONE else [weight]):
        minor = x * v.T - y * u.T if x.shape else x * v - y * u
        step = multiplied([sign, second, square_sign(minor)])
        yield terms.added_up(sums.summed(context, other, terms.ends, step))
